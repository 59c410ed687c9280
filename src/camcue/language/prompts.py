"""The three prompts."""

from collections.abc import Sequence

from camcue.language.guidance import beats, camera
from camcue.language.wording import header_entry, predicate
from camcue.motion.timeline import Segment

BASELINE = "Describe this video in detail."
# Asked about "this shot" or for "time order", small models list the frames as if they were cuts.
FILMMAKER = (
    "Describe the scene in detail, like a filmmaker: the subjects and objects, the setting, the lighting, "
    "the framing and the camera movement, from beginning to end."
)


def prompts(segments: Sequence[Segment], guidance: bool) -> dict[str, str]:
    """The prompt of each column for one part of a clip."""
    lines = [f"Per-second camera motion: [{', '.join(header_entry(s.labels) for s in segments)}]"]
    if guidance and (told := beats(segments)):
        lines.append(f"{camera(segments)} {predicate(*told)}.")
    return {"baseline": BASELINE, "filmmaker": FILMMAKER, "injected": "\n".join([*lines, FILMMAKER])}
