"""A city street and a harbour."""

from dataclasses import replace

import numpy as np

from camcue.data.render import cutouts, figures, props, textures
from camcue.data.render.assemble import assemble
from camcue.data.render.light import DAYLIGHTS, DUSK, NIGHT, pick_light
from camcue.data.render.model import (
    Material,
    Model,
    Slide,
    X,
    Z,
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

_BRICKS = (0.8, 0.42, 0.32), (0.92, 0.86, 0.76)
_WALLS = *_BRICKS, (0.98, 0.88, 0.7), (0.96, 0.72, 0.4), (0.62, 0.74, 0.82), (0.93, 0.66, 0.58)
_SHOPS = "CAFE", "BOOKS", "HOTEL", "BAKERY", "MARKET"
_FLOOR_M = 3.0  # also the width of a bay


def street(rng: np.random.Generator) -> Scene:
    """A boulevard: a fountain on a promenade, between two roads and two rows of shops."""
    light = pick_light(rng, (*DAYLIGHTS, DUSK, NIGHT))
    lit = light.lamps_on
    wet = 0.4 * lit
    slabs = pick(rng, [(0.86, 0.78, 0.68), (0.78, 0.76, 0.74), (0.82, 0.66, 0.56)])
    paving = Material(slabs, textures.courses(5, 8), 3.5, wet)
    leaves = pick(rng, [props.GREENS, props.GREENS, props.AUTUMN, ((0.98, 0.68, 0.76),)])
    model = props.ground(paving) + place(props.fountain(lit), (0, 0, 0), scale=1.25)
    for _ in range(3):
        walker = figures.walker(rng)
        model += figures.circling(walker, (0, 0, 0), rng.uniform(3.5, 4.4), figures.WALK_M_PER_S, rng)
    for turn in 0, np.pi:
        side = patch(5.5, 170, Material((0.36, 0.36, 0.39), textures.rough(0.06), 4, wet), (9.25, 0.01, 0))
        for x in 6.4, 12.1:
            side += box((0.25, 0.12, 170), props.stone((0.9, 0.88, 0.84)), (x, 0, 0))
        for z in np.arange(-60.0, 61, 10):
            side += patch(0.16, 3.5, figures.WHITE, (9.25, 0.02, z))
            side += props.plant(rng, cutouts.tree(pick(rng, leaves), rng.integers(2)), 6.5, (5.7, 0, z + 5))
            if abs(z) < 45:
                side += place(props.street_lamp(lit), (5.6, 0, z))
                side += place(props.bench(), (5.5, 0, z + 2.2), np.pi / 2)
                side += box((0.8, 0.4, 1.4), props.stone(), (5.6, 0, z - 2.2))
                side += props.plant(rng, cutouts.tuft(props.GREENS[0], PAINTS[0]), 0.7, (5.6, 0.35, z - 2.2))
        for x, m_per_s in (7.9, 5), (10.6, 7):
            for start in np.arange(-80, 80, 40) + rng.uniform(0, 25, 4):
                car = figures.car(rng, van=rng.random() < 0.2)
                side += place(move(car, Slide(start, m_per_s, 84)), x * X)
        for x in 4.7, 13, 13.8, 14.3:
            stroll = move(figures.walker(rng), Slide(rng.uniform(-20, 20), figures.WALK_M_PER_S, 50))
            side += place(stroll, x * X, pick(rng, (0, np.pi)))
        side += place(_terrace(rng, 168, lit), 15.5 * X, np.pi / 2) + place(_terrace(rng, 36, lit), 84 * Z)
        model += place(side, (0, 0, 0), turn)
    for at in props.scatter(rng, 22, 110, 220):
        glass = Material(texture=textures.facade(pick(rng, _WALLS[3:5]), "glass", lit), tile_m=4 * _FLOOR_M)
        model += box(_FLOOR_M * rng.integers((5, 10, 5), (9, 26, 9)), glass, at)
    model = place(model, (0, 0, 13.5), rng.uniform(-0.22, 0.22))
    light = replace(light, sun_elevation=light.sun_elevation + 0.3)
    return assemble(model, light, rng, rng.uniform(1.5, 1.8))


def _facade(wall: tuple[float, ...], lit: bool) -> Material:
    style = "brick" if wall in _BRICKS else "plaster"
    return Material(texture=textures.facade(wall, style, lit), tile_m=4 * _FLOOR_M)


def _terrace(rng: np.random.Generator, length: int, lit: bool) -> Model:
    """A row of buildings along x, with shops that face -z."""
    model, trim, width = [], Material((0.9, 0.87, 0.8)), 4 * _FLOOR_M
    for x in np.arange(width / 2 - length / 2, length / 2, width):
        height, z = _FLOOR_M * rng.integers(3, 7), rng.uniform(0, 0.8)
        block = box((width, height, width), _facade(pick(rng, _WALLS), lit), (0, 0.6, width / 2))
        block += box((width, 0.6, width), trim, (0, 0, width / 2))
        for y in 3.6, height + 0.6:
            block += box((width + 0.3, 0.3, width + 0.7), trim, (0, y, width / 2))
        for middle in -3, 3:
            k = int(rng.integers(len(_SHOPS)))
            sign = textures.shopfront(_SHOPS[k], tuple(0.6 * c for c in PAINTS[k]))
            block += panel(5.6, 3.6, Material(texture=sign, tile_m=None), (middle, 0, -0.05))
            if rng.random() < 0.6:
                awning = Material(texture=textures.stripes(PAINTS[k], 4), tile_m=2.6)
                levels = [(2.15, 5.2, -1.3, 0), (2.35, 5.2, -1.3, 0), (2.8, 5.2, -0.1, 0)]
                block += stack(levels, awning, middle)
        model += place(block, (x, 0, z))
    return model


def harbour(rng: np.random.Generator) -> Scene:
    """A boat at its mooring, beside a jetty, in a bay ringed by painted houses."""
    light = pick_light(rng, (*DAYLIGHTS, DUSK))
    lit = light.lamps_on
    blue = pick(rng, [(0.08, 0.36, 0.48), (0.1, 0.44, 0.46)])
    water = Material(blue, textures.rough(0.12, 0.7, 2.5), 7, 0.68)
    model = move(props.ground(water), Slide(0, 0.12, 70))
    model += props.mountains(rng, 260, 55, (0.33, 0.47, 0.27), (0.5, 0.54, 0.42))
    moored = figures.boat(rng, rng.random() < 0.6)
    model += place(moored, (0, 0, 12.5), pick(rng, (-1, 1)) * rng.uniform(1, 2))
    for at in props.scatter(rng, 13, 17, 32, clear_rad=0.3):
        model += place(figures.boat(rng, rng.random() < 0.5), at, rng.uniform(0, 6))
    for radius in 36, 40:
        model += figures.circling(figures.boat(rng, True), (0, 0, 0), radius, 2, rng)
    for at in props.scatter(rng, 12, 6, 16, clear_rad=0.25):
        buoy = [(0, 0.25), (0.2, 0.28), (0.4, 0.08), (0.8, 0.03)]
        model += lathe(buoy, Material(pick(rng, PAINTS[:2])), at, 8)

    jetty = box((2.2, 0.12, 56), props.wood((0.72, 0.6, 0.46)), (0, 0.4, -18))
    for z in np.arange(-44.0, 11, 3):
        for x in -1.15, 1.15:
            jetty += lathe([(0, 0.12), (1, 0.11)], props.wood((0.45, 0.35, 0.26)), (x, 0, z + 0.8), 6)
    jetty += place(props.street_lamp(lit), (0.8, 0.5, 9.3), scale=0.7)
    stroll = move(figures.walker(rng), Slide(rng.uniform(15, 20), figures.WALK_M_PER_S, 26))
    jetty += place(stroll, (0, 0.52, -17))
    model += place(jetty, (pick(rng, (-1, 1)) * 4.6, 0, 0))

    mouth = pick(rng, (-1, 1)) * rng.uniform(0.16, 0.28)  # the bearing of the open sea
    for bearing in mouth + np.linspace(0.3, 2 * np.pi - 0.3, 38):
        quay = box((9.5, 1.2, 22), props.stone(), (0, 0, 8))
        wall, size = pick(rng, _WALLS), (6, _FLOOR_M * rng.integers(2, 4), 9)
        roof = Material((0.72, 0.34, 0.24), textures.courses(5, 8), 3)
        house = props.gabled(size, _facade(wall, lit), roof, Material(wall))
        quay += place(house, (0, 1.2, rng.uniform(5, 7)))
        quay += props.plant(rng, cutouts.tree(pick(rng, props.GREENS), 0), 12, (3.6, 1.2, 14))
        model += place(place(quay, 48 * Z), (0, 0, 0), bearing)
    model += place(place(props.lighthouse(lit), 47 * Z), (0, 0, 0), mouth + np.sign(mouth) * 0.16)
    return assemble(model + figures.birds(rng, figures.WHITE, 6), light, rng, rng.uniform(1.6, 2))
