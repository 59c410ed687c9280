"""Camera paths, and the same paths as steps along the vocabulary's axes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

# Between (pan, tilt, roll) and a rotation vector, either way; likewise (truck, crane, dolly) and xyz.
_TURN_ORDER = [1, 0, 2]
_TRAVEL_SIGNS = np.array([1.0, -1.0, 1.0])


@dataclass(frozen=True)
class CameraPath:
    """T poses, camera-to-world, in OpenCV axes (x right, y down, z forward).

    Every array may have the same leading batch dimensions.
    """

    times_s: np.ndarray  # (..., T)
    rotations_c2w: np.ndarray  # (..., T, 3, 3)
    positions_xyz: np.ndarray  # (..., T, 3)
    focals: np.ndarray  # (..., T), in long sides of the picture: 1 is a 53 degree lens

    def steps(self, depth: float | np.ndarray = 1.0) -> np.ndarray:
        """The motion from each pose to the next, (..., T - 1, 7), in the order of `AXES`.

        Turns are in radians, travel in multiples of the scene's `depth` (...,), zoom in log focal
        length. Travel is taken in the camera's frame halfway through the step, so that playing a
        path backwards negates its steps exactly.
        """
        before_w2c = self.rotations_c2w[..., :-1, :, :].mT
        rotvecs = Rotation.from_matrix(before_w2c @ self.rotations_c2w[..., 1:, :, :]).as_rotvec()
        halfway_w2c = Rotation.from_rotvec(-rotvecs / 2).as_matrix() @ before_w2c
        travel_xyz = (halfway_w2c @ np.diff(self.positions_xyz, axis=-2)[..., None])[..., 0]
        travel = travel_xyz * _TRAVEL_SIGNS / np.asarray(depth)[..., None, None]
        zoom = np.diff(np.log(self.focals))[..., None]
        return np.concatenate([rotvecs[..., _TURN_ORDER], travel, zoom], axis=-1)

    @classmethod
    def from_steps(cls, times_s: np.ndarray, steps: np.ndarray, focal: float | np.ndarray = 1.0) -> Self:
        """The inverse of `steps()`: a path that starts at the origin with the lens at `focal` (...,)."""
        half_turns = Rotation.from_rotvec(steps[..., _TURN_ORDER] / 2).as_matrix()
        travel_xyz = steps[..., 3:6] * _TRAVEL_SIGNS
        rotations = [np.broadcast_to(np.eye(3), (*steps.shape[:-2], 3, 3))]
        positions = [np.zeros((*steps.shape[:-2], 3))]
        for k in range(steps.shape[-2]):
            halfway = rotations[-1] @ half_turns[..., k, :, :]
            rotations.append(halfway @ half_turns[..., k, :, :])
            positions.append(positions[-1] + (halfway @ travel_xyz[..., k, :, None])[..., 0])
        zoom = np.insert(steps[..., 6], 0, 0.0, axis=-1).cumsum(axis=-1)
        focals = np.asarray(focal)[..., None] * np.exp(zoom)
        return cls(times_s, np.stack(rotations, axis=-3), np.stack(positions, axis=-2), focals)
