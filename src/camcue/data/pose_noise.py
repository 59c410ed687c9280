"""The errors of a pose network, added to exact camera paths."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from camcue.motion.trajectory import CameraPath

FOCAL_WANDER = 0.13  # how far apart VGGT puts the focal lengths of views through one lens


@dataclass(frozen=True)
class PoseNoise:
    """Standard deviations, each one number or one for each path (B,)."""

    turn_rad: float | np.ndarray  # of each pose, about each axis
    travel_depths: float | np.ndarray  # of each pose, along each axis
    log_scale: float | np.ndarray  # of the whole path's scale
    focal_range: float | np.ndarray = FOCAL_WANDER  # not a deviation: the longest over the shortest, less 1


def add_pose_noise(rng: np.random.Generator, path: CameraPath, noise: PoseNoise) -> CameraPath:
    """B paths in units of the scene's depth, as a network might report them."""
    n, frames = path.times_s.shape
    turn_rad, travel, log_scale, focal_range = (
        np.reshape(value, (-1, 1, 1))
        for value in (noise.turn_rad, noise.travel_depths, noise.log_scale, noise.focal_range)
    )
    # Errors are partly each view's own and partly a drift, since neighbouring views look alike.
    white = rng.normal(size=(n, frames, 7))
    drift = rng.normal(size=(n, frames, 7)).cumsum(axis=1) / np.sqrt(frames)
    mix = rng.uniform(0, np.pi / 2, (n, 1, 1))
    errors = np.cos(mix) * white + np.sin(mix) * drift
    turns, shifts, lens = errors[..., :3] * turn_rad, errors[..., 3:6] * travel, errors[..., 6:]
    lens = lens + np.linspace(-1, 1, frames)[:, None] * rng.standard_cauchy((n, 1, 1))  # it may creep, too
    centred = lens - lens.mean(axis=1, keepdims=True)
    lens = centred / np.ptp(lens, axis=1, keepdims=True) * np.log1p(focal_range)

    # Some errors hide each other: a turn behind a sidestep, and a longer lens behind a step back.
    hidden = np.concatenate([-turns[..., 1:2], turns[..., :1], -lens], axis=-1)
    shifts = shifts + hidden * rng.random((n, 1, 1)) * (rng.random((n, 1, 3)) < [0.5, 0.5, 0.15])
    positions = path.positions_xyz + (path.rotations_c2w @ shifts[..., None])[..., 0]
    return CameraPath(
        path.times_s,
        path.rotations_c2w @ Rotation.from_rotvec(turns).as_matrix(),
        positions * np.exp(log_scale * rng.normal(size=(n, 1, 1))),
        path.focals * np.exp(lens[..., 0]),
    )
