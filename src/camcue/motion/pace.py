"""How fast each move is and how steady the camera, in numbers and in words."""

from collections.abc import Collection, Mapping

import numpy as np

from camcue.motion.vocabulary import ARC_PARTS, AXES

SLOW_BELOW, FAST_FROM = 0.06, 0.4  # of a rate: 3.4 and 23 degrees a second, or the like in travel
HANDHELD_FROM, SHAKY_FROM = 0.0003, 0.003  # of shake: 0.6 and 6 pixels of a 1080p picture

_AXIS_OF = {name: axis for axis, names in AXES.items() for name in names} | dict.fromkeys(ARC_PARTS, "pan")
_ROLL_REACH = 0.3  # how far a typical point lies from the picture's centre, in long sides


def shake(steps: np.ndarray, times_s: np.ndarray, focals: np.ndarray) -> np.ndarray:
    """The picture's RMS tremor (...,) in long sides, from `steps` (..., S, 7) between `times_s` (..., S + 1).

    A machine that speeds up, stops or changes course strays from a constant rate along one direction,
    and a hand along all. So the direction with the most straying is left out.
    """
    reach = np.stack([focals, focals, np.full_like(focals, _ROLL_REACH)], axis=-1)
    turns = steps[..., :3] * reach[..., None, :]
    shares = np.diff(times_s) / np.ptp(times_s, axis=-1, keepdims=True).clip(min=1e-6)
    strays = (turns - shares[..., None] * turns.sum(axis=-2, keepdims=True)).cumsum(axis=-2)
    sizes = np.linalg.svd(strays - strays.mean(axis=-2, keepdims=True), compute_uv=False)
    return np.linalg.norm(sizes[..., 1:], axis=-1) / np.sqrt(steps.shape[-2])


def speed_words(labels: Collection[str], rates: Mapping[str, float]) -> dict[str, str]:
    """Slow, medium or fast for each move among `labels` whose rate is known."""
    sizes = {name: abs(rates.get(_AXIS_OF.get(name, ""), 0.0)) for name in labels}
    return {
        name: "slow" if size < SLOW_BELOW else "medium" if size < FAST_FROM else "fast"
        for name, size in sizes.items()
        if size
    }


def steadiness_word(shake: float | None) -> str | None:
    if shake is None:
        return None
    return "steady" if shake < HANDHELD_FROM else "handheld" if shake < SHAKY_FROM else "shaky"
