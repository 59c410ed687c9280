"""Copies of whole segments in which the pictures, the poses and so the labels change together."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from camcue.dataset.sample import FRAMES, Sample
from camcue.motion.seconds import joined, label_sets, take
from camcue.motion.trajectory import CameraPath

AUGMENTATIONS = ("mirror", "reverse", "roll", "zoom")

_ADDED_RATES = (0.05, 0.35)  # radians or log focal length, a second: plain to see, and no great crop
_MIRROR = np.diag([-1.0, 1.0, 1.0])


def augmented(samples: Sequence[Sample], kinds: Collection[str], seed: int) -> Iterator[Sample]:
    """Each sample mirrored, reversed, and with a roll and a zoom added each way, as far as `kinds` asks."""
    if not samples or not kinds:
        return
    paths = joined((sample.path for sample in samples), np.stack)
    depths = np.array([sample.depth for sample in samples])
    for name, changed, warps in _variants(paths, depths, kinds, np.random.default_rng(seed)):
        order = slice(None, None, -1 if name == "reverse" else 1)
        for k, (sample, labels) in enumerate(zip(samples, label_sets(changed, depths), strict=True)):
            if name in labels or name in AUGMENTATIONS:  # a move that was added must show
                yield replace(
                    sample,
                    labels=labels,
                    path=take(changed, k),
                    source_frames=sample.source_frames[order],
                    source_times_s=sample.source_times_s[order],
                    augmentation=name,
                    warps=warps[k].copy(),
                )


def warped(picture: np.ndarray, warp: np.ndarray, size_px: int) -> np.ndarray:
    """The central square of `picture` after one of `Sample.warps`, at that size."""
    side_px = min(picture.shape[:2])
    shift = (side_px - 1) / 2 - warp @ (np.array(picture.shape[1::-1]) - 1) / 2
    square = cv2.warpAffine(
        picture, np.column_stack([warp, shift]), (side_px, side_px), borderMode=cv2.BORDER_REPLICATE
    )
    return cv2.resize(square, (size_px, size_px), interpolation=cv2.INTER_AREA)


def _variants(
    paths: CameraPath, depths: np.ndarray, kinds: Collection[str], rng: np.random.Generator
) -> Iterator[tuple[str, CameraPath, np.ndarray]]:
    """Each variant's name, its B paths, and their warps (B, FRAMES, 2, 2)."""
    same = np.broadcast_to(np.eye(2), (len(depths), FRAMES, 2, 2))
    if "mirror" in kinds:
        rotations, positions = _MIRROR @ paths.rotations_c2w @ _MIRROR, paths.positions_xyz @ _MIRROR
        yield "mirror", replace(paths, rotations_c2w=rotations, positions_xyz=positions), same * [-1, 1]
    if "reverse" in kinds:
        backwards = CameraPath(*(values[:, ::-1] for values in vars(paths).values()))
        yield "reverse", replace(backwards, times_s=paths.times_s[:, -1:] - backwards.times_s), same

    # About as fast as the segment's own move, so that neither drowns the other.
    speeds = np.abs(paths.steps(depths).sum(axis=1)).max(axis=1, keepdims=True)
    for name in ("roll_cw", "roll_ccw", "zoom_in", "zoom_out"):
        rates = (speeds * rng.uniform(0.6, 1.4, speeds.shape)).clip(*_ADDED_RATES)
        amounts = paths.times_s * (rates if name in ("roll_cw", "zoom_in") else -rates)  # (B, FRAMES)
        if name.startswith("roll") and "roll" in kinds:
            angles_rad = amounts - amounts[:, -1:] / 2
            turns = Rotation.from_rotvec(angles_rad[..., None] * [0, 0, 1]).as_matrix()
            crops = np.abs(turns[:, :1, 0, :2]).sum(axis=-1)  # (B, 1): the least that leaves no corner bare
            rolled = replace(paths, rotations_c2w=paths.rotations_c2w @ turns, focals=paths.focals * crops)
            yield name, rolled, crops[..., None, None] * turns[..., :2, :2].mT
        if name.startswith("zoom") and "zoom" in kinds:
            crops = np.exp(amounts - amounts.min(axis=1, keepdims=True))
            yield name, replace(paths, focals=paths.focals * crops), crops[..., None, None] * same
