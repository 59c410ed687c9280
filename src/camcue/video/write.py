"""Videos and pictures that any browser shows."""

from base64 import b64encode
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
import cv2
import numpy as np

from camcue.video.decode import nearest_pictures, probe

# Left to itself, x264 gives other bytes with other cores, and with AVX-512 even from run to run.
_REPEATABLE = "threads=1:cpu-independent=1"


def write_video(
    target: str | Path | BinaryIO, frames_rgb: Iterable[np.ndarray], fps: float, quality: int = 20
) -> None:
    """H.264 from (H, W, 3) uint8 frames. `quality` is x264's CRF: 1 is the best, 51 the smallest."""
    file = f"file:{target}" if isinstance(target, str | Path) else target  # or `pipe:0.mp4` is a protocol
    # Frames are converted by BT.601, which players must be told.
    options = {
        "crf": str(quality),
        "preset": "veryfast",
        "colorspace": "smpte170m",
        "x264-params": _REPEATABLE,
    }
    with av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        codec = stream.codec_context
        for frame in frames_rgb:
            if not codec.is_open:
                codec.height, codec.width = (side & ~1 for side in frame.shape[:2])  # even, for yuv420p
            picture = np.ascontiguousarray(frame[: codec.height, : codec.width])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())


def write_preview(source: str | Path, target: str | Path, long_side_px: int = 640) -> None:
    """An upright, silent copy whose clock is the timeline's: zero at the first frame."""
    info = probe(source)
    fps = info.fps if 10 <= info.fps <= 31 else 30.0
    times_s = np.arange(max(1, round(info.duration_s * fps))) / fps
    long_side_px = min(long_side_px, max(info.width_px, info.height_px))
    write_video(target, (frame for frame, _ in nearest_pictures(source, times_s, long_side_px)), fps, 26)


def jpeg_url(frame_rgb: np.ndarray, quality: int = 90) -> str:
    """An (H, W, 3) picture as a URL that holds it."""
    frame_bgr = cv2.cvtColor(frame_rgb, cv2.COLOR_RGB2BGR)
    _, jpeg = cv2.imencode(".jpg", frame_bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return f"data:image/jpeg;base64,{b64encode(jpeg.tobytes()).decode()}"
