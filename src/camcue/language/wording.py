"""How each primitive is put into words. Prompts, guidance and the parser all read these tables."""

from collections.abc import Sequence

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


def header_entry(labels: Sequence[str]) -> str:
    """One second of the paper's header: `pan-left and tilt-up`."""
    names = [move if move == STATIC else f"{AXIS[move]}-{DIRECTION[move]}" for move in labels]
    return " and ".join(names) or "unknown"


def predicate(*label_sets: Sequence[str]) -> str:
    """What follows "the camera": `dollies in and pans left, then holds still`."""
    clauses = []
    for labels in label_sets:
        *most, last = [
            "holds still" if m == STATIC else f"{VERBS[AXIS[m]][1]} {DIRECTION[m]}" for m in labels
        ]
        clauses.append(f"{', '.join(most)} and {last}" if most else last)
    return ", then ".join(clauses)
