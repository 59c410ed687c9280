"""Letterbox and pillarbox bars, whose fixed edges would pass for a still background."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

_BLACK = 12  # of 255, with room for compression noise
_MAX_BAR = 0.36  # of the side; a phone clip inside 16:9 has 0.34
_MIN_AREA = 0.28  # what is smaller is a subject on a black ground


def find_picture(images: Sequence[np.ndarray]) -> tuple[slice, slice]:
    """The rows and columns inside the bars that all the images share, or everything if in doubt."""
    first = images[0]
    if all(np.count_nonzero(edge > _BLACK) > edge.size / 2 for edge in (first[0], first[:, 0])):
        return slice(None), slice(None)  # the usual case, at a glance
    brightest = reduce(cv2.max, images)
    if brightest.ndim == 3:
        brightest = cv2.cvtColor(brightest, cv2.COLOR_RGB2GRAY)
    lit = brightest > _BLACK
    rows, columns = _between_bars(lit), _between_bars(lit.T)
    rows, columns = _between_bars(lit[:, columns]), _between_bars(lit[rows].T)  # bars dilute each other
    return (rows, columns) if lit[rows, columns].size >= _MIN_AREA * lit.size else (slice(None), slice(None))


def _between_bars(lit: np.ndarray) -> slice:
    """Bars come as a pair, black but for a subtitle or a logo, and end in a straight edge.

    Darkness in the scene fails that test, so a night shot or a fade keeps its whole frame.
    """
    length = len(lit)
    if lit[0].mean() > 0.1 or lit[-1].mean() > 0.1:
        return slice(None)
    share = lit.mean(axis=1)
    near, far = int(np.argmax(share > 0.5)), int(np.argmax(share[::-1] > 0.5))
    # A dark part of the picture may adjoin one bar, so the thinner one gives the size of both.
    bar = min(near, far)
    if not 2 <= bar <= _MAX_BAR * length:
        return slice(None)
    thinner = [side for side, size in ((share, near), (share[::-1], far)) if size == bar]
    straight = any(side[max(0, bar - 3) : bar].min() < 0.05 for side in thinner)
    if not straight or max(share[:bar].mean(), share[-bar:].mean()) > 0.15:
        return slice(None)
    if abs(near - far) <= 0.02 * length:
        bar = max(near, far)
    return slice(bar + 1, length - bar - 1)  # the first lit line is part bar
