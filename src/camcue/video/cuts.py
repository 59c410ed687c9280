"""Cuts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np


@dataclass(frozen=True)
class Frame:
    time_s: float
    end_s: float
    image: np.ndarray  # (H, W) or (H, W, 3) uint8


def mark_cuts(frames: Iterable[Frame]) -> Iterator[tuple[Frame, bool]]:
    """Each frame, and whether a cut comes just before it."""
    last, before = None, 255.0
    for frame in frames:
        thumb = cv2.resize(frame.image, (32, 24))
        change = before if last is None else float(cv2.absdiff(thumb, last).mean())
        yield frame, change > max(30, 3 * before)
        last, before = thumb, change
