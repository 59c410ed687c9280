"""Guided decoding: which words about the camera are forced, and which the model may not write itself."""

import re
from collections.abc import Sequence
from math import ceil

from camcue.language.phrases import find_claims
from camcue.language.wording import VERBS, Beat, predicate, subject
from camcue.motion.pace import steadiness_word
from camcue.motion.timeline import Segment, median_shake
from camcue.motion.vocabulary import excludes

_MAX_BEATS = 8
_MAX_CUES = 5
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
# How fast or how steady the camera is: only the cues say that.
_MANNER = r"(?:slow|quick|fast|rapid|swift|smooth|fluid|steady|unsteady|stable|unstable)"
_FILMING = r"(?:shots?|footage|framing|video|view|picture|image|movements?|motion|pace|pacing)"
_TELLS_MANNER = re.compile(
    r"\b(?:hand[- ]?held|shaky|shakily|shakiness|jitter|stabili[sz]|steadicam|gimbal)"
    rf"|\b{_MANNER}(?:(?:,| and) \w+)? {_FILMING}\b"
    rf"|\b{_FILMING} (?:is|are|remains?|stays?|appears?|seems?|feels?)"
    rf"(?: to be| \w+ly| quite| very)? {_MANNER}",
    re.IGNORECASE,
)
_ANOTHER_MOVE = re.compile(r"[^.]*(?:\b(?:then|before|as it|as we|from a)|, moving)\b")  # in a cue's sentence


def beats(segments: Sequence[Segment]) -> list[Beat]:
    """The moves to tell, in order, with those that start together grouped.

    A move is told again only after one that excludes it. A restless camera's moves are told once each.
    """
    for retell in (True, False):
        told: dict[str, list[Segment]] = {}  # each move's segments since it was last told
        found = []
        for segment in segments:
            new: dict[str, list[Segment]] = {move: [] for move in segment.labels if move not in told}
            if new:
                found.append(new)
                told = {m: told[m] for m in told if not (retell and any(excludes(m, n) for n in new))} | new
            for move in segment.labels:
                told[move].append(segment)
        if len(found) <= _MAX_BEATS:
            break
    return [{m: Segment.merged(held, (m,)).speeds.get(m) for m, held in beat.items()} for beat in found]


def camera(segments: Sequence[Segment]) -> str:
    """The subject of the first sentence about the camera, which says how it is held."""
    return subject(steadiness_word(median_shake(segments)))


def cues(segments: Sequence[Segment]) -> tuple[str, ...]:
    """The forced openings of the sentences that tell the camera's moves."""
    told = beats(segments)
    size = ceil(len(told) / _MAX_CUES) or 1
    clauses = [predicate(*told[i : i + size]) for i in range(0, len(told), size)]
    openings = [camera(segments) + " {},", *_MIDDLE * _MAX_CUES]
    if len(clauses) > 2:
        openings[len(clauses) - 1] = _LAST
    return tuple(map(str.format, openings, clauses))


def strays(text: str, own_from: int) -> bool:
    """Whether the model's own words, `text[own_from:]` after the last cue, make or begin a camera claim."""
    return bool(
        _LEADS_TO_CLAIM.search(text, own_from)
        or _TELLS_MANNER.search(text, own_from)
        or (own_from and _ANOTHER_MOVE.match(text, own_from))
        or any(claim.end > own_from for claim in find_claims(text))
    )
