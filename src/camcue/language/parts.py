"""A clip is described in parts: one for each shot, or several where a shot is long."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np

from camcue.motion.timeline import Segment, Timeline

PART_S = 15  # the longest part
STAMP = r"^\[(\d+\.\d+)-(\d+\.\d+) s\] "  # matches `Part.stamp`


@dataclass(frozen=True)
class Part:
    """A stretch of one shot and the frames that the model sees of it. Times are from the clip's start."""

    start_s: float
    end_s: float
    times_s: np.ndarray  # (T,)
    frames: np.ndarray  # (T, H, W, 3) RGB uint8

    @property
    def stamp(self) -> str:
        """What opens this part's paragraph when a clip has several."""
        return f"[{self.start_s:.2f}-{self.end_s:.2f} s] "


def split_shots(shots_s: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """The start and end of each part. Long shots are split evenly, at whole seconds from their start."""
    ranges_s: list[tuple[float, float]] = []
    for start_s, end_s in shots_s:
        length_s = end_s - start_s
        count = max(ceil(round(length_s) / PART_S), 1)
        ranges_s += pairwise([*(start_s + round(i * length_s / count) for i in range(count)), end_s])
    return ranges_s


def segments_between(timeline: Timeline, start_s: float, end_s: float) -> list[Segment]:
    """The segments whose middle lies in the range."""
    return [segment for segment in timeline if start_s <= (segment.start + segment.end) / 2 < end_s]
