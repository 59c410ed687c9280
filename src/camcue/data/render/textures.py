"""Tiles for solids. Most are grey, for a material to colour, and are painted once in a process."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, TypeVar

import cv2
import numpy as np

from camcue.data.render.model import Colour, Vector

TILE_PX = 384
_V, _U = np.indices((TILE_PX, TILE_PX), np.float32) / TILE_PX
_T = TypeVar("_T")

PAINTS = (
    (0.78, 0.16, 0.13),
    (0.95, 0.72, 0.14),
    (0.14, 0.32, 0.62),
    (0.12, 0.46, 0.44),
    (0.88, 0.42, 0.16),
    (0.9, 0.88, 0.82),
    (0.45, 0.62, 0.78),
    (0.48, 0.16, 0.24),
)


def pick(rng: np.random.Generator, options: Sequence[_T]) -> _T:
    """Like `rng.choice`, but leaves tuples as they are."""
    return options[int(rng.integers(len(options)))]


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
    phases = np.exp(2j * np.pi * rng.random(amplitude.shape, np.float32)).astype(np.complex64)
    field = np.fft.irfft2(amplitude * phases)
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
    mottle = 0.04 * noise(rng, roughness=0, stretch=grain)[..., None]
    surface = blocks[row, column.astype(int) % across] + mottle
    from_joint_px = TILE_PX * np.minimum(np.minimum(u, 1 - u) / across, np.minimum(v, 1 - v) / down)
    return to_bytes(mix((joint,) * 3, surface, (from_joint_px / 1.5).clip(0, 1)))


@cache
def logs() -> np.ndarray:
    roundness = np.abs(np.sin(8 * np.pi * _V)) ** 0.6
    grain = 1 + 0.08 * noise(np.random.default_rng(0), roughness=0, stretch=12)
    return to_bytes((0.25 + 0.65 * roundness) * grain)


@cache
def stripes(colour: tuple[float, ...], count: int) -> np.ndarray:
    return to_bytes(mix(colour, (0.96, 0.94, 0.88), (0.5 + 8 * np.sin(2 * np.pi * count * _U)).clip(0, 1)))


@cache
def rug(field: tuple[float, ...], figure: tuple[float, ...]) -> np.ndarray:
    u, v = np.abs(_U - 0.5), np.abs(_V - 0.5)
    diamonds = np.sin(26 * (np.abs(u * 5 % 1 - 0.5) + np.abs(v * 5 % 1 - 0.5)) / 2)
    pattern = np.where(np.maximum(u, v) > 0.4, np.sin(150 * np.maximum(u, v)), diamonds)
    return to_bytes(mix(field, figure, (3 * pattern - 1).clip(0, 1)) * rough(0.04)[..., :3] / 255)


def _fill(image: np.ndarray, box: Vector, colour: Colour, lit: float = 0.0) -> None:
    """Paint (left, top, right, bottom), in shares of the image."""
    left, top, right, bottom = np.rint(np.multiply(box, image.shape[1::-1] * 2)).astype(int)
    image[top:bottom, left:right] = np.clip([*colour, lit], 0, 1) * 255


def _glaze(image: np.ndarray, box: Vector, lit: bool, frame: Colour, rng: np.random.Generator) -> None:
    """A window with a frame, bars and a half-drawn blind."""
    left, top, right, bottom = box
    _fill(image, np.add(box, (-0.035, -0.035, 0.035, 0.035)), frame)
    tint = (1.0, rng.uniform(0.74, 0.88), 0.48) if lit else (0.2, 0.29, 0.38)
    glass = np.multiply(tint, rng.uniform(0.8, 1.1))
    for k in range(6):
        _fill(image, (left, top + (bottom - top) * k / 6, right, bottom), glass * (1.2 - 0.07 * k), lit)
    blind = glass * 0.75 if lit else (0.66, 0.65, 0.6)
    _fill(image, (left, top, right, top + (bottom - top) * rng.uniform(0, 0.7) ** 2), blind, lit)
    middle, bar = (left + right) / 2, top + (bottom - top) / 3
    _fill(image, (middle - 0.012, top, middle + 0.012, bottom), frame)
    _fill(image, (left, bar - 0.01, right, bar + 0.01), frame)


@cache
def window(lit: bool) -> np.ndarray:
    image = plain().copy()
    _glaze(image, (0.08, 0.08, 0.92, 0.92), lit, (0.9, 0.88, 0.82), np.random.default_rng(1))
    return image


@cache
def facade(
    wall: tuple[float, ...], style: Literal["brick", "plaster", "glass"], lamps_on: bool
) -> np.ndarray:
    """Four bays by four floors."""
    rng = np.random.default_rng(len(style))
    image = cv2.multiply(courses(24, 48, 0.8) if style == "brick" else plain(), (*wall, 0))
    shutter = np.roll(wall, 1) * 0.45
    for floor in np.split(image, 4):
        for bay in np.split(floor, 4, axis=1):
            lit = lamps_on and rng.random() < 0.55
            if style == "glass":
                _glaze(bay, (0.08, 0.15, 0.92, 0.8), lit, (0.25, 0.27, 0.3), rng)
                continue
            if style == "plaster":
                _fill(bay, (0.13, 0.2, 0.87, 0.78), shutter)
            _fill(bay, (0.24, 0.82, 0.76, 0.89), np.multiply(wall, 0.55))
            _fill(bay, (0.23, 0.78, 0.77, 0.84), (0.88, 0.86, 0.8))
            _glaze(bay, (0.32, 0.2, 0.68, 0.76), lit, (0.92, 0.9, 0.85), rng)
    return image


@cache
def shopfront(name: str, paint: tuple[float, ...]) -> np.ndarray:
    rng = np.random.default_rng(len(name))
    image = cv2.multiply(plain(), (*paint, 0))
    for box in (0.07, 0.33, 0.62, 0.84), (0.73, 0.33, 0.93, 0.96):
        _glaze(image, box, True, np.multiply(paint, 0.5), rng)
    for shelf in 0.68, 0.82:
        _stock(image, (0.09, shelf - 0.12, 0.6, shelf), 0.03, rng, lit=0.7)
    (width, _), _ = cv2.getTextSize(name, cv2.FONT_HERSHEY_TRIPLEX, 1.9, 3)
    origin = (TILE_PX - width) // 2, TILE_PX // 6
    cv2.putText(image, name, origin, cv2.FONT_HERSHEY_TRIPLEX, 1.9, (255, 240, 200, 255), 3, cv2.LINE_AA)
    return image


def _stock(image: np.ndarray, box: Vector, width: float, rng: np.random.Generator, lit: float = 0.0) -> None:
    """A shelf's worth of books or goods."""
    left, top, right, bottom = box
    for x in np.arange(left, right - width, width):
        if rng.random() < 0.88:
            colour, y = pick(rng, PAINTS), top + (bottom - top) * rng.uniform(0.1, 0.45)
            _fill(image, (x, y, x + 0.9 * width, bottom), np.multiply(colour, rng.uniform(0.6, 1.1)), lit)
            _fill(image, (x, y + 0.02, x + 0.9 * width, y + 0.028), (0.85, 0.8, 0.6), lit)


@cache
def books(variant: int) -> np.ndarray:
    rng = np.random.default_rng(variant)
    image = cv2.multiply(plain(), (0.5, 0.33, 0.2, 0))
    for shelf in np.split(image, 6):
        _fill(shelf, (0.04, 0.1, 0.96, 0.98), (0.15, 0.1, 0.07))
        _stock(shelf, (0.05, 0.15, 0.95, 0.98), rng.uniform(0.035, 0.055), rng)
    return image


@cache
def landscape(variant: int) -> np.ndarray:
    """Hills under a low sun: a painting, or the view from a window."""
    rng = np.random.default_rng(variant)
    sky, land = [((0.4, 0.62, 0.9), (0.16, 0.36, 0.18)), ((0.9, 0.45, 0.3), (0.2, 0.13, 0.3))][variant % 2]
    image = mix(sky, (1, 0.93, 0.78), (1.8 * _V).clip(0, 1))
    image[np.hypot(_U - rng.uniform(0.2, 0.8), _V - 0.3) < 0.07] = 1, 0.97, 0.85
    for k, ridge in enumerate(noise(rng, roughness=0.9, cells=2)[::96], 1):
        hazy = np.multiply(land, k / 4) + np.multiply(sky, 0.9 - 0.22 * k)
        image[0.34 + 0.13 * k + 0.04 * ridge < _V] = hazy
    return to_bytes(image)
