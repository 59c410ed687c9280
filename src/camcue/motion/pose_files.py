"""Pose files in one convention: camera-to-world, OpenCV axes, metres where known, times from zero."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from camcue.errors import CamcueError
from camcue.motion.pose_tables import Table, is_number, read_table
from camcue.motion.trajectory import CameraPath

METRIC_DEPTH_M = 4.0  # a scene's typical depth, unless the user says otherwise

_MULTICAM_FPS, _MULTICAM_SENSOR_MM = 15.0, 23.76
_KITTI_FPS = 10.0
_UNREAL_TO_OPENCV = np.array([[0.0, 1, 0], [0, 0, -1], [1, 0, 0]])
_NO_BRACKETS = str.maketrans("[],", "   ")


@dataclass(frozen=True)
class Poses:
    """One camera's path, and what its file knows about it."""

    path: CameraPath  # with focals of 1 where the lens is not known
    depth: float | None  # the scene's, in the path's units; None where the file gives no clue to its scale
    lens_known: bool


def read_poses(file: Path, fps: float | None = None, untimed_fps: float | None = None) -> dict[str, Poses]:
    """Each camera of a file in any known format, by name. A file's only camera is called "".

    `fps` replaces the file's times; `untimed_fps` serves only where it has none.
    """
    if fps is not None and not 0 < fps < math.inf:
        raise CamcueError(f"The frame rate must be a number above 0, not {fps}.")
    if not file.is_file():
        raise CamcueError(f"{file.name} {'is not a file' if file.exists() else 'does not exist'}.")
    with _reading(file, "a usable pose file"):
        if file.suffix.lower() == ".json":
            document = json.loads(file.read_bytes())
            if "frames" not in document:
                return _multicam(document, file, fps or _MULTICAM_FPS)
            return {"": _nerfstudio(document, fps or untimed_fps)}
        table = read_table(file)
        first = next(iter(table.rows.values()))
        if _is_colmap_image(first):
            return {"": _colmap(table, file.parent, fps or untimed_fps)}
        width = 8 if _tum_columns(table.header) else len(first)
        if width == 19:
            return {"": _realestate(table.numbers(), fps)}
        if width == 12:
            return {"": _kitti(table.numbers(), file.with_name("times.txt"), fps, untimed_fps)}
        return {"": _tum(table, fps)}


def read_tum(file: Path) -> CameraPath:
    """The path in a file that must be TUM's."""
    with _reading(file, "a TUM pose file"):
        return _tum(read_table(file), None).path


@contextmanager
def _reading(file: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise CamcueError(f"{file.name} is not {kind}: an entry lacks {error}.") from error
    except (ValueError, TypeError, IndexError, AttributeError) as error:  # JSON may have any shape
        raise CamcueError(f"{file.name} is not {kind}: {str(error).rstrip('.')}.") from error


def _tum(table: Table, fps: float | None) -> Poses:
    """`seconds tx ty tz qx qy qz qw`, unless a header gives another order."""
    values = table.numbers(_tum_columns(table.header))
    if values.shape[1] != 8:
        raise ValueError(
            f"its lines have {values.shape[1]} numbers, not TUM's 8, KITTI's 12 or RealEstate10K's 19"
        )
    values = values[np.argsort(values[:, 0], kind="stable")]
    times_s = _times_s(values[:, 0], fps)
    return _poses(times_s, _from_quaternions(values[:, 4:]), values[:, 1:4], METRIC_DEPTH_M)


def _tum_columns(header: Sequence[str]) -> list[int]:
    """Where a header puts TUM's eight columns, if it names them all."""
    patterns = ["t|ts|.*(time|stamp|sec).*", *(f"([tp].*)?{a}" for a in "xyz"), *(f"q.*{a}" for a in "xyzw")]
    found = [[k for k, name in enumerate(header) if re.fullmatch(pattern, name)] for pattern in patterns]
    return [columns[0] for columns in found] if all(found) else []


def _kitti(values: np.ndarray, times_file: Path, fps: float | None, untimed_fps: float | None) -> Poses:
    """A row-major 3 x 4 matrix on each line."""
    times_s = np.arange(len(values)) / (fps or untimed_fps or _KITTI_FPS)
    if times_file.is_file() and not fps:
        times_s = _times_s(read_table(times_file).numbers()[:, 0], None)
        if len(times_s) != len(values):
            raise ValueError(f"it has {len(values)} poses, but times.txt has {len(times_s)} times")
    matrices = values.reshape(-1, 3, 4)
    return _poses(times_s, matrices[..., :3], matrices[..., 3], METRIC_DEPTH_M)


def _realestate(values: np.ndarray, fps: float | None) -> Poses:
    """Microseconds, fx fy cx cy as shares of the picture, two zeros, then world-to-camera 3 x 4."""
    matrices = values[:, 7:].reshape(-1, 3, 4)
    rotations, positions = _inverted(matrices[..., :3], matrices[..., 3])
    return _poses(_times_s(values[:, 0] / 1e6, fps), rotations, positions, None, values[:, 1:3].min(axis=1))


def _is_colmap_image(cells: Sequence[str]) -> bool:
    """Unlike the line of points that follows it, which may be empty, it ends in a name."""
    return len(cells) >= 10 and cells[0].isdecimal() and cells[8].isdecimal() and not is_number(cells[-1])


def _colmap(table: Table, folder: Path, fps: float | None) -> Poses:
    """`id qw qx qy qz tx ty tz camera name`, world-to-camera. The model's other files give lens and depth."""
    images = {line: cells for line, cells in table.rows.items() if _is_colmap_image(cells)}
    order, times_s = _in_name_order([" ".join(cells[9:]) for cells in images.values()], fps)
    values = Table([], {line: cells[:9] for line, cells in images.items()}).numbers()[order]
    rotations, positions = _inverted(_from_quaternions(values[:, [2, 3, 4, 1]]), values[:, 5:8])
    focal = depth = None
    if (lenses := folder / "cameras.txt").is_file():
        sizes = np.array([cells[2:5] for cells in read_table(lenses).rows.values()], float)  # w, h, f
        focal = np.median(sizes[:, 2] / sizes[:, :2].max(axis=1))  # one view's estimate is no zoom
    if (cloud := folder / "points3D.txt").is_file():
        with cloud.open(encoding="utf-8-sig") as lines:
            points = np.array([line.split()[1:4] for line in lines if line[0].isdecimal()], float)
        depth = _median_depth(points.reshape(-1, 3), rotations, positions)
    return _poses(times_s, rotations, positions, depth, focal)


def _median_depth(points_xyz: np.ndarray, rotations: np.ndarray, positions: np.ndarray) -> float | None:
    """Of the points within 45 degrees of where a camera looks."""
    views = slice(None, None, len(positions) // 50 + 1)
    seen = (points_xyz[:: len(points_xyz) // 5000 + 1] - positions[views, None]) @ rotations[views]
    depths = seen[..., 2][seen[..., 2] > np.abs(seen[..., :2]).max(axis=-1)]
    return float(np.median(depths)) if len(depths) else None


def _nerfstudio(document: dict[str, Any], fps: float | None) -> Poses:
    """Camera-to-world in OpenGL axes. The lens may be given once or for each frame."""
    frames = [document | frame for frame in document["frames"]]
    order, times_s = _in_name_order([frame["file_path"] for frame in frames], fps)
    matrices = np.array([frames[k]["transform_matrix"][:3] for k in order], float)
    focals = [f["fl_x"] / max(f["w"], f["h"]) for f in frames if {"fl_x", "w", "h"} <= f.keys()]
    focal = np.median(focals) if focals else None
    return _poses(times_s, matrices[..., :3] * [1, -1, -1], matrices[..., 3], None, focal)


def _multicam(document: dict[str, dict[str, str]], file: Path, fps: float) -> dict[str, Poses]:
    """Forward, right, up and position in Unreal's left-handed centimetres. A folder's name gives the lens."""
    if not document or not all(re.fullmatch(r"frame\d+", key) for key in document):
        raise ValueError('it has neither nerfstudio\'s "frames" nor MultiCamVideo\'s "frame0", "frame1", ...')
    numbers, frames = zip(*sorted((int(key[5:]), frame) for key, frame in document.items()), strict=True)
    cameras = sorted(frames[0])
    lines = "\n".join(frame[camera] for camera in cameras for frame in frames).translate(_NO_BRACKETS)
    groups = np.loadtxt(lines.splitlines()).reshape(len(cameras), len(frames), 4, -1)[..., :3]
    forward, right, up, position_cm = np.moveaxis(groups @ _UNREAL_TO_OPENCV.T, 2, 0)
    rotations = np.stack([right, -up, forward], axis=-1)
    lenses_mm = re.findall(r"f(\d+)_aperture", str(file.absolute()))
    focal = int(lenses_mm[-1]) / _MULTICAM_SENSOR_MM if lenses_mm else None
    times_s = (np.array(numbers) - numbers[0]) / fps
    return {
        camera: _poses(times_s, rotations[k], position_cm[k] / 100, METRIC_DEPTH_M, focal)
        for k, camera in enumerate(cameras)
    }


def _in_name_order(names: Sequence[str], fps: float | None) -> tuple[list[int], np.ndarray]:
    """The order of images, with 9 before 10, and their times, with a gap where a number is missing."""
    if not fps:
        raise ValueError("it has no times, so give its poses a second with --fps")
    keys = [[int(p) if p.isdecimal() else p for p in re.split(r"(\d+)", Path(n).stem)] for n in names]
    order = sorted(range(len(names)), key=lambda k: (Path(names[k]).parent, keys[k]))
    gaps = np.diff([float(keys[k][-2]) if len(keys[k]) > 1 else 0 for k in order])
    if not len(gaps) or gaps.min() <= 0 or np.any(gaps % gaps.min()):  # the names do not count frames
        return order, np.arange(len(names)) / fps
    return order, np.insert(np.cumsum(gaps / gaps.min()), 0, 0) / fps


def _times_s(stamps_s: np.ndarray, fps: float | None) -> np.ndarray:
    if fps:
        return np.arange(len(stamps_s)) / fps
    steps_s = np.diff(stamps_s)
    if len(steps_s) and (steps_s.min() < 0 or np.median(steps_s) == 0):
        raise ValueError("its times do not rise, so give its poses a second with --fps")
    if len(steps_s) and steps_s.mean() > 1 and np.median(steps_s) >= 1:
        raise ValueError("its times do not seem to be in seconds, so give its poses a second with --fps")
    return stamps_s - stamps_s[0]


def _from_quaternions(xyzw: np.ndarray) -> np.ndarray:
    if len(wrong := np.flatnonzero(np.abs(np.linalg.norm(xyzw, axis=1) - 1) > 0.05)):
        raise ValueError(f"the quaternion of pose {wrong[0] + 1} is not of length 1")
    return Rotation.from_quat(xyzw).as_matrix()


def _inverted(rotations_w2c: np.ndarray, shifts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return rotations_w2c.mT, -(rotations_w2c.mT @ shifts[..., None])[..., 0]


def _poses(
    times_s: np.ndarray, rotations: np.ndarray, positions: np.ndarray, depth: float | None, focal: Any = None
) -> Poses:
    if len(times_s) < 2:
        raise ValueError("a move takes at least two poses")
    if times_s[-1] > 60 * len(times_s):
        raise ValueError("its poses lie minutes apart")
    skew = rotations.mT @ rotations - np.eye(3)
    sound = (np.abs(skew).max(axis=(1, 2)) < 0.05) & np.isfinite(positions).all(axis=1)
    if not (sound.all() and (sound := np.linalg.det(rotations) > 0).all()):
        raise ValueError(f"pose {sound.argmin() + 1} is not a rotation and a position")
    focals = np.full(len(times_s), 1.0 if focal is None else focal)
    if not (focals > 0).all():
        raise ValueError("its focal length is not above 0")
    # Mending the file's rounding here spares SciPy a slow SVD of every step.
    return Poses(
        CameraPath(times_s, rotations - rotations @ skew / 2, positions, focals), depth, focal is not None
    )
