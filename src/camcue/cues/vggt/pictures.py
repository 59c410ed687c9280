"""Frames as the network wants them."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from camcue.cues.vggt.model import PATCH_PX


def fitted_size(height_px: int, width_px: int, long_side_px: int) -> tuple[int, int]:
    """Height and width in whole patches, of about the same aspect and with about that long side."""
    patches_per_px = max(1, round(long_side_px / PATCH_PX)) / max(height_px, width_px)
    rows, columns = (max(1, round(side_px * patches_per_px)) for side_px in (height_px, width_px))
    return rows * PATCH_PX, columns * PATCH_PX


def prepare(frames: np.ndarray, size_px: tuple[int, int], device: torch.device) -> Tensor:
    """(T, H, W, 3) uint8 to (T, 3, height, width) in [0, 1]. Portrait frames get white sides up to a square.

    The authors' preprocessing never gives a picture taller than it is wide, so neither does this.
    """
    height_px, width_px = size_px
    images = torch.tensor(np.ascontiguousarray(frames), device=device).permute(0, 3, 1, 2).float()
    # Pillow's bicubic filter, but on the device: across, then down, with 8 bits after each pass.
    for size in ((images.shape[2], width_px), size_px):
        if images.shape[2:] != size:
            images = F.interpolate(images, size, mode="bicubic", antialias=True).round_().clamp_(0, 255)
    margin_px = max(0, height_px - width_px) // 2
    return F.pad(images / 255, (margin_px, margin_px), value=1.0)
