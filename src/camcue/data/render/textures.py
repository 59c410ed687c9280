"""Tiles for solids. Most are grey, for a material to colour, and are painted once in a process."""

from functools import cache

import cv2
import numpy as np

from camcue.data.render.model import Colour

TILE_PX = 256
_V, _U = np.indices((TILE_PX, TILE_PX), np.float32) / TILE_PX


def noise(
    rng: np.random.Generator,
    size: int = TILE_PX,
    roughness: float = 0.5,
    cells: float = 4,
    stretch: float = 1,
) -> np.ndarray:
    """Fractal noise that tiles, with unit deviation. Its largest blobs number about `cells` across.

    Low `roughness` keeps more fine detail, and `stretch` draws the blobs out sideways.
    """
    fy, fx = np.fft.fftfreq(size, 1 / size)[:, None], np.fft.rfftfreq(size, 1 / size) * stretch
    amplitude = (fx**2 + fy**2 + cells**2) ** (-(1 + roughness) / 2)
    amplitude[0, 0] = 0
    field = np.fft.irfft2(
        amplitude * np.exp(2j * np.pi * rng.random(amplitude.shape, np.float32)).astype(np.complex64)
    )
    return (field / field.std()).astype(np.float32)


def mix(a: Colour, b: Colour, share: np.ndarray) -> np.ndarray:
    """From colour or image `a` to `b`, by a `share` (H, W)."""
    a, b = np.asarray(a, np.float32), np.asarray(b, np.float32)
    return a + (b - a) * share[..., None]


def to_bytes(image: np.ndarray, alpha: np.ndarray | float = 0.0) -> np.ndarray:
    """Grey (H, W) or RGB (H, W, 3) from 0 to 1, as RGBA bytes."""
    rgba = np.empty((*image.shape[:2], 4), np.float32)
    rgba[..., :3], rgba[..., 3] = np.atleast_3d(image), alpha
    return cv2.convertScaleAbs(rgba.clip(0), alpha=255)


@cache
def rough(contrast: float, roughness: float = 0.1, stretch: float = 1) -> np.ndarray:
    """Plaster, asphalt, sand or cloth; stretched, strata or ripples."""
    return to_bytes(1 - contrast * (2 + noise(np.random.default_rng(0), TILE_PX, roughness, 6, stretch)))


def plain() -> np.ndarray:
    return rough(0.025)


@cache
def courses(across: int, down: int, joint: float = 0.55, grain: float = 1) -> np.ndarray:
    """Staggered bricks, slabs, shingles or planks, each its own shade; `joint` is the shade between."""
    rng = np.random.default_rng(across * down)
    row, v = np.divmod(_V * down, 1)
    row = row.astype(int)
    column, u = np.divmod((_U * across + row / 2 + 0.3 * rng.random(down)[row]) % across, 1)
    blocks = rng.normal(0.86, 0.06, (down, across, 1)) + rng.normal(0, 0.012, (down, across, 3))
    surface = (
        blocks[row, column.astype(int) % across] + 0.04 * noise(rng, roughness=0, stretch=grain)[..., None]
    )
    from_joint_px = TILE_PX * np.minimum(np.minimum(u, 1 - u) / across, np.minimum(v, 1 - v) / down)
    return to_bytes(mix((joint,) * 3, surface, (from_joint_px / 1.5).clip(0, 1)))
