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

EXAMPLES: dict[str, Sequence[Shot]] = {
    "city_square_at_dusk": [(5, [(("static",), 2), (("pan_left",), 2), (("tilt_up",), 1)])],
    "cabin_in_the_woods": [(21, [(("arc_cw",), 3), (("crane_up", "tilt_down"), 2)])],
    "harbour_boats": [(8, [(("zoom_out",), 2), (("truck_left",), 3)])],
    "desert_cut_to_living_room": [
        (19, [(("dolly_out",), 2), (("crane_up",), 1)]),
        (17, [(("dolly_in",), 2)]),
    ],
}

# Per second, in the units of `CameraPath.steps`.
_RATES = {"pan": 0.18, "tilt": 0.12, "roll": 0.15, "truck": 0.16, "crane": 0.12, "dolly": 0.18, "zoom": 0.2}
_ARC_RATE = 0.22  # radians and scene depths alike, so that the centre lies one depth ahead
_COUNTER_RATES = (0.24, 0.09)  # a truck, and a pan against it too slow to make an arc
_EASE_S = 0.2
_FOCAL = 0.9


def scripted_path(moves: Moves, fps: float) -> CameraPath:
    """One pose for each frame of a shot that makes the moves in turn, easing from each to the next."""
    ends_s = np.cumsum([seconds for _, seconds in moves])
    times_s = np.arange(round(ends_s[-1] * fps)) / fps
    rates = np.array([_rates(labels) for labels, _ in moves])
    steps = rates[np.searchsorted(ends_s, times_s[1:] - 0.5 / fps)] / fps
    steps = uniform_filter1d(steps, 2 * int(_EASE_S * fps / 2) + 1, axis=0, mode="nearest")
    return CameraPath.from_steps(times_s, steps, _FOCAL)


def write_clip(
    target: str | Path, shots: Sequence[Shot], size_wh: tuple[int, int], fps: float, quality: int = 20
) -> None:
    """Render shots one after another, with a cut between each and the next. `quality` is x264's CRF."""
    takes = (render(make_scene(seed), scripted_path(moves, fps), size_wh) for seed, moves in shots)
    write_video(target, chain.from_iterable(takes), fps, quality)


def _rates(labels: tuple[str, ...]) -> list[float]:
    if not is_legal(labels):
        raise CamcueError(f"A camera cannot make the move {labels}.")
    speeds = {name: _RATES[axis] for axis, pair in AXES.items() for name in pair if name in labels}
    for arc, parts in ARC_PARTS.items():
        if arc in labels:
            speeds |= dict.fromkeys(parts, _ARC_RATE)
        elif set(parts) <= set(labels):
            speeds |= zip(parts, _COUNTER_RATES, strict=True)
    return [speeds.get(positive, 0.0) - speeds.get(negative, 0.0) for negative, positive in AXES.values()]
