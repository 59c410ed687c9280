"""A scene as arrays, ready to draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from camcue.data.render.light import Light
from camcue.data.render.model import Motion, normals_of

# A level camera that looks along +z. Its y points down and the world's up.
START_C2W = np.diag([1.0, -1.0, 1.0])


@dataclass(frozen=True)
class Faces:
    """Every face of a scene, as it stands before any motion."""

    corners: np.ndarray  # (N, 4, 3)
    normals: np.ndarray  # (N, 3)
    uvs: np.ndarray  # (N, 3, 2), at the `BASIS` corners
    colours: np.ndarray  # (N, 3)
    gloss: np.ndarray  # (N,)
    glow: np.ndarray  # (N,)
    layers: np.ndarray  # (N,)
    textures: np.ndarray  # (N,): a solid's tile in the atlas, or a card's picture
    rigs: np.ndarray  # (N,): which chain of motions moves it; 0 for none


@dataclass(frozen=True, eq=False, repr=False)
class Scene:
    """A world around a level start pose, which looks at the main subject."""

    depth: float  # metres: the median over what the start pose sees with a 53 degree lens, sky aside
    eye_m: float  # the start pose's height
    faces: Faces
    rigs: Sequence[tuple[Motion, ...]]
    tiles: np.ndarray  # an atlas
    pictures: Sequence[list[np.ndarray]]  # each card's levels
    light: Light
    sky: np.ndarray
    ground_light: np.ndarray  # an atlas of one tile, which spans +-`reach_m`
    reach_m: float

    def posed(self, time_s: float) -> tuple[np.ndarray, np.ndarray]:
        """Every face's corners and normal at a time."""
        corners, normals = self.faces.corners.copy(), self.faces.normals.copy()
        moving = np.flatnonzero(self.faces.rigs)
        corners[moving] = transform(corners[moving], compose(self.rigs, time_s)[self.faces.rigs[moving]])
        normals[moving] = normals_of(corners[moving])
        return corners, normals


def compose(chains: Sequence[tuple[Motion, ...]], time_s: float) -> np.ndarray:
    """Each chain of motions as one transform, (K, 4, 4)."""
    motions = {id(motion): motion for chain in chains for motion in chain}
    matrices = {key: m if isinstance(m, np.ndarray) else m.matrix(time_s) for key, m in motions.items()}
    composed = np.tile(np.eye(4), (len(chains), 1, 1))
    for k, chain in enumerate(chains):
        for motion in chain:
            composed[k] = matrices[id(motion)] @ composed[k]
    return composed


def transform(corners: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    return corners @ matrices[:, :3, :3].mT + matrices[:, None, :3, 3]
