"""The rules that turn one segment of a camera path into labels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from camcue.motion.vocabulary import ARC_PARTS, AXES, MAX_LABELS, PRIMITIVES, STATIC

if TYPE_CHECKING:  # labelling a video needs the thresholds, but should not wait for SciPy to load
    from camcue.motion.trajectory import CameraPath

PAN, TILT, ROLL, TRUCK, CRANE, DOLLY, ZOOM = range(len(AXES))
SLIDING_AXES = [PAN, TILT, TRUCK, CRANE]  # these slide the picture, the more so the longer the lens


@dataclass(frozen=True)
class Rules:
    """Every threshold. A rate is in radians, scene depths or log focal length, per second."""

    min_rate: float = 0.015  # 0.86 degrees a second
    min_share: float = 0.25  # of the strongest move's rate
    min_steadiness: float = 2.5  # a move's extent over its RMS wobble about a constant rate
    pivot_depths: tuple[float, float] = (0.15, 2.0)  # how far ahead an arc or a dolly zoom holds its subject


RULES = Rules()


def label_masks(path: CameraPath, depth: float | np.ndarray, rules: Rules = RULES) -> np.ndarray:
    """Which of `PRIMITIVES` label each path, (..., 17), given the scene's depth in the path's units."""
    return label_steps(path.steps(depth), path.times_s, path.focals.mean(axis=-1), rules)


def label_steps(
    steps: np.ndarray, times_s: np.ndarray, focals: np.ndarray, rules: Rules = RULES
) -> np.ndarray:
    """The same from a path's `steps` (..., T - 1, 7) between `times_s` (..., T), behind lenses (...,)."""
    reached = steps.cumsum(axis=-2)
    elapsed_s = (times_s[..., 1:] - times_s[..., :1])[..., None]
    rates = reached[..., -1, :] / elapsed_s[..., -1, :]
    wobble = np.sqrt(np.mean((reached - rates[..., None, :] * elapsed_s) ** 2, axis=-2))
    steady = np.abs(reached[..., -1, :]) >= rules.min_steadiness * wobble

    # A long lens magnifies whatever slides the picture, so less of it makes a move.
    strength = np.abs(rates) * steady
    strength[..., SLIDING_AXES] *= np.maximum(np.asarray(focals)[..., None], 1.0)

    def pivots(travel: int, counter: int) -> np.ndarray:
        """Where the two cancel at a point ahead. The travel then counts as much as what counters it."""
        low, high = (depths * strength[..., counter] for depths in rules.pivot_depths)
        opposed = rates[..., travel] * rates[..., counter] < 0
        found = opposed & (low < strength[..., travel]) & (strength[..., travel] < high)
        strength[..., travel] = np.maximum(strength[..., travel], strength[..., counter] * found)
        return found

    pivots(DOLLY, ZOOM)
    arc = pivots(TRUCK, PAN)
    strength[..., PAN] *= ~arc  # from here on the truck's column stands for the arc

    floor = np.maximum(rules.min_rate, rules.min_share * strength.max(axis=-1, keepdims=True))
    rank = np.argsort(np.argsort(-strength, axis=-1), axis=-1)
    present = (strength >= floor) & (rank < MAX_LABELS)

    masks = {STATIC: ~present.any(axis=-1)}
    for axis, (negative, positive) in enumerate(AXES.values()):
        masks[negative] = present[..., axis] & (rates[..., axis] < 0)
        masks[positive] = present[..., axis] & (rates[..., axis] > 0)
    for name, (truck_name, _) in ARC_PARTS.items():
        masks[name], masks[truck_name] = masks[truck_name] & arc, masks[truck_name] & ~arc
    return np.stack([masks[name] for name in PRIMITIVES], axis=-1)
