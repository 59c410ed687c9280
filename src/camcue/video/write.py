"""MP4 files that any browser plays."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import imageio.v3 as iio
import numpy as np

from camcue.video.decode import nearest_pictures, probe

# Left to itself, x264 gives other bytes with other cores, and with AVX-512 even from run to run.
_REPEATABLE = "threads=1:cpu-independent=1"


def write_video(
    target: str | Path | BinaryIO, frames_rgb: Iterable[np.ndarray], fps: float, quality: int = 20
) -> None:
    """H.264 from (H, W, 3) uint8 frames. `quality` is x264's CRF: 1 is the best, 51 the smallest."""
    file = Path(target) if isinstance(target, str) else target  # imageio takes some strings for addresses
    with iio.imopen(file, "w", plugin="pyav", extension=".mp4", container="mp4") as video:
        video.init_video_stream("libx264", fps=float(fps), pixel_format="yuv420p")
        # imageio has no public way to reach the encoder. It converts by BT.601, which players must be told.
        options = {"crf": str(quality), "preset": "veryfast", "colorspace": "smpte170m"}
        video._video_stream.options = options | {"x264-params": _REPEATABLE}  # type: ignore[union-attr]
        for frame in frames_rgb:
            video.write_frame(frame[: frame.shape[0] & ~1, : frame.shape[1] & ~1])  # yuv420p needs even sides


def write_preview(source: str | Path, target: str | Path, long_side_px: int = 640) -> None:
    """An upright, silent copy whose clock is the timeline's: zero at the first frame."""
    info = probe(source)
    fps = info.fps if 10 <= info.fps <= 31 else 30.0
    times_s = np.arange(max(1, round(info.duration_s * fps))) / fps
    long_side_px = min(long_side_px, max(info.width_px, info.height_px))
    write_video(target, (frame for frame, _ in nearest_pictures(source, times_s, long_side_px)), fps, 26)
