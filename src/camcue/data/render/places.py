"""The kinds of scene."""

from dataclasses import replace

import numpy as np

from camcue.data.render import textures
from camcue.data.render.light import NOON
from camcue.data.render.model import Material, Turn, Y, box, move, patch, place
from camcue.data.render.scene import Scene, assemble

KINDS = ("street",)


def make_scene(seed: int, kind: str | None = None) -> Scene:
    """The scene of a seed."""
    rng = np.random.default_rng(seed)
    model = patch(4000, 4000, Material((0.7, 0.65, 0.6), textures.courses(4, 6), 3))
    for angle in np.linspace(0, 2 * np.pi, 70):
        away = rng.uniform(14, 40)
        wall = Material(rng.uniform(0.3, 1, 3), textures.courses(4, 8), 3)
        size = rng.uniform(2, 5), rng.uniform(0.1, 0.6) * away, rng.uniform(2, 5)
        model += box(size, wall, (away * np.sin(angle), 0, away * np.cos(angle)))
    subject = box((1.5, 2, 1.5), Material((0.9, 0.3, 0.2), textures.courses(4, 8), 2))
    model += place(move(subject, Turn(Y, (1, 0, 0), 0.5)), (0, 0, 12))
    return assemble(model, replace(NOON, sun_azimuth=rng.uniform(1.5, 4.5)), rng, 1.8)
