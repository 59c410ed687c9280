"""A furnished room."""

import numpy as np

from camcue.data.render import cutouts, figures, props, textures
from camcue.data.render.assemble import assemble
from camcue.data.render.light import Light
from camcue.data.render.model import (
    Material,
    Model,
    Turn,
    X,
    Y,
    Z,
    ball,
    box,
    lathe,
    move,
    panel,
    patch,
    place,
    stack,
)
from camcue.data.render.scene import Scene
from camcue.data.render.textures import PAINTS, pick

_WALLS = (0.96, 0.91, 0.82), (0.62, 0.74, 0.7), (0.6, 0.7, 0.82), (0.93, 0.76, 0.62)
_HALF_M, _HEIGHT_M = 5.5, 4.2
_GREY = (0.8, 0.78, 0.74)
_LIGHT = Light(1.0, (0.24, 0.21, 0.15), (0.74, 0.71, 0.68), _GREY, _GREY, _GREY, sun_azimuth=2.4)


def room(rng: np.random.Generator) -> Scene:
    """A living room: a sofa and armchairs on a rug, with books, pictures and windows on every side."""
    timber = pick(rng, [(0.76, 0.56, 0.36), (0.56, 0.37, 0.24)])
    model = props.ground(props.wood(timber, gloss=0.22))
    ceiling = patch(2 * _HALF_M, 2 * _HALF_M, Material((1.25, 1.25, 1.25)))
    model += place(ceiling, _HEIGHT_M * Y, np.pi, axis=X)
    for z in np.linspace(-4.4, 4.4, 5):
        model += box((2 * _HALF_M, 0.22, 0.2), props.wood(timber), (0, _HEIGHT_M - 0.22, z))
    paint = Material(pick(rng, _WALLS), tile_m=3)
    brick = Material((0.8, 0.5, 0.4), textures.courses(8, 24, 0.95), 2)
    for turn in np.arange(4) * np.pi / 2:
        wall = panel(2 * _HALF_M, _HEIGHT_M, pick(rng, (paint, paint, brick)))
        wall += panel(2 * _HALF_M, 0.16, figures.WHITE, -0.01 * Z)
        for x, furnish in zip((-4, -1.4, 1.4, 4), rng.permutation(4), strict=True):
            wall += place((_bookcase, _window, _sideboard, _window)[furnish](rng), x * X)
        wall += place(_house_plant(rng), (2.7, 0, -0.7)) + place(_lamp(1.75), (-2.7, 0, -0.6))
        model += place(place(wall, _HALF_M * Z), (0, 0, 0), turn)

    rug = textures.rug(pick(rng, (PAINTS[7], PAINTS[2], PAINTS[3])), (0.9, 0.8, 0.62))
    suite = patch(4, 3, Material(texture=rug, tile_m=None), (0, 0.01, -0.5))
    suite += place(_sofa(rng, 3), 0.6 * Z) + place(_table(rng, 0.4), -0.8 * Z)
    for side in -1, 1:
        suite += place(_sofa(rng, 1), (1.75 * side, 0, -0.6), 1.2 * side)
    model += place(suite, 2.5 * Z, rng.uniform(-0.25, 0.25))
    model += place(_table(rng, 0.75), (-2.4, 0, -1.6), 1.2, 1.1) + place(_sofa(rng, 2), (2.7, 0, -1.4), 1.9)
    for radius in 4.1, 4.5:
        model += figures.circling(figures.walker(rng), (0, 0, 0), radius, 0.9, rng)

    blades = box((1.5, 0.02, 0.15), props.wood()) + box((0.15, 0.02, 1.5), props.wood(), 0.02 * Y)
    hub = lathe([(-0.08, 0.1), (0.1, 0.1), (0.12, 0.02), (1.3, 0.02)], figures.DARK)
    model += place(move(blades, Turn(Y, rad_per_s=2.5)) + hub, (0, 2.9, 2.8))
    model = place(place(model, -2.5 * Z), 4.9 * Z, rng.uniform(-0.15, 0.15))
    return assemble(model, _LIGHT, rng, rng.uniform(1.15, 1.4), reach_m=12)


def _cushion(
    width: float, height: float, length: float, cloth: Material, at: tuple[float, float, float]
) -> Model:
    levels = (0, 0.04), (0.04, 0), (height - 0.05, 0), (height - 0.015, 0.02), (height, 0.06)
    rings = [(y, width - 2 * cut, cut - length / 2, length / 2 - cut) for y, cut in levels]
    return place(stack(rings, cloth), at)


def _sofa(rng: np.random.Generator, seats: int) -> Model:
    cloth = Material(0.7 * np.array(pick(rng, PAINTS)) + 0.2, textures.rough(0.04, -0.3))
    model = _cushion(0.7 * seats + 0.1, 0.24, 0.9, cloth, (0, 0.1, 0))
    for x in 0.7 * (np.arange(seats) - (seats - 1) / 2):
        model += _cushion(0.7, 0.16, 0.75, cloth, (x, 0.33, -0.1))
        model += _cushion(0.7, 0.62, 0.26, cloth, (x, 0.33, 0.33))
        if rng.random() < 0.7:
            cover = Material(texture=textures.stripes(pick(rng, PAINTS[:4]), 4), tile_m=0.5)
            pillow = _cushion(0.4, 0.38, 0.13, cover, (0, 0, 0))
            model += place(pillow, (x, 0.49, 0.02), 0.35, axis=X)
    for x in np.array([-1, 1]) * (0.35 * seats + 0.1):
        model += _cushion(0.22, 0.56, 0.92, cloth, (x, 0.1, 0))
        model += box((0.06, 0.1, 0.75), figures.DARK, (x, 0, 0))
    return model


def _table(rng: np.random.Generator, height: float) -> Model:
    model = box((1.3, 0.05, 0.7), props.wood(), height * Y) + place(_vase(rng), (0.3, height + 0.05, 0))
    for x in -0.58, 0.58:
        for z in -0.28, 0.28:
            model += box((0.05, height, 0.05), figures.DARK, (x, 0, z))
    for k in range(3):
        book = box((0.3, 0.035, 0.22), Material(pick(rng, PAINTS)))
        model += place(book, (-0.3, height + 0.05 + 0.035 * k, 0), rng.random())
    return model


def _vase(rng: np.random.Generator) -> Model:
    model = lathe([(0, 0.05), (0.08, 0.085), (0.2, 0.035), (0.24, 0.05)], Material(pick(rng, PAINTS)))
    return model + props.plant(rng, cutouts.tuft(props.GREENS[0], pick(rng, PAINTS[:2]), 4), 0.26, 0.22 * Y)


def _house_plant(rng: np.random.Generator) -> Model:
    model = lathe([(0, 0.17), (0.42, 0.25)], Material((0.8, 0.45, 0.3)))
    return model + props.plant(rng, cutouts.tree(props.GREENS[2], 1), 1.6, 0.4 * Y)


def _lamp(height: float) -> Model:
    model = lathe([(0, 0.16), (0.03, 0.16), (0.05, 0.018), (height - 0.3, 0.018)], figures.DARK, sides=8)
    model += lathe([(height - 0.32, 0.25), (height, 0.15)], Material((1, 0.9, 0.68), glow=1), sides=12)
    return model + figures.halo(1.5, (0, height - 0.18, 0), (0.8, 0.6, 0.32))


def _bookcase(rng: np.random.Generator) -> Model:
    model = box((2.06, 2.3, 0.36), props.wood((0.5, 0.33, 0.2)), -0.18 * Z)
    for x in -0.5, 0.5:
        books = Material(texture=textures.books(rng.integers(3)), tile_m=None)
        model += panel(1, 2.2, books, (x, 0.06, -0.365))
    return model + ball(0.16, Material(PAINTS[6]), (0.5, 2.45, -0.18))


def _window(rng: np.random.Generator) -> Model:
    view = Material((1.15, 1.15, 1.15), textures.landscape(2 * rng.integers(3)), None, glow=1)
    model = panel(1.5, 2.1, view, (0, 0.9, -0.01))
    for k in range(3):
        model += box((0.05, 2.1, 0.06), figures.WHITE, (0.75 * (k - 1), 0.9, -0.03))
    for k in range(4):
        model += box((1.6, 0.05, 0.07 if k else 0.3), figures.WHITE, (0, 0.87 + 0.7 * k, -0.03))
    curtain = Material(pick(rng, (PAINTS[5], PAINTS[7], PAINTS[1])), textures.rough(0.13, 0.9, 0.03), 1.2)
    for x in -0.92, 0.92:
        model += box((0.42, 3.05, 0.1), curtain, (x, 0.12, -0.16))
    return model + box((2.4, 0.03, 0.03), figures.DARK, (0, 3.17, -0.16))


def _sideboard(rng: np.random.Generator) -> Model:
    model = box((1.8, 0.8, 0.45), props.wood(), -0.24 * Z) + place(_vase(rng), (-0.6, 0.8, -0.25))
    for x in -0.58, 0, 0.58:
        model += box((0.52, 0.62, 0.03), props.wood((0.78, 0.6, 0.4)), (x, 0.1, -0.47))
        model += box((0.12, 0.025, 0.03), figures.DARK, (x, 0.6, -0.5))
    model += box((1.5, 1.1, 0.05), figures.DARK, (0, 1.45, -0.03))
    model += panel(1.42, 1.02, figures.WHITE, (0, 1.49, -0.06))
    painting = Material(texture=textures.landscape(rng.integers(6)), tile_m=None)
    return model + panel(1.26, 0.86, painting, (0, 1.57, -0.065))
