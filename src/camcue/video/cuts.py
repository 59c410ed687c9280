"""Hard cuts: a thumbnail test proposes them, and motion-compensated likeness decides."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from camcue.video.likeness import likeness, plainly_alike, shrink

REACH_S = 0.3  # how far each way a decision looks; a picture that returns within it was only flashed
_REACH_FRAMES = 2  # at least, however low the frame rate
_MIN_SHIFT_PX = 0.6  # a change that so small a shift of the thumbnail could cause is not examined
_UNRELATED = 0.25  # likeness that chance does not reach
_FOLLOWED = 0.5  # likeness that shared captions or a shared backdrop alone do not reach
_WHIP = 0.12  # of the picture in one frame


@dataclass(frozen=True)
class Frame:
    time_s: float
    end_s: float
    image: np.ndarray  # (H, W) grey or (H, W, 3) RGB, uint8


@dataclass(frozen=True)
class _Step:
    """A frame, and how it differs from the one before."""

    frame: Frame
    grey: np.ndarray
    thumbnail: np.ndarray  # (24, 32)
    change: float  # mean absolute difference of the thumbnails, in grey levels
    contrast: float  # the change that moving the thumbnail by one pixel would cause


def mark_cuts(frames: Iterable[Frame]) -> Iterator[tuple[Frame, bool]]:
    """Each frame, and whether a cut comes just before it. Reads a fraction of a second ahead."""
    past: deque[_Step] = deque()
    ahead: deque[_Step] = deque()

    def decide() -> tuple[Frame, bool]:
        step = ahead[0]
        cut = bool(past) and _is_cut(past, ahead)
        past.append(ahead.popleft())
        while len(past) > _REACH_FRAMES + 1 and step.frame.time_s - past[0].frame.time_s > REACH_S:
            past.popleft()
        return step.frame, cut

    for step in _steps(frames):
        ahead.append(step)
        while len(ahead) > _REACH_FRAMES and step.frame.time_s - ahead[0].frame.time_s > REACH_S:
            yield decide()
    while ahead:
        yield decide()


def _steps(frames: Iterable[Frame]) -> Iterator[_Step]:
    last = None
    for frame in frames:
        grey = frame.image if frame.image.ndim == 2 else cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)
        thumbnail = shrink(grey, (32, 24))
        change = 0.0 if last is None else _difference(last, thumbnail)
        yield _Step(frame, grey, thumbnail, change, _difference(thumbnail[:, 1:], thumbnail[:, :-1]))
        last = thumbnail


def _is_cut(past: Sequence[_Step], ahead: Sequence[_Step]) -> bool:
    """Whether the picture breaks abruptly and for good between `past[-1]` and `ahead[0]`."""
    old, new = past[-1], ahead[0]
    contrast = min(old.contrast, new.contrast)
    if new.change < max(1, _MIN_SHIFT_PX * contrast):  # so that a dark scene is judged like a bright one
        return False
    # The two nearest changes on each side; repeated frames say nothing about how fast a shot moves.
    sides = [
        [(a, b) for a, b in pairs if b.change > 0.03 * new.change][:2]
        for pairs in (reversed(list(pairwise(past))), pairwise(ahead))
    ]
    # As a share of this change. The smaller of the two, since the other may end a very short shot.
    slow, fast = sorted(min(b.change for _, b in side) / new.change if side[1:] else 0.0 for side in sides)
    if slow > 0.8 and new.change < 0.7 * _difference(old.thumbnail, cv2.flip(new.thumbnail, -1)):
        return False  # steady motion, and not so fast that a cut could hide in it
    if contrast < 1 and fast > 0.5:
        return False  # the blank end of a fade
    if plainly_alike(old.grey, new.grey):
        return False
    across = likeness(old.grey, new.grey).score
    if across > (_FOLLOWED if fast < 0.2 else _UNRELATED):
        return False
    beside = [likeness(a.grey, b.grey) for side in sides for a, b in side[:1] if b.change > 0.3 * new.change]
    if len(beside) == 2 and any(found.score > _UNRELATED and found.shift > _WHIP for found in beside):
        return False  # a whip pan, building up or dying down
    # Either the break stands out by its size, or the picture can be followed right up to it on both sides.
    if (slow > 0.3 or fast > 0.7) and any(found.score < across + 0.3 for found in beside):
        return False
    return _likeness_on_return(past, ahead) < max(_UNRELATED, across + 0.15)


def _likeness_on_return(past: Sequence[_Step], ahead: Sequence[_Step]) -> float:
    """High where the scene is soon back: after a flash, a dropout, or something that passes the lens."""
    old, new = past[-1], ahead[0]
    pairs = [(old, later) for later in list(ahead)[1:]], [(earlier, new) for earlier in list(past)[:-1]]
    closest = (min(side, key=lambda p: _difference(p[0].thumbnail, p[1].thumbnail)) for side in pairs if side)
    return max((likeness(a.grey, b.grey).score for a, b in closest), default=0.0)


def _difference(a: np.ndarray, b: np.ndarray) -> float:
    return cv2.norm(a, b, cv2.NORM_L1) / a.size
