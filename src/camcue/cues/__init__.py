"""Backbones: each turns a segment's frames into camera tokens."""

from camcue.errors import ModelError

BACKBONES = ("tracks", "vggt", "student")


def check_choice(backbone: str, checkpoint: str | None, weights: str | None) -> None:
    """Raises `ModelError` unless the three go together."""
    if backbone not in BACKBONES:
        raise ModelError(f"There is no backbone called {backbone}; choose {' or '.join(BACKBONES)}.")
    if weights and backbone == "tracks":
        raise ModelError("Only the vggt and student backbones take separate weights, not tracks.")
    if backbone == "student" and not checkpoint:
        raise ModelError(
            "No student is shipped: make one with `camcue train student`, and give its checkpoint."
        )
