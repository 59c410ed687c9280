"""A shot's camera path, as coordinates to draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from camcue.motion.timeline import Segment
from camcue.motion.trajectory import CameraPath
from camcue.motion.vocabulary import AXES

SIZE_PX = (230, 300)
_MARGIN_PX = 14
_STEPS_PER_SEGMENT = 6
_MIN_REACH = 0.25  # of the field of view that is drawn, in scene depths
_GRID_STEPS = (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50)
_MIN_GRID_PX = 22

# For each view: the world's axes to the screen's (x right, y down), and the rays at the picture's two
# edges in the camera's frame, for a focal length of 1.
_VIEWS = {
    "From above": ([[1, 0, 0], [0, 0, -1]], [[-0.5, 0, 1], [0.5, 0, 1]]),
    "From the side": ([[0, 0, 1], [0, 1, 0]], [[0, -0.3, 1], [0, 0.3, 1]]),
}


@dataclass(frozen=True)
class Plot:
    """T poses in two views with one scale."""

    times_s: np.ndarray  # (T,) from the clip's start
    wedges_px: dict[str, np.ndarray]  # by view, (T, 3, 2): the camera, then the ends of its field of view
    keyframes: range  # the poses at the segments' edges
    grid_depths: float  # a grid square's side
    grid_px: float


def plot_shot(shot: Sequence[Segment]) -> Plot:
    """Chains the rates of the labelled moves, so shake and unknown seconds are drawn as stillness."""
    edges_s = [shot[0].start, *(segment.end for segment in shot)]
    in_segments = np.linspace(0, len(shot), len(shot) * _STEPS_PER_SEGMENT + 1)
    times_s = np.interp(in_segments, range(len(edges_s)), edges_s)
    rates = np.array([[segment.rates.get(axis, 0.0) for axis in AXES] for segment in shot])
    steps = rates.repeat(_STEPS_PER_SEGMENT, axis=0) * np.diff(times_s)[:, None]
    path = CameraPath.from_steps(times_s, steps)

    reach = max(_MIN_REACH, 0.5 * np.ptp(path.positions_xyz, axis=0).max())
    wedges = {}
    for name, (to_screen, edges) in _VIEWS.items():
        rays = np.tile(edges, (len(times_s), 1, 1))  # (T, 2, 3)
        rays[..., 2] *= path.focals[:, None]
        rays *= reach / np.linalg.norm(rays, axis=-1, keepdims=True)
        corners_xyz = path.positions_xyz[:, None] + np.insert(rays, 0, 0, axis=1) @ path.rotations_c2w.mT
        flat = corners_xyz @ np.transpose(to_screen)
        wedges[name] = flat - (flat.min(axis=(0, 1)) + flat.max(axis=(0, 1))) / 2

    centre_px = np.array(SIZE_PX) / 2
    half_extent = np.abs(list(wedges.values())).max(axis=(0, 1, 2)).clip(min=0.75 * reach)  # (2,)
    px_per_depth = float(((centre_px - _MARGIN_PX) / half_extent).min())
    grid = next((step for step in _GRID_STEPS if step * px_per_depth >= _MIN_GRID_PX), _GRID_STEPS[-1])
    wedges_px = {name: centre_px + px_per_depth * wedge for name, wedge in wedges.items()}
    return Plot(times_s, wedges_px, range(0, len(times_s), _STEPS_PER_SEGMENT), grid, grid * px_per_depth)
