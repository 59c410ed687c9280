"""Pictures for cards: plants, light and smoke. All are RGBA, premultiplied, and painted once."""

from functools import cache

import cv2
import numpy as np

from camcue.data.render.model import Colour
from camcue.data.render.textures import noise, to_bytes

_BARK = np.array([0.3, 0.22, 0.16])


def _strokes(image: np.ndarray, lines: np.ndarray, colour: Colour, width_px: float) -> None:
    """Lines (N, points, 2), whose x runs from the image's middle and y up from its foot, in heights."""
    height, width = image.shape[:2]
    points = 8 * (lines * (height, -height) + (width / 2, height))
    rgba = [*np.clip(colour, 0, 1) * 255, 255]
    cv2.polylines(image, list(points.astype(np.int32, "C")), False, rgba, max(round(width_px), 1), shift=3)


def _leaves(
    image: np.ndarray, rng: np.random.Generator, centre: np.ndarray, radius: float, colour: Colour
) -> None:
    """A clump of leaves, dark below and lit from above."""
    for lift, shade in (-0.15, 0.55), (0.1, 0.8), (0.3, 1.05), (0.5, 1.3):
        spread = rng.normal(0, 0.42 - 0.3 * abs(lift), (45, 2)).clip(-0.8, 0.8) * (1.2, 0.8)
        middles = centre + radius * np.add((0, lift), spread)
        blades = rng.normal(0, 0.004, middles.shape)
        tint = np.multiply(colour, (shade**1.25, shade, shade**0.7))
        _strokes(image, np.stack([middles - blades, middles + blades], 1), tint, 4)


def _finish(image: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(image, (3, 3), 0.7)


@cache
def tree(leaf: tuple[float, ...], variant: int) -> np.ndarray:
    rng = np.random.default_rng(variant)
    image = np.zeros((640, 544, 4), np.uint8)
    clumps = rng.normal(size=(70, 3))
    clumps *= rng.uniform(0.55, 1, (70, 1)) / np.linalg.norm(clumps, axis=1, keepdims=True)
    clumps = clumps[np.argsort(clumps[:, 2])]
    centres = clumps[:, :2] * (0.33, 0.29) + (0, 0.62)
    fork = np.array([rng.uniform(-0.015, 0.015), 0.27])
    for shift, shade, width_px in (0, 0.7, 20), (-0.005, 1.1, 9):
        trunk = np.array([[(0, 0), fork * (0.2, 0.5), fork]]) + np.array([shift, 0])
        _strokes(image, trunk, _BARK * shade, width_px)
    limbs = [[fork, fork + (end - fork) * (0.35, 0.5), end] for end in centres[::4]]
    _strokes(image, np.array(limbs), _BARK * 0.7, 6)
    for centre, (x, y, z) in zip(centres, clumps, strict=True):
        shade = 0.8 + 0.2 * y + 0.16 * z - 0.08 * x + rng.normal(0, 0.05)
        _leaves(image, rng, centre, 0.075, np.multiply(leaf, shade))
    return _finish(image)


@cache
def bush(leaf: tuple[float, ...]) -> np.ndarray:
    rng = np.random.default_rng(0)
    image = np.zeros((200, 340, 4), np.uint8)
    for y in np.linspace(0.65, 0.1, 26):
        centre = np.array([rng.uniform(-1, 1) * (0.78 - y) ** 0.5 * 0.7, y])
        _leaves(image, rng, centre, 0.26, np.multiply(leaf, 0.65 + 0.6 * y))
    return _finish(image)


@cache
def pine(tips: tuple[float, ...], variant: int) -> np.ndarray:
    """A conifer with new growth, or snow, on its `tips`."""
    rng = np.random.default_rng(variant)
    image = np.zeros((720, 352, 4), np.uint8)
    _strokes(image, np.array([[(0, 0), (0, 0.6)]]), _BARK * 0.8, 15)
    along = np.linspace(0.1, 1, 40)[:, None]
    for y in np.linspace(0.2, 0.985, 130):
        reach, bearing = (0.255 * (1 - y) + 0.006) * rng.uniform(0.75, 1.05), rng.uniform(-1.9, 1.9)
        bough = (0, y) + reach * (along * (np.sin(bearing), -0.75) + along**2 * (0, 0.3))
        dark = np.array([0.07, 0.17, 0.12]) * rng.uniform(0.8, 1.3)
        light = np.multiply(tips, rng.uniform(0.8, 1.1))
        for colour, droop in (dark, 0.018), ((dark + tips) / 2, 0.008), (light, 0):
            roots = bough[int(20 - 1000 * droop) :]
            needles = rng.normal((0, -droop), (0.008, 0.005), roots.shape) * (1.3 - y)
            _strokes(image, np.stack([roots, roots + needles], 1), colour, 2)
    return _finish(image)


@cache
def tuft(blade: tuple[float, ...], petal: tuple[float, ...] | None = None, width_px: int = 2) -> np.ndarray:
    """Long grass, with or without flowers; with broad blades, an agave or a house plant."""
    rng = np.random.default_rng(width_px)
    image = np.zeros((160, 256, 4), np.uint8)
    along = np.linspace(0, 1, 7)[:, None]
    for shade in np.linspace(0.6, 1.2, 7):
        count = 24 // width_px
        tips = rng.uniform((-0.55, 0.45), (0.55, 0.93), (count, 1, 2))
        blades = tips * (along ** (2, 0.9) + np.array([0.6 / width_px, 0]))
        for k in range(len(along) - 1):
            colour = np.multiply(blade, shade * (0.8 + 0.06 * k))
            _strokes(image, blades[:, k : k + 2], colour, width_px * np.sin(0.7 + 0.42 * k))
        if petal:
            _strokes(image, blades[:3, [-1, -1]], np.multiply(petal, 0.45 + shade / 2), 9)
    return _finish(image)


def _radius() -> np.ndarray:
    return np.hypot(*np.indices((64, 64), np.float32) - 31.5) / 31.5


@cache
def halo() -> np.ndarray:
    """Light that only adds: it has colour and no alpha."""
    return to_bytes(0.5 * (1 - _radius()).clip(0) ** 2.5 + 0.5 * np.exp(-60 * _radius() ** 2))


@cache
def shadow() -> np.ndarray:
    return to_bytes(np.zeros((64, 64)), 0.55 * (2.2 * (1 - _radius())).clip(0, 1))


@cache
def puff() -> np.ndarray:
    """Smoke or spray."""
    alpha = 0.6 * ((1 - _radius()).clip(0) * (1 + 0.35 * noise(np.random.default_rng(0), 64))).clip(0, 1)
    return to_bytes(alpha, alpha)


@cache
def jets() -> np.ndarray:
    """A fountain's falling water."""
    rng = np.random.default_rng(0)
    image = np.zeros((320, 400, 4), np.uint8)
    t = rng.random((2200, 1, 1)) + np.array([[0], [0.012]])
    reach = 0.55 * np.sin(rng.integers(-6, 7, (len(t), 1, 1)) / 4.2) + rng.normal(0, 0.008, (len(t), 1, 1))
    _strokes(image, np.concatenate([reach * t, 0.75 + 1.4 * t - 2.15 * t**2], axis=2), (0.92, 0.97, 1), 1)
    return cv2.convertScaleAbs(_finish(image), alpha=0.75)
