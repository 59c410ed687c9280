"""Things that stand still, shared by the outdoor scenes."""

from collections.abc import Iterator

import numpy as np

from camcue.data.render import cutouts, textures
from camcue.data.render.figures import DARK, WHITE, halo
from camcue.data.render.model import (
    Colour,
    Material,
    Model,
    Part,
    Vector,
    X,
    Y,
    Z,
    billboard,
    box,
    lathe,
    panel,
    patch,
    place,
    stack,
)

GREENS = (0.3, 0.48, 0.17), (0.42, 0.55, 0.18), (0.24, 0.42, 0.2)
AUTUMN = (0.85, 0.45, 0.12), (0.88, 0.66, 0.16), (0.7, 0.24, 0.12)


def wood(colour: Colour = (0.62, 0.43, 0.27), gloss: float = 0.0) -> Material:
    return Material(colour, textures.courses(2, 12, 0.45, 10), 2.4, gloss)


def stone(colour: Colour = (0.72, 0.69, 0.64)) -> Material:
    return Material(colour, textures.courses(5, 8), 2.5)


def ground(material: Material) -> Model:
    return patch(6000, 6000, material)


def scatter(
    rng: np.random.Generator, count: int, near_m: float, far_m: float, clear_rad: float = 0.0
) -> Iterator[np.ndarray]:
    """Points on the ground, spread evenly round the camera except within `clear_rad` of straight ahead."""
    bearings = clear_rad + (2 * np.pi - 2 * clear_rad) * (np.arange(count) + rng.random(count)) / count
    for bearing, distance in zip(bearings, rng.uniform(near_m, far_m, count), strict=True):
        yield distance * (np.sin(bearing) * X + np.cos(bearing) * Z)


def plant(rng: np.random.Generator, picture: np.ndarray, height: float, at: Vector) -> Model:
    """A picture of a plant, at about a height and in a shade of its own."""
    height *= rng.uniform(0.75, 1.25)
    return billboard(picture, height, at, rng.uniform(0.85, 1.1) + rng.normal(0, 0.03, 3))


def rock(rng: np.random.Generator, size: float, colour: Colour, at: Vector) -> Model:
    profile = size * np.array([(0, 0.9), (0.3, 1), (0.65, 0.7), (0.8, 0.3)]) * (rng.uniform(0.7, 1.3), 1)
    lump = lathe(list(profile), Material(colour, textures.rough(0.09), 2), sides=rng.uniform(0.75, 1.2, 6))
    return place(lump, at, rng.uniform(0, 6))


def mountains(rng: np.random.Generator, near_m: float, height: float, slope: Colour, peak: Colour) -> Model:
    """A ring of them round the camera, whose highest faces take the colour `peak`."""
    rings, spokes = 14, 192
    relief = textures.noise(rng, spokes, roughness=0.7, cells=6)[:rings]
    rise = np.linspace(0, 1, rings)[:, None]
    bearings = (np.arange(spokes) + rng.uniform(-0.3, 0.3, relief.shape)) * 2 * np.pi / spokes
    distances = near_m * (1 + 0.7 * rise)
    heights = height * rise**0.8 * (0.9 - 0.3 * np.abs(relief) + 0.08 * relief).clip(0.15)
    a = np.stack([distances * np.sin(bearings), heights, distances * np.cos(bearings)], axis=2)
    b = np.roll(a, -1, axis=1)
    halves = [a[:-1], b[:-1], b[1:], b[1:]], [a[:-1], b[1:], a[1:], a[1:]]
    faces = np.concatenate([np.stack(half, axis=2).reshape(-1, 4, 3) for half in halves])
    high = faces[..., 1].mean(axis=1) > height * rng.normal(0.55, 0.025, len(faces))
    texture = textures.rough(0.09)
    return [
        Part(faces[high], Material(peak, texture, near_m / 3)),
        Part(faces[~high], Material(slope, texture, near_m / 3)),
    ]


def gabled(size: Vector, walls: Material, roof: Material, gable: Material) -> Model:
    """Walls under a pitched roof, with the gables towards +-z."""
    width, height, length = size
    ridge, ends = height + 0.36 * width, (-length / 2, length / 2)
    model = box(size, walls) + stack([(height, width, *ends), (ridge, 0.01, *ends)], gable)
    slope = box((length + 0.9, 0.16, 0.62 * width + 0.5), roof, (0, 0, 0.31 * width + 0.22))
    for side in -1, 1:
        model += place(place(slope, (0, 0, 0), np.arctan(0.72), axis=X), ridge * Y, side * np.pi / 2)
    return model


def window(width: float, height: float, lit: bool, at: Vector) -> Model:
    return panel(width, height, Material(texture=textures.window(lit), tile_m=None), at)


def street_lamp(lit: bool) -> Model:
    model = lathe([(0, 0.14), (0.7, 0.1), (0.8, 0.06), (3.6, 0.045)], DARK, sides=6)
    model += lathe([(3.6, 0.12), (4.05, 0.22)], Material((1, 0.93, 0.72), glow=lit), sides=6)
    model += lathe([(4.05, 0.28), (4.3, 0.02)], DARK, sides=6)
    return model + (halo(3.2, (0, 3.85, 0)) if lit else [])


def bench() -> Model:
    model = box((1.8, 0.06, 0.5), wood(), (0, 0.42, 0)) + box((1.8, 0.36, 0.05), wood(), (0, 0.56, 0.25))
    for x in -0.75, 0.75:
        model += box((0.06, 0.42, 0.44), DARK, (x, 0, 0)) + box((0.06, 0.9, 0.05), DARK, (x, 0, 0.3))
    return model


def fountain(lit: bool) -> Model:
    marble = Material((0.92, 0.88, 0.8), textures.rough(0.05), 2)
    water = Material((0.3, 0.62, 0.72), textures.rough(0.12, 0.4), 2, glow=0.3)
    model = lathe([(0, 2.5), (0.15, 2.5), (0.15, 2.25), (0.55, 2.25)], stone((0.85, 0.8, 0.72)), sides=16)
    model += lathe([(0.55, 2.35), (0.65, 2.35)], marble, sides=16)
    model += lathe([(0.65, 2.1), (0.66, 2.1)], water, sides=16)
    lower = [(0.6, 0.55), (0.9, 0.3), (1.45, 0.25), (1.7, 1.0), (1.9, 1.25)]
    upper = [(1.9, 0.25), (2.6, 0.14), (2.8, 0.55), (2.92, 0.68), (2.93, 0.12), (3.2, 0.17), (3.4, 0.04)]
    model += lathe(lower + upper, marble, sides=14) + billboard(cutouts.jets(), 3.3, (0, 0.7, 0), (1, 1, 1))
    return model + (halo(6, (0, 3, 0), (0.3, 0.27, 0.2)) if lit else [])


def lighthouse(lit: bool) -> Model:
    red = Material((0.82, 0.18, 0.15))
    model = lathe([(0, 4), (1.2, 3.4)], stone(), sides=12)
    for band in range(5):
        ends = [(1.2 + 2 * k, 1.7 - 0.13 * k) for k in (band, band + 1)]
        model += lathe(ends, red if band % 2 else WHITE, sides=14)
    model += lathe([(11.2, 1.1), (11.5, 1.6), (11.7, 1.6)], DARK) + lathe([(13, 1.2), (14, 0.05)], red)
    model += lathe([(11.7, 0.85), (13, 0.85)], Material(texture=textures.window(lit), tile_m=None), sides=6)
    return model + (halo(12, (0, 12.4, -1)) if lit else [])
