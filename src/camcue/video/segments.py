"""Shots cut into segments of about a second, each with evenly spaced frames."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import dropwhile
from pathlib import Path

import numpy as np

from camcue.video.bars import find_picture
from camcue.video.cuts import REACH_S, Frame, mark_cuts
from camcue.video.pictures import Display, Scaler, rough_px
from camcue.video.source import Decoded, Source, open_video
from camcue.video.thinning import TIE_S, Grid

_SEGMENT_S = 1.0
_MIN_TAIL_S = 0.5 - 1e-6  # a shorter tail joins the segment before; the slack is for rounding
_RUN_UP_S = 1.5  # decoded before a start, by which time thinning and cuts are as in a pass from zero


@dataclass(frozen=True)
class Sampling:
    """The frames that a backbone wants from each segment."""

    frames: int
    long_side_px: int
    color: bool


@dataclass(frozen=True)
class Window:
    """One segment and its frames: upright, with square pixels and without black bars."""

    shot: int
    start_s: float  # from the clip's first frame
    end_s: float  # exclusive
    times_s: np.ndarray  # (T,) of the frames, which repeat where the clip has too few
    frames: np.ndarray  # (T, H, W) grey or (T, H, W, 3) RGB, uint8
    fps: Fraction | None = None  # the clip's nominal rate, exactly: 24000/1001, not 23.976


def read_windows(
    path: str | Path, sampling: Sampling, start_s: float = 0.0, cores: int | None = None
) -> Generator[Window, None, None]:
    """Windows that tile the clip and never span a cut, from one forward decode.

    The frames are those nearest to even times from a window's start to its end inclusive, within its shot.
    A later `start_s`, in an MP4 or Matroska file, is taken for the start of a segment of shot 0.
    Raises `VideoError`; for a truncated or damaged file, only on reaching the damage.
    """
    scaler = Scaler()
    shot = 0
    grid = Grid(_SEGMENT_S / max(1, sampling.frames - 1), _SEGMENT_S + _MIN_TAIL_S)
    held: list[Frame] = []  # of this shot, from the last one at or before `start_s`

    def take(end_s: float, delay_s: float = 0.0) -> Window:
        nonlocal start_s
        times_s = np.array([frame.time_s for frame in held])
        wanted_s = np.linspace(start_s, end_s, sampling.frames) + delay_s
        # Ties go towards the middle, however the file rounds its times and whichever way it is played.
        wanted_s[1:-1] += TIE_S * np.sign(np.linspace(1, -1, sampling.frames)[1:-1])
        nearest = np.abs(times_s - wanted_s[:, None]).argmin(axis=1)
        images = [held[i].image for i in nearest]
        crop = find_picture(images)
        frames = np.stack([scaler.resize(image[crop], sampling.long_side_px) for image in images])
        window = Window(shot, start_s, end_s, times_s[nearest], frames, source.rate)
        del held[: np.count_nonzero(times_s <= end_s) - 1]
        start_s = end_s
        return window

    def whole_segments(known_s: float) -> Iterator[Window]:
        """Those that no tail can join, now that the shot is known to last until `known_s`."""
        while known_s - start_s >= _SEGMENT_S + _MIN_TAIL_S:
            # After a cut, only frames on the clip's own grid are sure to be evenly spaced.
            delay_s = (TIE_S - start_s) % grid.step_s - TIE_S if source.can_thin else 0.0
            yield take(round(start_s + _SEGMENT_S, 6), delay_s)

    with open_video(path, cores) as source:
        for frame, after_cut in _marked_frames(source, sampling, grid, start_s):
            if frame.time_s <= start_s:
                held.clear()
            elif after_cut:
                yield from whole_segments(frame.time_s)
                yield take(frame.time_s)
                held.clear()
                shot += 1
            held.append(frame)
            yield from whole_segments(frame.time_s)
    end_s = held[-1].end_s
    yield from whole_segments(end_s)
    yield take(end_s)


def _marked_frames(
    source: Source, sampling: Sampling, grid: Grid, start_s: float
) -> Iterator[tuple[Frame, bool]]:
    """Each frame that is needed, and whether a cut comes just before it."""
    display, rough_from_px = None, rough_px(sampling.long_side_px, sampling.color)

    def draft(decoded: Decoded) -> Frame:
        nonlocal display
        display = display or Display(decoded.frame, source.pixel_aspect)
        image = display.draft(decoded.frame, sampling.long_side_px, sampling.color)
        return Frame(decoded.time_s, decoded.end_s, image)

    if start_s:
        draft(source.seek(start_s - _RUN_UP_S))  # the first frame says how all are shown
    frames = dropwhile(lambda one: one.end_s < start_s - _RUN_UP_S, source.frames(rough_from_px, grid))
    last_s = 0.0
    for frame, after_cut in mark_cuts(map(draft, frames)):
        if after_cut and source.thinned_near(frame.time_s):
            # Nothing in the packets foretold it, so judge again with the frames that were left out.
            reach_s = REACH_S + 3 / source.fps
            around = source.replay(last_s - reach_s, frame.time_s + reach_s, rough_from_px)
            judged = [
                pair for pair in mark_cuts(map(draft, around)) if last_s < pair[0].time_s <= frame.time_s
            ]
            yield from judged or [(frame, after_cut)]  # a damaged index can send the seek astray
        else:
            yield frame, after_cut
        last_s = frame.time_s
