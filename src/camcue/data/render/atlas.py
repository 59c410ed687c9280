"""Mip-maps, and the filtered look-up that keeps distant and slanted textures from shimmering."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

MAX_LOOKUPS = 16_000  # at a time: stays in cache, and under cv2.remap's limit of 32,767
_LEVELS = 8
# Four taps along a pixel's footprint. Each rounds the level differently, which blends two levels.
_TAP_OFFSETS = np.array([[-3], [-1], [1], [3]], np.float32) / 8
_TAP_ROUNDING = np.array([[3], [7], [1], [5]], np.float32) / 8


def build_atlas(tiles: Sequence[np.ndarray]) -> np.ndarray:
    """Square RGBA tiles, one to a row: ever smaller levels side by side, each with a wrapped border."""
    size = len(tiles[0])
    atlas = np.zeros((len(tiles), size + 2, 2 * size + 2 * _LEVELS, 4), np.uint8)
    for row, tile in zip(atlas, tiles, strict=True):
        left = 0
        for _ in range(_LEVELS):
            side = len(tile) + 2
            row[:side, left : left + side] = cv2.copyMakeBorder(tile, 1, 1, 1, 1, cv2.BORDER_WRAP)
            tile, left = cv2.resize(tile, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), left + side
    return atlas


def look_up(
    atlas: np.ndarray, tile: np.ndarray | int, uv: np.ndarray, per_x: np.ndarray, per_y: np.ndarray
) -> np.ndarray:
    """RGBA from 0 to 1, (4, n), at `uv` (2, n), which changes by `per_x` and `per_y` from pixel to pixel."""
    size = atlas.shape[1] - 2
    x_length, y_length = (d[0] * d[0] + d[1] * d[1] for d in (per_x, per_y))
    long_axis = np.where(x_length > y_length, per_x, per_y)
    length = np.sqrt(np.maximum(x_length, y_length)) + 1e-9
    breadth = np.abs(per_x[0] * per_y[1] - per_x[1] * per_y[0]) / length
    level = np.log2(np.maximum(breadth, length / len(_TAP_OFFSETS)) * size).clip(0, _LEVELS - 1)

    levels = np.floor(level + _TAP_ROUNDING)
    sides = size * np.exp2(-levels)
    taps = long_axis[:, None] * _TAP_OFFSETS
    taps += uv[:, None]
    taps -= np.floor(taps)
    taps *= sides
    taps[0] += 2 * (levels - sides) + (2 * size + 0.5)
    taps[1] += tile * (size + 2) + 0.5
    texels = cv2.remap(atlas.reshape(-1, *atlas.shape[2:]), taps[0], taps[1], cv2.INTER_LINEAR)
    mean = cv2.addWeighted(texels[:2], 0.5, texels[2:], 0.5, 0)
    mean = cv2.addWeighted(mean[:1], 0.5, mean[1:], 0.5, 0)
    return np.concatenate(cv2.split(mean)) * np.float32(1 / 255)


def card_levels(picture: np.ndarray) -> list[np.ndarray]:
    """A card's picture at sizes half an octave apart, so that a change of level does not show."""
    levels = [picture]
    while min(levels[-1].shape[:2]) > 4:
        source, scale = (picture, 0.5**0.5) if len(levels) == 1 else (levels[-2], 0.5)
        size_wh = [math.ceil(side * scale) for side in source.shape[1::-1]]
        levels.append(cv2.resize(source, size_wh, interpolation=cv2.INTER_AREA))
    return levels
