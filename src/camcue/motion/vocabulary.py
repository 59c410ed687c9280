"""The primitives and the sets of them that may label one segment.

Directions are the camera's own, as its operator sees them: `pan_left` turns left, so the picture
drifts right; `roll_cw` dips the right side; `arc_cw` is clockwise from above.
"""

from collections.abc import Collection
from functools import cache
from itertools import combinations

STATIC = "static"
MAX_LABELS = 3

# Each measured axis, with its (negative, positive) primitive. Arrays of motion follow this order.
AXES = {
    "pan": ("pan_left", "pan_right"),
    "tilt": ("tilt_down", "tilt_up"),
    "roll": ("roll_ccw", "roll_cw"),
    "truck": ("truck_left", "truck_right"),
    "crane": ("crane_down", "crane_up"),
    "dolly": ("dolly_out", "dolly_in"),
    "zoom": ("zoom_out", "zoom_in"),
}
# An arc takes the place of the truck and the pan that make it.
ARC_PARTS = {"arc_cw": ("truck_left", "pan_right"), "arc_ccw": ("truck_right", "pan_left")}

OPPOSITE = {a: b for pair in (*AXES.values(), tuple(ARC_PARTS)) for a, b in (pair, pair[::-1])}
PRIMITIVES = tuple(sorted([*OPPOSITE, STATIC]))
PAPER_PRIMITIVES = tuple(name for name in PRIMITIVES if name not in AXES["zoom"])

# What each primitive becomes in a clip that is played backwards, or mirrored left to right.
REVERSED = {name: OPPOSITE.get(name, name) for name in PRIMITIVES}
_SIDEWAYS = {*AXES["pan"], *AXES["roll"], *AXES["truck"], *ARC_PARTS}
MIRRORED = {name: OPPOSITE[name] if name in _SIDEWAYS else name for name in PRIMITIVES}


def excludes(a: str, b: str) -> bool:
    """Whether two primitives cannot label the same segment."""
    pair = {a, b}
    arc_with_part = not pair.isdisjoint(ARC_PARTS) and not pair.isdisjoint(AXES["pan"] + AXES["truck"])
    return a != b and (STATIC in pair or OPPOSITE[a] == b or arc_with_part)


def axis_moves(labels: Collection[str]) -> frozenset[str]:
    """`labels` with each arc spelled out as the truck and the pan that make it."""
    return frozenset(part for name in labels for part in ARC_PARTS.get(name, (name,)))


def is_legal(labels: Collection[str]) -> bool:
    """One to three primitives, of which none excludes another."""
    return (
        1 <= len(set(labels)) == len(labels) <= MAX_LABELS
        and set(labels) <= set(PRIMITIVES)
        and not any(excludes(a, b) for a, b in combinations(labels, 2))
    )


@cache
def legal_sets(primitives: tuple[str, ...] = PRIMITIVES) -> tuple[tuple[str, ...], ...]:
    """Every legal label set over `primitives`, the smallest first."""
    sizes = range(1, MAX_LABELS + 1)
    return tuple(labels for size in sizes for labels in combinations(primitives, size) if is_legal(labels))
