"""The three prompts, and the cues with which guidance puts a timeline into a text."""

from collections.abc import Sequence

from camcue.language.wording import header_entry, predicate
from camcue.motion.timeline import Segment
from camcue.motion.vocabulary import excludes

BASELINE = "Describe this video in detail."
FILMMAKER = (
    "Describe this shot in detail as a filmmaker would, in time order: "
    "the subjects and the setting, the lighting, the framing and how the camera moves."
)


def prompts(segments: Sequence[Segment], guidance: bool) -> dict[str, str]:
    """The prompt of each column for one part of a clip."""
    lines = [f"Per-second camera motion: [{', '.join(header_entry(s.labels) for s in segments)}]"]
    if guidance and (told := beats(segments)):
        lines.append(f"The camera {', then '.join(map(predicate, told))}.")
    return {"baseline": BASELINE, "filmmaker": FILMMAKER, "injected": "\n".join([*lines, FILMMAKER])}


def cues(segments: Sequence[Segment]) -> tuple[str, ...]:
    """The openings of the sentences that tell the camera's moves."""
    openings = ["The camera {},", "Then it {},", "As it {},"]
    return tuple(openings[min(i, 2 - i % 2)].format(predicate(b)) for i, b in enumerate(beats(segments)))


def beats(segments: Sequence[Segment]) -> list[tuple[str, ...]]:
    """The moves worth telling, in order, with those that start together grouped."""
    told: set[str] = set()
    found = []
    for segment in segments:
        if new := tuple(move for move in segment.labels if move not in told):
            found.append(new)
            told = {move for move in told if not any(excludes(move, other) for other in new)} | set(new)
    return found
