"""What scenes are built from: materials, shapes and motions.

The world is in metres, with x right, y up and z ahead; the ground is y = 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import ArrayLike

Colour = Sequence[float] | np.ndarray  # RGB, 0 to 1
Vector = Sequence[float] | np.ndarray
X, Y, Z = np.eye(3)


class Layer(IntEnum):
    """How a face is drawn. Decals and billboards are "cards": pictures blended over the solids."""

    SOLID = 0
    DECAL = 1
    BILLBOARD = 2  # stays upright and turns to face the camera's position


@dataclass(frozen=True)
class Material:
    colour: Colour = (1.0, 1.0, 1.0)  # multiplies the texture
    texture: np.ndarray | None = None  # RGBA; alpha marks a solid's self-lit parts, or a card's outline
    tile_m: float | None = 1.0  # None stretches the texture over each face
    gloss: float = 0.0  # how much a face on the ground mirrors the scene
    glow: float = 0.0  # how much it ignores the scene's light
    layer: Layer = Layer.SOLID


@dataclass(frozen=True)
class Turn:
    """A spin, a swing, or both, about an axis through a pivot."""

    axis: np.ndarray
    pivot: Vector = (0.0, 0.0, 0.0)
    rad_per_s: float = 0.0
    swing_rad: float = 0.0
    swing_hz: float = 1.0

    def matrix(self, time_s: float) -> np.ndarray:
        angle = self.rad_per_s * time_s + self.swing_rad * np.sin(2 * np.pi * self.swing_hz * time_s)
        matrix = _rigid(self.axis * angle, self.pivot)
        matrix[:3, 3] -= matrix[:3, :3] @ self.pivot
        return matrix


@dataclass(frozen=True)
class Slide:
    """Travel along z that wraps around at +-`reach_m`."""

    start_m: float
    m_per_s: float
    reach_m: float

    def matrix(self, time_s: float) -> np.ndarray:
        matrix = np.eye(4)
        matrix[2, 3] = (self.start_m + self.m_per_s * time_s + self.reach_m) % (2 * self.reach_m)
        matrix[2, 3] -= self.reach_m
        return matrix


Motion = Turn | Slide | np.ndarray  # an array is a fixed 4 x 4 transform


@dataclass(frozen=True)
class Part:
    """Flat convex faces of one material. A triangle repeats its last corner."""

    corners: np.ndarray  # (N, 4, 3): from the front, bottom left and then counter-clockwise
    material: Material
    motions: tuple[Motion, ...] = ()  # applied first to last


Model = list[Part]


def _rigid(rotvec: np.ndarray, offset: Vector) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = cv2.Rodrigues(rotvec)[0], offset
    return matrix


def move(model: Model, motion: Motion) -> Model:
    return [replace(part, motions=(*part.motions, motion)) for part in model]


def place(model: Model, at: Vector, angle: float = 0.0, scale: float = 1.0, axis: np.ndarray = Y) -> Model:
    """Scale a model, turn it (about y, a positive angle takes +z towards +x) and put it `at` a point."""
    matrix = _rigid(axis * angle, at)
    matrix[:3, :3] *= scale
    return move(model, matrix)


def loft(rings: ArrayLike, material: Material) -> Model:
    """A skin over convex rings (K, S, 3), closed at both ends. S is even.

    Seen from beyond the last ring, each runs counter-clockwise.
    """
    a = np.asarray(rings, float)
    b = np.roll(a, -1, axis=1)
    sides = np.stack([a[:-1], b[:-1], b[1:], a[1:]], axis=2).reshape(-1, 4, 3)
    strips = [[k, k + 1, -k - 2, -k - 1] for k in range(a.shape[1] // 2 - 1)]
    return [Part(np.concatenate([sides, a[-1][strips], a[0, ::-1][strips]]), material)]


def stack(levels: Sequence[Vector], material: Material, x: float = 0.0) -> Model:
    """A loft of level rectangles, each (y, width, back z, front z), from the bottom up."""
    rings = [
        [(x - w / 2, y, z0), (x + w / 2, y, z0), (x + w / 2, y, z1), (x - w / 2, y, z1)]
        for y, w, z0, z1 in levels
    ]
    return loft(rings, material)


def box(size: Vector, material: Material, at: Vector = (0, 0, 0)) -> Model:
    """A box with the middle of its base `at` a point."""
    (width, height, length), (x, y, z) = size, at
    return stack([(level, width, z - length / 2, z + length / 2) for level in (y, y + height)], material, x)


def lathe(
    profile: Sequence[Vector], material: Material, at: Vector = (0, 0, 0), sides: int | np.ndarray = 10
) -> Model:
    """A solid of revolution from (y, radius) pairs. An array of `sides` scales the radius at each."""
    scales = np.ones(sides) if isinstance(sides, int) else sides
    angles = np.linspace(0, 2 * np.pi, len(scales), endpoint=False)
    outline = scales[:, None] * (np.cos(angles)[:, None] * X + np.sin(angles)[:, None] * Z)
    return loft([outline * max(radius, 1e-3) + y * Y + at for y, radius in profile], material)


def ball(radius: float, material: Material, at: Vector, sides: int = 8) -> Model:
    latitudes = np.linspace(-1.2, 1.2, sides // 2)
    return lathe([(radius * np.sin(a), radius * np.cos(a)) for a in latitudes], material, at, sides)


def panel(width: float, height: float, material: Material, at: Vector = (0, 0, 0)) -> Model:
    """An upright face, seen from -z, with the middle of its lower edge `at` a point."""
    corners = np.array([(-0.5, 0, 0), (0.5, 0, 0), (0.5, 1, 0), (-0.5, 1, 0)]) * (width, height, 0)
    return [Part((corners + at)[None], material)]


def patch(width: float, length: float, material: Material, at: Vector = (0, 0, 0)) -> Model:
    """A level face, seen from above, centred `at` a point."""
    corners = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)]) * (width / 2, 0, length / 2)
    return [Part((corners + at)[None], material)]


def billboard(picture: np.ndarray, height: float, at: Vector, colour: Colour, glow: float = 0.0) -> Model:
    material = Material(colour, picture, glow=glow, layer=Layer.BILLBOARD)
    return panel(height * picture.shape[1] / picture.shape[0], height, material, at)


def normals_of(corners: np.ndarray) -> np.ndarray:
    """The unit vector out of each face's front, (N, 3)."""
    normals = np.cross(corners[:, 3] - corners[:, 0], corners[:, 1] - corners[:, 0])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def turned_to_face(corners: np.ndarray, viewpoint: np.ndarray) -> np.ndarray:
    """Upright faces (N, 4, 3), each turned about its own middle towards a point."""
    middles = (corners + corners[:, [1, 0, 3, 2]]) / 2
    right = np.cross(Y, middles[:, 0] - viewpoint)
    half_widths = np.linalg.norm(corners[:, 0] - middles[:, 0], axis=1)
    right *= (half_widths / (np.linalg.norm(right, axis=1) + 1e-9))[:, None]
    return middles + np.array([-1, 1, 1, -1])[:, None] * right[:, None]
