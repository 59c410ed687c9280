"""One long video as stretches that are labelled apart, and joined into the rows of a single pass.

Segments count from their shot's start, which a stretch cannot know. So it guesses that no cut has come since
the last row in hand. From its own first cut on it is right either way, and the stretch before reads on to
there. Two are joined only at a row on which they agree.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

from camcue.motion.exports.records import Row

if TYPE_CHECKING:
    from camcue.video.segments import Window

SHORTEST_S = 60  # each costs about ten seconds of overlap
_LONGEST_S = 600  # bounds the work that a wrong guess wastes
_READ_ON_S = 30  # beyond this, what is left of a shot is better shared out


class Stretch(NamedTuple):
    start_s: float = 0.0  # taken for the start of a segment
    end_s: float = math.inf
    cores: int | None = None  # that its decoder may use


class Disagreement(Exception):
    """Stretches of this video do not give the rows of a single pass."""


def until_in_step(windows: Iterator[Window], end_s: float, context: int) -> Iterator[Window]:
    """A stretch's windows, up to one that the next stretch should have too, and `context` more."""
    last_shot = 0
    for window in windows:
        yield window
        in_step = window.shot == 0 or window.shot > last_shot
        if window.start_s >= end_s + (0 if in_step else _READ_ON_S):
            break
        last_shot = window.shot
    yield from islice(windows, context)


def label_in_stretches(
    label_all: Callable[[list[Stretch]], Sequence[Sequence[Row]]], duration_s: float, workers: int, cores: int
) -> list[Row]:
    """`label_all` gives the rows of up to `workers` stretches at once. Raises `Disagreement`."""
    rows: list[Row] = []

    def label_until(end_s: float) -> None:
        while True:
            stretches = _plan(rows[-1]["start"] if rows else 0.0, end_s, duration_s, workers, cores)
            for stretch, found in zip(stretches, label_all(stretches), strict=True):
                if not _join(rows, found):
                    if stretch is stretches[0]:  # it made no guess
                        raise Disagreement
                    cut_s = next((row["start"] for row in found if row["shot"] > found[0]["shot"]), 0)
                    if cut_s <= rows[-1]["start"]:
                        continue  # none of it is of use
                    label_until(cut_s)
                    if not _join(rows, found):
                        raise Disagreement
                if stretch.end_s == end_s:
                    return

    label_until(math.inf)
    return rows


def _plan(start_s: float, end_s: float, duration_s: float, workers: int, cores: int) -> list[Stretch]:
    """The next round of equal stretches. They start whole seconds apart, as one shot's segments do."""
    length_s = min(end_s, duration_s) - start_s
    rounds = max(1, math.ceil(length_s / (workers * _LONGEST_S)))
    count = max(1, min(workers, int(length_s / SHORTEST_S)))
    edges_s = [round(start_s + round(k * length_s / rounds / count), 6) for k in range(count + 1)]
    if rounds == 1:
        edges_s[-1] = end_s
    return [Stretch(*ends_s, max(1, cores // count)) for ends_s in pairwise(edges_s)]


def _join(rows: list[Row], found: Sequence[Row]) -> bool:
    """Extends `rows` with what follows their last in `found`, if that has it."""
    if not rows:
        rows += found
        return True
    for index, row in enumerate(found):
        if _agree(row, rows[-1]):
            shots_before = rows[-1]["shot"] - row["shot"]
            rows += [later | {"shot": later["shot"] + shots_before} for later in found[index + 1 :]]
            return True
    return False


def _agree(a: Row, b: Row) -> bool:
    """But for the rounding of their scores."""
    same_times = (a["start"], a["end"]) == (b["start"], b["end"])
    return same_times and math.dist(a["scores"].values(), b["scores"].values()) < 1e-3
