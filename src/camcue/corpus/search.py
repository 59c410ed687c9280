"""Moves found in results."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from camcue.errors import CamcueError
from camcue.motion.exports import Record
from camcue.motion.timeline import Segment, Timeline
from camcue.motion.vocabulary import PRIMITIVES

_SLACK = 1e-5  # rows round their times


@dataclass(frozen=True)
class Query:
    labels: tuple[str, ...]  # all at once
    min_duration_s: float = 0.0
    min_score: float = 0.0  # the mean over the move
    speed: str | None = None
    steadiness: str | None = None
    threshold: float | None = None  # of a segment's scores, to go by in place of its labels

    def holds(self, segment: Segment) -> bool:
        if self.threshold is None:
            return set(self.labels) <= set(segment.labels)
        return bool(segment.labels) and all(segment.scores.get(n, -1) >= self.threshold for n in self.labels)

    def accepts(self, move: Segment) -> bool:
        return (
            move.end - move.start >= self.min_duration_s - _SLACK
            and move.confidence >= self.min_score - _SLACK
            and self.speed in (None, *move.speeds.values())
            and self.steadiness in (None, move.steadiness)
        )


def parse_labels(text: str) -> tuple[str, ...]:
    """`dolly in + Pan-Left` is ("dolly_in", "pan_left")."""
    labels = {re.sub(r"[\s-]+", "_", part.strip().lower()) for part in text.split("+")}
    if unknown := labels - set(PRIMITIVES):
        raise CamcueError(f"There is no move called {min(unknown)}; choose from {', '.join(PRIMITIVES)}.")
    return tuple(sorted(labels))


def search(records: Iterable[Record], query: Query) -> Iterator[Record]:
    """A record of one row for each move that the query finds."""
    for record in records:
        if not record.error:
            timeline = record.timeline()
            for held in runs(timeline, query):
                if query.accepts(move := Segment.merged(held, query.labels)):
                    yield Record(replace(timeline, segments=(move,)).rows(), record.columns)


def runs(timeline: Timeline, query: Query) -> list[list[Segment]]:
    """The unbroken stretches of one shot that hold the query's labels, whatever else comes and goes."""
    found: list[list[Segment]] = []
    for segment in filter(query.holds, timeline):
        if found and (found[-1][-1].shot, found[-1][-1].end) == (segment.shot, segment.start):
            found[-1].append(segment)
        else:
            found.append([segment])
    return found


def hit_line(hit: Record) -> str:
    (span,) = hit.timeline().spans()
    return f"{hit.video}\t{span.start:.2f} - {span.end:.2f} s\t{span.caption}\t{span.confidence:.2f}"
