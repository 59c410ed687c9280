from fractions import Fraction

import av
import cv2
import numpy as np
import pytest


@pytest.fixture(scope="session")
def shot():
    """Grey frames (count, H, W) of a random scene that the camera crosses at `speed` pixels a frame."""

    def make(seed, count, speed=1, size=(160, 120)):
        width, height = size
        rng = np.random.default_rng(seed)
        offsets = np.cumsum(np.broadcast_to(speed, count)).astype(int)
        span = width + offsets[-1]
        octaves = [rng.normal(size=(2 + height // n, 2 + span // n)) for n in (4, 12, 40)]
        scene = sum(cv2.resize(octave, (span, height), interpolation=cv2.INTER_CUBIC) for octave in octaves)
        scene = (128 + 28 * scene).clip(20, 235).astype(np.uint8)
        return np.stack([scene[:, x : x + width] for x in offsets])

    return make


@pytest.fixture
def encode(tmp_path):
    """Writes grey or RGB frames with PyAV; `setup(stream)` may set tags, `times_s` an uneven clock."""

    def write(
        frames, name="clip.mp4", fps=24, codec="libx264", pix_fmt="yuv420p", times_s=None, setup=None, **muxer
    ):
        path = tmp_path / name
        with av.open(f"file:{path}", "w", container_options=muxer) as container:
            stream = container.add_stream(codec, fps)
            stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
            stream.codec_context.pix_fmt = pix_fmt
            if codec == "libx264":
                stream.codec_context.options = {"crf": "14", "preset": "veryfast"}
            if times_s is not None:
                stream.codec_context.time_base = Fraction(1, 1000)
            if setup:
                setup(stream)
            for i, image in enumerate(frames):
                rgb = np.dstack([image] * 3) if image.ndim == 2 else np.ascontiguousarray(image)
                frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
                frame.pts = i if times_s is None else round(1000 * times_s[i])
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return path

    return write
