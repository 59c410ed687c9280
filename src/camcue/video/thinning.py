"""Which frames need decoding at all, judged from their packets."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import av

TIE_S = 0.001  # Matroska rounds times to this
_REORDER = 8  # packets each way among which a frame's neighbours in time are sought
_NEAR_FRAMES = 3.5  # a cut is judged by the three frames on each side of it
_JUMP = 1.5  # a packet so much larger than any just before it may hold a new scene


@dataclass(frozen=True)
class Grid:
    """The frames that a reader cannot do without."""

    step_s: float  # those nearest to its multiples, from the clip's first frame
    tail_s: float  # and all of those this close to the end


def mark_needed(
    packets: Iterable[av.Packet], grid: Grid, fps: float, origin_s: float = math.inf
) -> Iterator[tuple[av.Packet, bool]]:
    """Each packet, and whether its frame is on the grid or beside what may be a cut.

    `origin_s` is the clip's first frame on the file's clock, where the packets start later.
    """
    lead = math.ceil(grid.tail_s * min(fps, 300)) + 2 * _REORDER
    ahead: deque[av.Packet] = deque()
    times_s: deque[float] = deque([math.nan] * _REORDER, maxlen=lead + _REORDER)
    breaks_s: deque[float] = deque(maxlen=lead)
    sizes: deque[int] = deque(maxlen=_REORDER)
    for packet in packets:
        time_s = (packet.pts or 0) * float(packet.time_base)
        if packet.is_keyframe or packet.is_discard or packet.size > _JUMP * max(sizes, default=0):
            breaks_s.append(time_s)
        if not packet.is_keyframe:
            sizes.append(packet.size)
        if not packet.is_discard:  # trimmed away by an edit list
            origin_s = min(origin_s, time_s)
        ahead.append(packet)
        times_s.append(time_s)
        if len(ahead) < lead:
            continue
        around_s = [times_s[index] - origin_s for index in range(2 * _REORDER + 1)]
        while breaks_s and breaks_s[0] < times_s[_REORDER] - 1:
            breaks_s.popleft()
        near_break = any(abs(times_s[_REORDER] - break_s) * fps < _NEAR_FRAMES for break_s in breaks_s)
        yield ahead.popleft(), near_break or _is_nearest(around_s[_REORDER], around_s, grid.step_s)
    yield from ((packet, True) for packet in ahead)


def _is_nearest(time_s: float, around_s: list[float], step_s: float) -> bool:
    """Whether some multiple of the step is nearer to that time than to the others, or as near."""
    before_s = max((other for other in around_s if other < time_s), default=None)
    after_s = min((other for other in around_s if other > time_s), default=None)
    if before_s is None or after_s is None:
        return True
    return ((time_s + after_s) / 2 + 2 * TIE_S) // step_s > ((time_s + before_s) / 2 - 2 * TIE_S) // step_s
