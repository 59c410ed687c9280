"""Segments in, camera tokens and camera paths out."""

import logging
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor

from camcue.cues.vggt.model import VGGT
from camcue.cues.vggt.pictures import fitted_size, prepare
from camcue.cues.vggt.speed import compile_when_it_pays
from camcue.errors import ModelError
from camcue.motion.trajectory import CameraPath
from camcue.video.segments import Window

logger = logging.getLogger(__name__)

GPU_BATCH_SIZE = 16
_FOV_RANGE_RAD = np.radians([1.0, 179.0])  # the head can say 0, or more than 180 degrees
_one_at_a_time = threading.Lock()  # one batch fills the device; a second would only double the memory


@dataclass(frozen=True)
class Cameras:
    """What VGGT saw in B segments of T frames."""

    tokens: Tensor  # (B, T, 2048) float32, on the CPU
    path: CameraPath  # (B, T); each segment has its own scale, and starts only near the identity


def estimate_cameras(model: VGGT, windows: Sequence[Window], batch_size: int | None = None) -> Cameras:
    """Runs one or more RGB windows with equally many frames, of any sizes. Safe from several threads.

    `batch_size` defaults to 16 on a GPU, and to 1 on a CPU, where batches gain nothing. It is halved
    whenever the GPU runs out of memory.
    """
    batch_size = batch_size or (1 if model.device.type == "cpu" else GPU_BATCH_SIZE)
    sizes_px = [fitted_size(h, w, max(h, w)) for _, h, w, _ in (window.frames.shape for window in windows)]
    waiting = defaultdict(list)
    for index, size_px in enumerate(sizes_px):
        waiting[size_px].append(index)

    results: dict[int, tuple[Tensor, Tensor]] = {}
    for size_px, indices in waiting.items():
        while batch := indices[:batch_size]:
            try:
                outputs = _run(model, [windows[index] for index in batch], size_px)
            except torch.OutOfMemoryError as error:
                if len(batch) == 1:
                    raise ModelError("The GPU has too little free memory for VGGT on one segment.") from error
                batch_size = len(batch) // 2
                logger.info("Out of GPU memory; trying %d segments at a time.", batch_size)
            else:
                results.update(zip(batch, zip(*outputs, strict=True), strict=True))
                del indices[: len(batch)]

    tokens, poses = map(torch.stack, zip(*(results[index] for index in range(len(windows))), strict=True))
    times_s = np.stack([window.times_s for window in windows])
    portrait = np.array([height_px > width_px for height_px, width_px in sizes_px])
    return Cameras(tokens, decode_poses(poses.double().numpy(), times_s, portrait))


def decode_poses(poses: np.ndarray, times_s: np.ndarray, portrait: np.ndarray) -> CameraPath:
    """The camera head's (B, T, 9) as paths, given (B, T) times and which of the B pictures are portrait."""
    translations_w2c, quaternions_xyzw, fovs_rad = np.split(poses, [3, 7], axis=-1)
    if not (np.isfinite(poses).all() and quaternions_xyzw.any(axis=-1).all()):
        raise ModelError("VGGT gave poses that are not numbers; its weights are damaged or overflow float16.")
    rotations_c2w = Rotation.from_quat(quaternions_xyzw).as_matrix().mT
    positions_xyz = -(rotations_c2w @ translations_w2c[..., None])[..., 0]
    # The long side alone: the short one is stretched to whole patches, or padded.
    fov_rad = np.where(portrait[:, None], fovs_rad[..., 0], fovs_rad[..., 1]).clip(*_FOV_RANGE_RAD)
    return CameraPath(times_s, rotations_c2w, positions_xyz, 0.5 / np.tan(fov_rad / 2))


def _run(model: VGGT, windows: Sequence[Window], size_px: tuple[int, int]) -> tuple[Tensor, Tensor]:
    with _one_at_a_time, torch.inference_mode():
        compile_when_it_pays(model, len(windows))
        images = torch.stack([prepare(window.frames, size_px, model.device) for window in windows])
        tokens, poses = model(images)
        return tokens.cpu(), poses.cpu()
