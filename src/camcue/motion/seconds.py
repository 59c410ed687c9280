"""A long camera path, second by second."""

import logging
import math
from collections.abc import Callable, Iterable
from itertools import compress
from pathlib import Path

import numpy as np

from camcue.errors import CamcueError
from camcue.motion.pace import shake
from camcue.motion.pose_files import Poses, read_poses
from camcue.motion.rules import label_masks
from camcue.motion.timeline import Segment, Timeline, labelled_rates
from camcue.motion.trajectory import CameraPath
from camcue.motion.vocabulary import AXES, PRIMITIVES

TYPICAL_TRAVEL = 0.2  # scene depths a second: sets the scale of poses that have none

_POSES_A_SEGMENT = 9


def label_file(
    file: Path, camera: str | None = None, fps: float | None = None, depth: float | None = None
) -> list[Timeline]:
    """The timeline of `camera`, or of each camera in the file."""
    cameras = read_poses(file, fps)
    if camera and camera not in cameras:
        choice = "only one" if "" in cameras else ", ".join(cameras)
        raise CamcueError(f"{file.name} has no camera called {camera}; it has {choice}.")
    timelines = []
    for name in [camera] if camera else cameras:
        poses = cameras[name]
        if depth is None and poses.depth is None:
            logging.getLogger(__name__).warning(
                "%s has no scale, so the scene's depth is a guess; give it with --depth.", file.name
            )
        segments = _segments(poses.path, scene_depth(poses, depth))
        timelines.append(Timeline(f"{file}#{name}" if name else str(file), "poses", segments))
    return timelines


def scene_depth(poses: Poses, given: float | None) -> float:
    """The given depth, or else the file's, or else one at which the camera travels at a typical speed."""
    if given is not None and not 0 < given < math.inf:
        raise CamcueError(f"The depth must be a number above 0, not {given}.")
    if known := given or poses.depth:
        return known
    seconds = take(poses.path, nearest_poses(poses.path, second_edges_s(poses.path), _POSES_A_SEGMENT))
    moves = np.diff(seconds.positions_xyz, axis=1)
    net, walked = np.linalg.norm(moves.sum(axis=1), axis=1), np.linalg.norm(moves, axis=2).sum(axis=1)
    rounding = 1e-5 * np.abs(poses.path.positions_xyz).max()
    travels = (net > walked / 2) & (net > rounding)  # jitter about one spot walks far and gets nowhere
    if not travels.any():
        return math.inf
    speeds = net[travels] / np.ptp(seconds.times_s[travels], axis=1).clip(1e-3)
    return float(np.quantile(speeds, 0.75)) / TYPICAL_TRAVEL


def second_edges_s(path: CameraPath) -> np.ndarray:
    """(N + 1,) bounds of segments, as a video's: a second each, and a tail under half a second joins on."""
    end_s = path.times_s[-1] + np.median(np.diff(path.times_s))
    return np.append(np.arange(max(1, math.floor(end_s + 0.5 + 1e-6))), end_s)


def nearest_poses(path: CameraPath, edges_s: np.ndarray, count: int) -> np.ndarray:
    """(N, count) indices of the poses nearest to even times, from each segment's start to its end."""
    wanted_s = edges_s[:-1, None] + np.diff(edges_s)[:, None] * np.arange(count) / (count - 1)
    return np.searchsorted((path.times_s[1:] + path.times_s[:-1]) / 2, wanted_s - 1e-6)


def covered(times_s: np.ndarray, edges_s: np.ndarray) -> np.ndarray:
    """(N,) whether poses at `times_s` (N, T) speak for their segments, and not for a gap in the file."""
    spans_s = times_s[:, -1] - times_s[:, 0]
    return (spans_s > np.diff(edges_s) / 4) & (spans_s < np.diff(edges_s) + 1)


def take(path: CameraPath, index: np.ndarray | int) -> CameraPath:
    """A copy of what `index` picks along the first axis: some poses of a path, or one path of a batch."""
    return CameraPath(*(values[index].copy() for values in vars(path).values()))


def joined(paths: Iterable[CameraPath], join: Callable[..., np.ndarray]) -> CameraPath:
    """One batch, by `np.stack` from single paths or by `np.concatenate` from batches."""
    return CameraPath(*map(join, zip(*(vars(path).values() for path in paths), strict=True)))


def label_sets(paths: CameraPath, depth: float | np.ndarray) -> list[tuple[str, ...]]:
    """The labels of each of a batch of segments, or of just one."""
    return [tuple(compress(PRIMITIVES, mask)) for mask in np.atleast_2d(label_masks(paths, depth)).tolist()]


def _segments(path: CameraPath, depth: float) -> tuple[Segment, ...]:
    edges_s = second_edges_s(path)
    indices = nearest_poses(path, edges_s, _POSES_A_SEGMENT)
    known = covered(path.times_s[indices], edges_s)
    seconds = take(path, indices[known])
    steps = seconds.steps(depth)
    speeds = steps.sum(axis=1) / np.ptp(seconds.times_s, axis=1, keepdims=True)
    shakes = shake(steps, seconds.times_s, seconds.focals.mean(axis=1))
    measured = zip(label_sets(seconds, depth), speeds.tolist(), shakes.tolist(), strict=True)
    segments = []
    for k, is_known in enumerate(known):
        labels, rates, tremor = next(measured) if is_known else ((), [0.0] * len(AXES), None)
        scores = {name: float(name in labels) for name in PRIMITIVES}
        by_axis = labelled_rates(labels, rates)
        segments.append(Segment(0, float(edges_s[k]), float(edges_s[k + 1]), labels, scores, by_axis, tremor))
    return tuple(segments)
