"""A segment's frames as the bytes of an MP4 file, and back."""

import io
from collections.abc import Sequence

import av
import numpy as np

from camcue.dataset.sample import FRAMES

# Left to itself, x264 gives other bytes with other cores, and with AVX-512 even from run to run.
_REPEATABLE = "threads=1:cpu-independent=1"


def encode(frames_rgb: Sequence[np.ndarray], quality: int) -> bytes:
    """The same frames always give the same bytes, unlike `write_video`'s. `quality` is x264's CRF."""
    options = {
        "crf": str(quality),
        "preset": "veryfast",
        "colorspace": "smpte170m",
        "x264-params": _REPEATABLE,
    }
    with av.open(file := io.BytesIO(), "w", format="mp4") as container:
        stream = container.add_stream("libx264", FRAMES - 1, options)
        stream.height, stream.width = frames_rgb[0].shape[:2]
        for frame in frames_rgb:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
    return file.getvalue()


def decode(video: bytes) -> np.ndarray:
    with av.open(io.BytesIO(video), "r", format="mp4") as container:
        return np.stack([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])
