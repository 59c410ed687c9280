"""A forest and a desert."""

from dataclasses import replace

import numpy as np

from camcue.data.render import cutouts, figures, props, textures
from camcue.data.render.assemble import assemble
from camcue.data.render.light import DAYLIGHTS, DUSK, pick_light
from camcue.data.render.model import (
    Material,
    Model,
    Slide,
    Turn,
    X,
    Y,
    Z,
    billboard,
    box,
    lathe,
    move,
    panel,
    patch,
    place,
)
from camcue.data.render.scene import Scene
from camcue.data.render.textures import PAINTS, pick

_SNOW = (1.0, 1.02, 1.08)
_NEEDLES = (0.22, 0.4, 0.2)
_STRAW = (0.78, 0.68, 0.38)
_MESA = np.array([(0, 1.9), (0.25, 1.35), (0.42, 1.02), (0.7, 0.97), (0.72, 0.9), (0.96, 0.88), (1, 0.7)])


def forest(rng: np.random.Generator) -> Scene:
    """A log cabin in a clearing under mountains, in summer, autumn or winter."""
    light = pick_light(rng, (*DAYLIGHTS, DUSK))
    seasons = ((0.45, 0.62, 0.24), props.GREENS), ((0.64, 0.58, 0.26), props.AUTUMN), (_SNOW, ())
    grass, leaves = pick(rng, (seasons[0], *seasons))
    winter = not leaves
    turf = textures.rough(0.04, 0.3) if winter else textures.rough(0.1, -0.15)
    model = props.ground(Material(grass, turf, 5))
    model += props.mountains(rng, 300, 165, (0.3, 0.38, 0.42), (1.12, 1.15, 1.22))
    shingles = (0.6, 0.24, 0.18), (0.3, 0.33, 0.36)
    roof = Material(_SNOW) if winter else Material(pick(rng, shingles), textures.courses(5, 8), 2)
    model += place(_cabin(roof), (0, 0, 15.5), pick(rng, (-1, 1)) * rng.uniform(0.3, 0.7))
    for z in np.arange(2, 12, 0.85):  # stepping stones
        slab = Material((0.72, 0.7, 0.66), textures.rough(0.09), 2)
        model += lathe([(0, 0.36), (0.03, 0.33)], slab, (0.7 * np.sin(z / 2), 0, z), rng.uniform(0.8, 1.1, 8))
    model += figures.circling(figures.walker(rng), (0, 0, 8.4), 1.3, figures.WALK_M_PER_S, rng)

    trees = [(cutouts.pine(_SNOW if winter else _NEEDLES, k), 10.0) for k in range(2)]
    trees += [(cutouts.tree(leaf, k % 2), 7.5) for k, leaf in enumerate(leaves)]
    for count, near_m, far_m, clear_rad in (20, 12, 19, 0.4), (50, 22, 36, 0), (90, 38, 70, 0):
        for at in props.scatter(rng, count, near_m, far_m, clear_rad):
            model += props.plant(rng, *pick(rng, trees), at)
    for at in props.scatter(rng, 45, 9, 22, 0.3):
        model += props.plant(rng, cutouts.bush(pick(rng, leaves or [(0.8, 0.85, 0.92)])), 1.1, at)
    petals = [None] if winter else [None, None, PAINTS[1], PAINTS[5], (0.7, 0.45, 0.85)]
    for at in props.scatter(rng, 90 if winter else 300, 3, 13, 0.06):
        model += props.plant(rng, cutouts.tuft(_STRAW if winter else grass, pick(rng, petals)), 0.36, at)
    for at in props.scatter(rng, 26, 5, 16, 0.2):
        model += props.rock(rng, rng.uniform(0.15, 0.6), (0.7, 0.69, 0.67), at)
    light = replace(light, haze_m=450, sun_elevation=light.sun_elevation + 0.15)
    return assemble(model + figures.birds(rng, figures.DARK, 4), light, rng, rng.uniform(1.5, 1.8))


def _cabin(roof: Material) -> Model:
    logs = Material((0.72, 0.47, 0.28), textures.logs(), 2.4)
    model = props.gabled((5.4, 2.7, 6), logs, roof, logs) + box((5.8, 0.25, 7.6), props.wood(), (0, 0, -0.7))
    model += box((0.8, 5.4, 0.8), props.stone(), (1.5, 0, 0.8))
    model += panel(1, 2, props.wood((0.6, 0.2, 0.15)), (0, 0.25, -3.02))
    model += props.window(0.7, 0.7, True, (0, 3.1, -3.02))
    for turn, wall in (0, 3.02), (np.pi / 2, 2.72), (np.pi, 3.02), (-np.pi / 2, 2.72):
        for x in -1.6, 1.6:
            model += place(props.window(1.1, 1.1, True, (x, 1.1, -wall)), (0, 0, 0), turn)
    for side in -1, 1:
        model += box((2, 0.08, 0.08), props.wood(), (1.85 * side, 1, -4.4))
        for x in np.linspace(0.9, 2.8, 5):
            model += box((0.08, 0.8, 0.08), props.wood(), (x * side, 0.2, -4.4))
    for k in range(6):
        smoke = billboard(cutouts.puff(), 0.9 + 0.3 * k, (1.5 + 0.06 * k * k, 5.2 + 0.55 * k, 0.8), (1, 1, 1))
        model += move(smoke, Turn(Y, (1.5, 0, 0.7), swing_rad=0.8, swing_hz=0.1 + 0.02 * k))
    return model


def desert(rng: np.random.Generator) -> Scene:
    """A camper van beside a desert road, among cacti and mesas, with balloons overhead."""
    light = pick_light(rng, DAYLIGHTS)
    sand, cliff = pick(rng, [((1.0, 0.76, 0.5), (0.88, 0.47, 0.3)), ((1.0, 0.85, 0.62), (0.86, 0.6, 0.42))])
    model = props.ground(Material(sand, textures.rough(0.06, 0, 2), 6))
    model += props.mountains(rng, 900, 130, cliff, cliff)
    for at in props.scatter(rng, 20, 130, 420):
        size = np.linalg.norm(at) * rng.uniform((0.08, 0.03), (0.2, 0.12))
        strata = Material(cliff, textures.rough(0.11, 0.1, 6), 60)
        model += lathe(list(_MESA * size), strata, at, rng.uniform(0.75, 1.2, 14))
    for at in props.scatter(rng, 9, 70, 170):
        aloft = at + Y * np.linalg.norm(at) * rng.uniform(0.08, 0.25)
        model += place(move(figures.balloon(rng), Slide(0, 0.8, 500)), aloft, 1.5, scale=0.7)

    road = patch(6.5, 1800, Material((0.42, 0.4, 0.4), textures.rough(0.06), 4), 0.01 * Y)
    for x in -2.9, 0, 2.9:
        road += patch(0.14, 1800, figures.WHITE if x else Material(PAINTS[1]), (x, 0.02, 0))
    for z in np.arange(-120.0, 121, 20):
        road += box((0.2, 7, 0.2), props.wood(), (4.5, 0, z))
        road += box((1.8, 0.14, 0.14), props.wood(), (4.5, 6.3, z))
    for turn in 0, np.pi:
        drive = move(figures.car(rng), Slide(rng.uniform(-35, -5), 9, 120))
        road += place(place(drive, 1.5 * X), (0, 0, 0), turn)
    heading = pick(rng, (-1, 1)) * rng.uniform(0.7, 1.2)
    model += place(road, 20 * Z, heading)
    model += place(figures.car(rng, van=True), 9.5 * Z, heading + pick(rng, (0, np.pi)), scale=1.1)
    model += figures.circling(figures.walker(rng), 9.5 * Z, 3.1, figures.WALK_M_PER_S, rng)

    def off_road(count: int, near_m: float, far_m: float, clear_rad: float) -> list[np.ndarray]:
        across = np.cos(heading) * X - np.sin(heading) * Z
        points = props.scatter(rng, count, near_m, far_m, clear_rad)
        return [at for at in points if abs((at - 20 * Z) @ across) > 4.2]

    for at in off_road(12, 8, 14, 0.35) + off_road(26, 16, 50, 0):
        model += place(_cactus(rng), at, rng.uniform(0, 6), rng.uniform(0.7, 1.2))
    for at in off_road(70, 4, 30, 0.2):
        model += props.rock(rng, 0.1 + rng.random() ** 3 * np.linalg.norm(at) / 14, cliff, at)
    scrub = (
        (cutouts.tuft(_STRAW), 0.4),
        (cutouts.tuft((0.42, 0.58, 0.46), None, 8), 0.55),
        (cutouts.bush((0.52, 0.55, 0.34)), 0.55),
    )
    for at in off_road(90, 3.5, 14, 0.1) + off_road(170, 14, 60, 0):
        model += props.plant(rng, *pick(rng, scrub), at)
    return assemble(model, replace(light, haze_m=900), rng, rng.uniform(1.5, 1.8))


def _cactus(rng: np.random.Generator) -> Model:
    ribs = Material((0.42, 0.62, 0.34), textures.rough(0.14, 0.3, 0.08), 1)

    def stem(length: float, radius: float) -> Model:
        profile = (-0.1, 0.8), (length - 0.25, 1), (length - 0.07, 0.75), (length, 0.3)
        return lathe([(y, share * radius) for y, share in profile], ribs, sides=8)

    model = stem(3.6, 0.23)
    for side in -1, 1:
        y = rng.uniform(1.1, 2)
        model += place(stem(0.7, 0.15), y * Y, -1.25 * side, axis=Z)
        model += place(stem(rng.uniform(0.8, 1.3), 0.16), (0.58 * side, y + 0.22, 0))
    return model
