"""Shots cut into segments of about a second, each with evenly spaced frames."""

from dataclasses import dataclass

import numpy as np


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
