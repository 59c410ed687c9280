"""Videos for `speed.py`: the example clips, enlarged and given grain. Each is made once and kept."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import av
import numpy as np

EXAMPLES = sorted((Path(__file__).parents[1] / "space/examples").glob("*.mp4"))
# Width, height, H.264's megabits a second, and how many seconds are encoded before they repeat.
SIZES = {"480p": (854, 480, 1.5, 20), "1080p": (1920, 1080, 8, 10), "4K": (3840, 2160, 32, 3)}
# The encoder, its share of those bits, and its options. The quick presets keep their usual B-frames.
CODECS = {
    "H.264": ("libx264", 1.0, {"preset": "veryfast"}),
    "HEVC": ("libx265", 0.6, {"preset": "ultrafast", "x265-params": "log-level=none"}),
    "VP9": ("libvpx-vp9", 0.6, {"deadline": "realtime", "cpu-used": "8"}),
}
_FPS = 24


def video(folder: Path, size: str, codec: str, seconds: float) -> Path:
    """One of that length, with a cut about every four seconds."""
    target = folder / f"{size}-{codec}-{seconds}s.mp4"
    if not target.exists():
        source, remaining, offset = _encoded(folder, size, codec), round(seconds * _FPS), 0
        with _writing(target) as output, av.open(source) as template:
            stream = output.add_stream_from_template(template.streams.video[0])
            while remaining:
                with av.open(source) as again:
                    for packet in islice((p for p in again.demux() if p.size), remaining):
                        packet.pts, packet.dts = (packet.pts or 0) + offset, (packet.dts or 0) + offset
                        packet.stream, remaining = stream, remaining - 1
                        output.mux(packet)
                    offset += again.streams.video[0].duration or 0
    return target


def copies(source: Path, count: int) -> Path:
    """A folder of that many links to one video."""
    folder = source.with_name(f"{source.stem}-x{count}")
    folder.mkdir(exist_ok=True)
    for index in range(len(list(folder.iterdir())), count):
        os.link(source, folder / f"{index:05}.mp4")
    return folder


def _encoded(folder: Path, size: str, codec: str) -> Path:
    target = folder / f"{size}-{codec}.mp4"
    if not target.exists():
        (width, height, megabits, seconds), (encoder, share, options) = SIZES[size], CODECS[codec]
        rng = np.random.default_rng(0)
        grain = rng.integers(0, 7, (2 * height, width), np.uint8)
        with _writing(target) as output:
            stream = output.add_stream(encoder, _FPS, options)
            assert isinstance(stream, av.VideoStream)
            settings = stream.codec_context
            settings.width, settings.height, settings.bit_rate = width, height, round(megabits * share * 1e6)
            for frame in islice(_example_frames(), seconds * _FPS):
                planes = frame.to_ndarray(width=width, height=height, format="yuv420p")
                planes[:height] = planes[:height].clip(max=248) + grain[rng.integers(height) :][:height]
                output.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
            output.mux(stream.encode())
    return target


def _example_frames() -> Iterator[av.VideoFrame]:
    for example in EXAMPLES:
        with av.open(example) as container:
            yield from container.decode(video=0)


@contextmanager
def _writing(target: Path) -> Iterator[av.container.OutputContainer]:
    with av.open(target.with_suffix(".partial"), "w", "mp4") as output:
        yield output
    target.with_suffix(".partial").replace(target)
