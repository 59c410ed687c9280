"""Things that move. Each stands at the origin and heads along +z."""

import numpy as np

from camcue.data.render import cutouts, textures
from camcue.data.render.model import (
    Colour,
    Layer,
    Material,
    Model,
    Part,
    Turn,
    Vector,
    X,
    Y,
    Z,
    ball,
    billboard,
    box,
    lathe,
    loft,
    move,
    patch,
    place,
    stack,
)
from camcue.data.render.textures import PAINTS, pick

DARK = Material((0.12, 0.12, 0.14))
WHITE = Material((0.97, 0.96, 0.93))
WALK_M_PER_S = 1.2
_GLASS = Material((0.17, 0.25, 0.33), textures.rough(0.1, 1.5), None)
_SKINS = (0.95, 0.75, 0.62), (0.8, 0.58, 0.42), (0.5, 0.33, 0.24)
_HAIRS = (0.12, 0.1, 0.09), (0.35, 0.2, 0.1), (0.75, 0.58, 0.3)
_TROUSERS = (0.16, 0.22, 0.38), (0.17, 0.17, 0.2), (0.6, 0.52, 0.4)


def circling(model: Model, centre: Vector, radius: float, m_per_s: float, rng: np.random.Generator) -> Model:
    """Send a model round a circle, either way, from anywhere on it."""
    radius *= pick(rng, (-1, 1))
    lap = move(place(model, (radius, 0, 0)), Turn(Y, rad_per_s=-m_per_s / radius))
    return place(lap, centre, rng.uniform(0, 2 * np.pi))


def halo(size: float, at: Vector, colour: Colour = (1.0, 0.78, 0.45)) -> Model:
    return billboard(cutouts.halo(), size, np.subtract(at, Y * size / 2), colour, glow=1.0)


def _shadow(width: float, length: float) -> Model:
    return patch(width, length, Material(texture=cutouts.shadow(), layer=Layer.DECAL), (0, 0.045, 0))


def walker(rng: np.random.Generator) -> Model:
    skin, hair, trousers, coat = (Material(pick(rng, c)) for c in (_SKINS, _HAIRS, _TROUSERS, PAINTS))
    hem = (rng.uniform(0.7, 0.92), 0.2)
    oval = np.array([1, 0.82, 0.62, 0.82] * 2)
    body = lathe([hem, (1.1, 0.17), (1.4, 0.215), (1.48, 0.17), (1.52, 0.05)], coat, sides=oval)
    body += ball(0.11, skin, (0, 1.62, 0.015)) + ball(0.115, hair, (0, 1.66, -0.02)) + _shadow(0.9, 1.0)
    stride_hz = rng.uniform(0.8, 1.0)
    for side in -1, 1:
        leg = lathe([(0.05, 0.05), (0.5, 0.068), (0.92, 0.092)], trousers, (0.09 * side, 0, 0), 6)
        leg += box((0.1, 0.08, 0.25), DARK, (0.09 * side, 0, 0.05))
        arm = lathe([(0.88, 0.04), (1.45, 0.058)], coat, (0.24 * side, 0, 0), 6)
        arm += box((0.05, 0.11, 0.07), skin, (0.24 * side, 0.78, 0))
        body += move(leg, Turn(X, 0.92 * Y, swing_rad=0.4 * side, swing_hz=stride_hz))
        body += move(arm, Turn(X, 1.43 * Y, swing_rad=-0.4 * side, swing_hz=stride_hz))
    return place(body, (0, 0, 0), scale=rng.uniform(0.94, 1.06))


def car(rng: np.random.Generator, van: bool = False) -> Model:
    paint = Material(pick(rng, PAINTS))
    sill, roof, back, front = (1.2, 1.9, -2.0, 1.75) if van else (0.92, 1.42, -1.05, 0.4)
    body = [(0.25, 1.7, -2.05, 2.05), (0.5, 1.8, -2.15, 2.15), (sill - 0.14, 1.8, -2.12, 2.1)]
    model = stack([*body, (sill, 1.7, -2.05, 1.95 if van else 1.3)], paint)
    cabin = [(sill, 1.66, max(back - 0.55, -2.02), min(front + 0.7, 1.93)), (roof, 1.4, back, front)]
    lid = [(roof, 1.46, back - 0.04, front + 0.04), (roof + 0.07, 1.2, back + 0.15, front - 0.15)]
    top = WHITE if van else paint
    model += stack(cabin, _GLASS) + stack(lid, top)
    pillar = 0.045 * np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)])
    for along in np.linspace(0.01, 0.99, 5 if van else 3):
        for side in -1, 1:
            ends = [(side * (width + 0.03) / 2, y, z0 + (z1 - z0) * along) for y, width, z0, z1 in cabin]
            model += loft([pillar + end for end in ends], top)
    wheel = lathe([(-0.12, 0.34), (0.12, 0.34)], DARK, sides=12)
    wheel += lathe([(-0.13, 0.18), (0.13, 0.18)], WHITE, sides=8)
    for end, lamp in (1, (1, 0.96, 0.8)), (-1, (0.95, 0.12, 0.08)):
        model += box((1.76, 0.13, 0.12), Material((0.6, 0.6, 0.62)), (0, 0.34, 2.14 * end))
        model += box((0.7, 0.16, 0.06), DARK, (0, 0.56, 2.13 * end))
        for side in -1, 1:
            model += place(wheel, (0.8 * side, 0.34, 1.35 * end), np.pi / 2, axis=Z)
            model += box((0.32, 0.15, 0.08), Material(lamp, glow=1), (0.64 * side, 0.6, 2.12 * end))
    return model + _shadow(2.9, 5.8)


def boat(rng: np.random.Generator, sails: bool) -> Model:
    """A yacht or a fishing boat, rocking."""
    plan = np.array([(0.85, 0, -2.8), (1.15, 0, -0.6), (0.85, 0, 1.8), (0.04, 0.22, 3.5)])
    plan = np.concatenate([plan, plan[::-1] * (-1, 1, 1)])
    keel, waist, rail = (
        plan * (size, lift, 0.5 + size / 2) + y * Y
        for size, lift, y in ((0.72, 0, -0.05), (0.97, 0, 0.62), (1, 0, 0.8))
    )
    paint = Material(pick(rng, PAINTS[:5]), textures.courses(1, 10, grain=8), 2)
    wood = Material((0.72, 0.52, 0.32), textures.courses(2, 12, grain=8), 2)
    deck = loft([rail * (0.9, 1, 0.95), rail * (0.9, 1.02, 0.95)], wood)
    model = loft([keel, waist], paint) + loft([waist, rail], WHITE) + deck
    height = 0.45 if sails else 1.5
    model += box((1.25, height, 1.8), WHITE, (0, 0.8, -0.3))
    model += box((1.4, 0.07, 2.1), paint, (0, 0.8 + height, -0.3))
    for z in -0.85, -0.3, 0.25:
        model += box((1.28, 0.3 * height, 0.4), _GLASS, (0, 0.8 + 0.55 * height, z))
    model += box((1.0, 0.3 * height, 1.83), _GLASS, (0, 0.8 + 0.55 * height, -0.3))
    model += lathe([(0.8, 0.06), (7 if sails else 4, 0.035)], wood, (0, 0, 0.8), 6)
    if sails:
        cloth = Material((1.1, 1.08, 1.0), textures.courses(1, 4, 0.7), 4, glow=0.3)
        model += _sheet([(0.4, 1.6, -2.6), (0, 1.6, 0.7), (0, 6.9, 0.75)], cloth)
        model += _sheet([(0.4, 1.3, 0.9), (0, 1, 3.4), (0, 6.2, 0.85)], Material(pick(rng, PAINTS), glow=0.3))
    else:
        model += _sheet([(0, 3.5, 0.8), (0, 4, 0.8), (0.1, 3.7, -0.1)], Material(PAINTS[0]))
        model += lathe([(0.8, 0.25), (1.1, 0.3), (1.4, 0.25)], wood, (0.3, 0, -2))
    return move(model, Turn(Z, swing_rad=0.04, swing_hz=rng.uniform(0.2, 0.35)))


def _sheet(points: list[Vector], material: Material) -> Model:
    """A triangle that shows from both sides."""
    return [Part(np.array(points, float)[[[0, 1, 2, 2], [1, 0, 2, 2]]], material)]


def birds(rng: np.random.Generator, material: Material, count: int) -> Model:
    flock: Model = []
    for _ in range(count):
        bird = stack([(-0.04, 0.04, -0.1, 0.15), (0.04, 0.12, -0.3, 0.28)], material)
        beat_hz = rng.uniform(1.2, 2)
        for side in -1, 1:
            wing = _sheet([(0, 0, -0.1), (0, 0, 0.17), (0.65 * side, 0.1, -0.08)], material)
            bird += move(wing, Turn(Z, swing_rad=0.6 * side, swing_hz=beat_hz))
        flock += circling(bird, (0, rng.uniform(5, 12), 18), rng.uniform(5, 14), 4, rng)
    return flock


def balloon(rng: np.random.Generator) -> Model:
    profile = [(3, 0.9), (6, 3.6), (9, 5.6), (11.5, 6.2), (14, 5.5), (16, 3.6), (17, 0.8)]
    silk = Material(texture=textures.stripes(pick(rng, PAINTS[:5]), 1), tile_m=None, glow=0.3)
    return lathe(profile, silk, sides=12) + box((1.4, 1.2, 1.4), Material((0.45, 0.3, 0.17)), (0, 0.8, 0))
