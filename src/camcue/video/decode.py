"""What a clip is, and its frames at chosen times."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from camcue.video.pictures import Display, rough_px
from camcue.video.source import open_video


@dataclass(frozen=True)
class VideoInfo:
    width_px: int  # as displayed, after rotation and pixel aspect
    height_px: int
    duration_s: float  # from the first frame to the end of the last
    fps: float  # nominal; never use it to work out a frame's time


def probe(path: str | Path) -> VideoInfo:
    """Decodes only the first frame."""
    with open_video(path) as source:
        display = Display(next(source.frames(0)).frame, source.pixel_aspect)
    with open_video(path) as source:  # afresh, since not every format can rewind
        return VideoInfo(display.width_px, display.height_px, source.duration_s(), source.fps)


def frames_at(
    path: str | Path, times_s: Sequence[float] | np.ndarray, long_side_px: int
) -> tuple[np.ndarray, np.ndarray]:
    """The upright RGB frames (T, H, W, 3) nearest to those times, and their true times (T,).

    Each call decodes from the start, so ask for all of a clip's times at once.
    """
    rising_s, order = np.unique(times_s, return_inverse=True)
    frames, true_s = zip(*nearest_pictures(path, rising_s, long_side_px), strict=True)
    return np.stack(frames)[order], np.array(true_s)[order]


def nearest_pictures(
    path: str | Path, rising_s: Iterable[float], long_side_px: int
) -> Iterator[tuple[np.ndarray, float]]:
    """`frames_at` for rising times, one frame at a time."""
    with open_video(path) as source:
        frames = source.frames(rough_px(long_side_px, color=True))
        current = next(frames)
        following = next(frames, None)
        display = Display(current.frame, source.pixel_aspect)
        for time_s in rising_s:
            while following and following.time_s - time_s < time_s - current.time_s:
                current, following = following, next(frames, None)
            yield display.picture(current.frame, long_side_px), current.time_s
