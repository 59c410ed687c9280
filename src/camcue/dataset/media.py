"""A segment's frames as the bytes of an MP4 file, and back."""

import io
from collections.abc import Sequence

import av
import numpy as np

from camcue.dataset.sample import FRAMES
from camcue.video.write import write_video


def encode(frames_rgb: Sequence[np.ndarray], quality: int) -> bytes:
    """The same frames always give the same bytes. `quality` is x264's CRF."""
    write_video(file := io.BytesIO(), frames_rgb, FRAMES - 1, quality)
    return file.getvalue()


def decode(video: bytes) -> np.ndarray:
    with av.open(io.BytesIO(video), "r", format="mp4") as container:
        return np.stack([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])
