"""Clips from scripts of moves: the demo's examples, and videos with known labels for tests."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.ndimage import uniform_filter1d

from camcue.data.render import make_scene, render
from camcue.errors import CamcueError
from camcue.motion.trajectory import CameraPath
from camcue.motion.vocabulary import ARC_PARTS, AXES, is_legal
from camcue.video.write import write_video

Moves = Sequence[tuple[tuple[str, ...], float]]  # labels, and for how many seconds
Shot = tuple[int, Moves]  # a scene's seed, and what the camera does there

# Per second, in the units of `CameraPath.steps`.
_RATES = {"pan": 0.18, "tilt": 0.12, "roll": 0.15, "truck": 0.16, "crane": 0.12, "dolly": 0.18, "zoom": 0.2}
_ARC_RATE = 0.22  # radians and scene depths alike, so that the centre lies one depth ahead
_EASE_S = 0.25
_FOCAL = 0.9


def scripted_path(moves: Moves, fps: float) -> CameraPath:
    """One pose for each frame of a shot that makes the moves in turn, easing from each to the next."""
    ends_s = np.cumsum([seconds for _, seconds in moves])
    times_s = np.arange(round(ends_s[-1] * fps)) / fps
    rates = np.array([_rates(labels) for labels, _ in moves])
    steps = rates[np.searchsorted(ends_s, times_s[1:] - 0.5 / fps)] / fps
    steps = uniform_filter1d(steps, 2 * int(_EASE_S * fps / 2) + 1, axis=0, mode="nearest")
    return CameraPath.from_steps(times_s, steps, _FOCAL)


def write_clip(target: Path, shots: Sequence[Shot], size_wh: tuple[int, int], fps: float) -> None:
    """Render shots one after another, with a cut between each and the next."""
    takes = (render(make_scene(seed), scripted_path(moves, fps), size_wh) for seed, moves in shots)
    write_video(target, chain.from_iterable(takes), fps)


def _rates(labels: tuple[str, ...]) -> list[float]:
    if not is_legal(labels):
        raise CamcueError(f"A camera cannot make the move {labels}.")
    speeds = {name: _RATES[axis] for axis, pair in AXES.items() for name in pair if name in labels}
    speeds |= {part: _ARC_RATE for name in labels for part in ARC_PARTS.get(name, ())}
    return [speeds.get(positive, 0.0) - speeds.get(negative, 0.0) for negative, positive in AXES.values()]
