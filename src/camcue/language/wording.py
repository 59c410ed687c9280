"""How each primitive is put into words. Prompts, guidance and the parser all read these tables."""

from collections.abc import Mapping, Sequence

from camcue.motion.vocabulary import OPPOSITE, STATIC

# A primitive is named `axis_direction`. Each axis has the forms of its verb: base, -s, -ing, -ed.
VERBS = {
    "arc": ("arc", "arcs", "arcing", "arced"),
    "crane": ("crane", "cranes", "craning", "craned"),
    "dolly": ("dolly", "dollies", "dollying", "dollied"),
    "pan": ("pan", "pans", "panning", "panned"),
    "roll": ("roll", "rolls", "rolling", "rolled"),
    "tilt": ("tilt", "tilts", "tilting", "tilted"),
    "truck": ("truck", "trucks", "trucking", "trucked"),
    "zoom": ("zoom", "zooms", "zooming", "zoomed"),
}
_SPELLED = {"cw": "clockwise", "ccw": "counterclockwise"}
AXIS = {move: move.split("_")[0] for move in OPPOSITE}
DIRECTION = {move: _SPELLED.get(way := move.split("_")[1], way) for move in OPPOSITE}
_ADVERBS: dict[str | None, str] = {"slow": "slowly", "fast": "quickly"}

Beat = Mapping[str, str | None]  # moves that start together, each with its speed if that is known


def header_entry(labels: Sequence[str]) -> str:
    """One second of the paper's header: `pan-left and tilt-up`."""
    names = [move if move == STATIC else f"{AXIS[move]}-{DIRECTION[move]}" for move in labels]
    return " and ".join(names) or "unknown"


def subject(steadiness: str | None) -> str:
    """`The camera`, or `The handheld camera`."""
    return "The camera" if steadiness in (None, "steady") else f"The {steadiness} camera"


def predicate(*beats: Beat) -> str:
    """What follows the subject: `dollies in and slowly pans left, then holds still`."""
    clauses = []
    for speeds in beats:
        # Moves without an adverb come first, or they would seem to share the one before them.
        *most, last = [_verb(m, speeds[m]) for m in sorted(speeds, key=lambda m: speeds[m] in _ADVERBS)]
        clauses.append(f"{', '.join(most)} and {last}" if most else last)
    return ", then ".join(clauses)


def _verb(move: str, speed: str | None) -> str:
    if move == STATIC:
        return "holds still"
    return f"{_ADVERBS.get(speed, '')} {VERBS[AXIS[move]][1]} {DIRECTION[move]}".lstrip()
