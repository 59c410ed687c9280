"""The kinds of scene, and the scene of a seed."""

import numpy as np

from camcue.data.render.room import room
from camcue.data.render.scene import Scene
from camcue.data.render.towns import harbour, street
from camcue.data.render.wilds import desert, forest
from camcue.errors import CamcueError

_BUILDERS = {build.__name__: build for build in (street, forest, room, harbour, desert)}
KINDS = tuple(_BUILDERS)


def make_scene(seed: int, kind: str | None = None) -> Scene:
    """A scene whose layout, colours and light follow from the seed. Seeds take the `KINDS` in turn."""
    kind = kind or KINDS[seed % len(KINDS)]
    if kind not in KINDS:
        raise CamcueError(f"There is no {kind!r} scene; the kinds are {', '.join(KINDS)}.")
    return _BUILDERS[kind](np.random.default_rng(seed))
