"""One local media file, opened safely and decoded on a clock that starts at its first frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from camcue.errors import VideoError

# Only demuxers that read the file in hand: no playlist, concat list or image pattern. The audio
# formats are here so that such a file is named as audio.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,mxf,ogg,nut,rm,dv,ivf,obu,h264,hevc,m4v,yuv4mpegpipe,"
    "gif,apng,mp3,aac,wav,flac,aiff"
)
_MAX_PIXELS = 100_000_000  # 12K fits; a few bytes can claim a size that exhausts memory
_MIN_STEP_S = 1 / 300  # closer frames are dropped, which bounds how many a second can hold
_MAX_LOSS_S = 0.5  # damage that costs more than this is an error


@dataclass(frozen=True)
class Decoded:
    """A frame as the decoder gives it."""

    time_s: float  # from the clip's first frame
    end_s: float  # by its own duration, which matters for the last frame only
    frame: av.VideoFrame


class Source:
    """The main video stream of an open file."""

    def __init__(self, name: str, container: InputContainer) -> None:
        self._name, self._container = name, container
        streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
        if not streams:
            raise self._error("has only audio, no video" if container.streams.audio else "has no video")
        # Motion photos hold a large still beside the film.
        self._stream = max(streams, key=lambda s: (s.frames != 1, bool(s.disposition & Disposition.default)))
        if self._stream.codec_context is None:
            raise self._error("uses a video codec that cannot be decoded")
        if self._stream.width * self._stream.height > _MAX_PIXELS:
            raise self._error(
                f"has frames too large to decode ({self._stream.width} x {self._stream.height})"
            )
        self.pixel_aspect = float(self._stream.sample_aspect_ratio or 1)
        self.fps = float(self._stream.guessed_rate or self._stream.average_rate or 25)  # nominal

    def frames(self, long_side_px: int) -> Iterator[Decoded]:
        """At least one frame, in rising time; `long_side_px` is the size that they will be shrunk to."""
        codec = self._stream.codec_context
        codec.options = {"max_pixels": str(_MAX_PIXELS)}
        if max(codec.width, codec.height) >= 4 * long_side_px:
            codec.options["skip_loop_filter"] = "all"  # shrinking averages the block edges away
        if codec.width * codec.height > 500_000:
            codec.thread_type = "AUTO"  # on small frames threads cost more than they save
        last, origin_s, damaged = None, 0.0, False
        for packet in self._packets():
            try:
                frames = codec.decode(packet)
            except av.FFmpegError:
                damaged = last is not None  # a recording may begin between key frames
                continue
            for frame in frames:
                expected_s = last.end_s if last else 0.0
                stamp_s = self._stamp_s(frame)
                if stamp_s is None:
                    stamp_s = origin_s + expected_s
                elif last is None or stamp_s - origin_s < last.time_s - _MAX_LOSS_S:
                    origin_s = stamp_s - expected_s  # the start, or recordings joined end to end
                time_s = stamp_s - origin_s
                if last and time_s < last.time_s + _MIN_STEP_S:
                    continue
                if damaged and time_s > expected_s + _MAX_LOSS_S:
                    raise self._error(f"is damaged from {expected_s:.1f} s to {time_s:.1f} s")
                last, damaged = Decoded(time_s, time_s + self._length_s(frame), frame), False
                yield last
        if last is None:
            raise self._error("has no video frame that can be decoded")
        promised_s = self._promised_end_s() - origin_s
        if promised_s > last.end_s + _MAX_LOSS_S:
            raise self._error(f"is cut short or damaged: it ends at {last.end_s:.1f} s of {promised_s:.1f} s")

    def duration_s(self, first: Decoded) -> float:
        """From the last packets, since a header may lack it or give that of a longer sound track."""
        origin_s = self._stamp_s(first.frame) or 0.0
        for target in (2**62, 0):  # the last key frame; failing that, the whole file
            try:
                self._container.seek(target, stream=self._stream)
            except av.FFmpegError:
                continue
            ends_s = (self._end_s(p) for p in self._packets() if p and p.pts is not None and not p.is_discard)
            if (end_s := max(ends_s, default=origin_s)) > origin_s:
                return end_s - origin_s
        return 0.0

    def _packets(self) -> Iterator[av.Packet | None]:
        """The stream's packets as far as they can be read, then None, which flushes the decoder."""
        self._others_end_s = 0.0
        try:
            for packet in self._container.demux():
                if packet.stream is self._stream and packet.size:
                    yield packet
                elif packet.pts is not None:
                    self._others_end_s = max(self._others_end_s, self._end_s(packet))
        except av.FFmpegError:
            pass
        yield None

    def _promised_end_s(self) -> float:
        return 0.0

    def _stamp_s(self, frame: av.VideoFrame) -> float | None:
        return None if frame.pts is None else frame.pts * self._tick_s

    @property
    def _tick_s(self) -> float:
        return float(self._stream.time_base or 0)

    def _length_s(self, frame: av.VideoFrame) -> float:
        return frame.duration * self._tick_s or 1 / self.fps

    def _end_s(self, packet: av.Packet) -> float:
        return float(((packet.pts or 0) + (packet.duration or 0)) * packet.time_base)

    def _error(self, cause: str) -> VideoError:
        return VideoError(f"{self._name} {cause}.")


@contextmanager
def open_video(path: str | Path) -> Iterator[Source]:
    path = Path(path)
    name = path.name or str(path)
    try:
        if path.is_dir():
            raise VideoError(f"{name} is a folder, not a video.")
        if not path.is_file():
            raise VideoError(f"{name} {'is not a regular file' if path.exists() else 'does not exist'}.")
        if not path.stat().st_size:
            raise VideoError(f"{name} is empty.")
        container = av.open(
            f"file:{path.absolute()}",
            container_options={"format_whitelist": _FORMATS, "protocol_whitelist": "file"},
            metadata_errors="replace",
        )
    except PermissionError as error:
        raise VideoError(f"{name} cannot be read: permission denied.") from error
    except (av.FFmpegError, OSError) as error:
        raise VideoError(f"{name} is not a video, or is too damaged to open.") from error
    with container:
        yield Source(name, container)
