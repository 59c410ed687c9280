"""Guided decoding: which words about the camera are forced, and which the model may not write itself."""

import re
from collections.abc import Sequence
from math import ceil

from camcue.language.phrases import find_claims
from camcue.language.wording import VERBS, predicate
from camcue.motion.timeline import Segment
from camcue.motion.vocabulary import excludes

_MAX_BEATS = 8
_MAX_CUES = 5
_FIRST = "The camera {},"
_MIDDLE = ("It then {},", "Next, the camera {},")
_LAST = "Finally, it {},"
# The model picks one of these after a cue. Left free, it lists more moves instead of what they show.
LINKS = ("revealing", "showing", "capturing", "framing", "highlighting")

# Words that lead only to a claim. Stopping the model here, not at the verb, leaves it a sensible way on.
_LEADS_TO_CLAIM = re.compile(
    r"(?<!\bat the )(?<!into the )(?<!facing the )(?<!toward the )(?<!towards the )\bcamera"
    rf"|\. the (?:dolly|{'|'.join(forms[1] for forms in VERBS.values())})\b"  # "The dollies out"
    r"|\b(?:panning|tilting|(?:pan|tilt|dolly|truck|crane|arc|roll)-|the final\b)"
    r"|\. (?:as|throughout|the video)\b"
    r"|\bfrom (?:a )?(?:slightly|different|various|multiple|behind|above|below)\b"
    # A part has no cuts, but small models take each frame for one.
    r"|\b(?:scene|video|shot|view|focus|frame|perspective) "
    r"(?:then|begins|starts|opens|continues|concludes|transitions|cuts|shifts|changes|switches)\b"
    r"|\b(?:last|following|subsequent|second|third) (?:shot|frame|scene|part|segment)"
    r"|\bthe scene (?!is|has|features|captures|conveys|remains|suggests|appears|takes|includes)\w+s\b"
    r"|\bviewer|\bthe next\b|\ba (?:series|sequence)\b",
    re.IGNORECASE,
)
_ANOTHER_MOVE = re.compile(r"[^.]*\b(?:then|before|as it|as we|from a)\b")  # in a cue's sentence


def beats(segments: Sequence[Segment]) -> list[tuple[str, ...]]:
    """The moves to tell, in order, with those that start together grouped.

    A move is told again only after one that excludes it. A restless camera's moves are told once each.
    """
    for retell in (True, False):
        told: set[str] = set()
        found = []
        for segment in segments:
            if new := tuple(move for move in segment.labels if move not in told):
                found.append(new)
                told -= {move for move in told if retell and any(excludes(move, other) for other in new)}
                told |= set(new)
        if len(found) <= _MAX_BEATS:
            break
    return found


def cues(segments: Sequence[Segment]) -> tuple[str, ...]:
    """The forced openings of the sentences that tell the camera's moves."""
    told = beats(segments)
    size = ceil(len(told) / _MAX_CUES) or 1
    clauses = [predicate(*told[i : i + size]) for i in range(0, len(told), size)]
    openings = [_FIRST, *_MIDDLE * _MAX_CUES]
    if len(clauses) > 2:
        openings[len(clauses) - 1] = _LAST
    return tuple(map(str.format, openings, clauses))


def strays(text: str, own_from: int) -> bool:
    """Whether the model's own words, `text[own_from:]` after the last cue, make or begin a camera claim."""
    return bool(
        _LEADS_TO_CLAIM.search(text, own_from)
        or (own_from and _ANOTHER_MOVE.match(text, own_from))
        or any(claim.end > own_from for claim in find_claims(text))
    )
