"""Pose files as camera paths."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from camcue.errors import CamcueError
from camcue.motion.trajectory import CameraPath


def read_tum(file: Path) -> CameraPath:
    """Lines of `seconds tx ty tz qx qy qz qw`, camera-to-world. Times count from the first pose."""
    try:
        table = np.loadtxt(file, ndmin=2, encoding="utf-8-sig")
        if table.shape[1] != 8 or not np.isfinite(table).all():
            raise ValueError("each line must hold 8 finite numbers")
        rotations_c2w = Rotation.from_quat(table[:, 4:]).as_matrix()
    except ValueError as error:
        raise CamcueError(f"{file.name} is not a TUM pose file: {error}") from error
    return CameraPath(table[:, 0] - table[0, 0], rotations_c2w, table[:, 1:4], np.ones(len(table)))
