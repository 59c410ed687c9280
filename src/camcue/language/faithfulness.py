"""How well a text agrees with a timeline: the moves that it names, and its phrases that are contradicted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from camcue.language.parts import STAMP, segments_between
from camcue.language.phrases import Claim, find_claims
from camcue.motion.timeline import Segment, Timeline
from camcue.motion.vocabulary import ARC_PARTS, OPPOSITE


@dataclass(frozen=True)
class Phrase:
    """`text[start:end]` is a claim about the camera."""

    start: int
    end: int
    agrees: bool | None  # None where it could only be true of seconds whose motion is unknown


@dataclass(frozen=True)
class Faithfulness:
    """Moves are counted once for each part of the clip that has them, and listed as they first appear."""

    phrases: tuple[Phrase, ...]
    named: tuple[str, ...]  # the timeline's moves that the text names, with their direction
    missed: tuple[str, ...]

    @property
    def contradicted(self) -> int:
        """How many of the phrases the timeline contradicts."""
        return sum(phrase.agrees is False for phrase in self.phrases)


def check(text: str, timeline: Timeline) -> Faithfulness:
    """Compare a finished or growing text with a timeline.

    A paragraph that opens with a time range is compared with that range alone. Order is not checked.
    """
    phrases: list[Phrase] = []
    named: list[str] = []
    missed: list[str] = []
    for offset, passage, segments in _passages(text, timeline):
        moves = dict.fromkeys(move for segment in segments for move in segment.labels)
        claims = find_claims(passage)
        phrases += [Phrase(offset + c.start, offset + c.end, _agrees(c, segments)) for c in claims]
        # "The camera pans" may agree with a pan to the left, but does not name it.
        told = {m for c in claims if not c.denied for m in c.moves if OPPOSITE.get(m) not in c.moves}
        named += [move for move in moves if move in told]
        missed += [move for move in moves if move not in told]
    return Faithfulness(tuple(phrases), tuple(named), tuple(missed))


def _passages(text: str, timeline: Timeline) -> Iterator[tuple[int, str, Sequence[Segment]]]:
    stamps = list(re.finditer(STAMP, text, re.MULTILINE))
    if not stamps:
        yield 0, text, timeline.segments
    for stamp, end in zip(stamps, [*(stamp.start() for stamp in stamps[1:]), len(text)], strict=False):
        segments = segments_between(timeline, float(stamp[1]), float(stamp[2]))
        yield stamp.end(), text[stamp.end() : end], segments


def _agrees(claim: Claim, segments: Sequence[Segment]) -> bool | None:
    moves = {move for segment in segments for move in segment.labels}
    if claim.moves & moves:
        return not claim.denied
    if claim.moves & {part for move in moves for part in ARC_PARTS.get(move, ())} and not claim.denied:
        return True
    return claim.denied if segments and all(segment.labels for segment in segments) else None
