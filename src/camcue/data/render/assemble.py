"""From a model to a scene: gather its faces and textures, bake its light, and measure its depth."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from camcue.data.render import textures
from camcue.data.render.atlas import build_atlas, card_levels
from camcue.data.render.draw import draw
from camcue.data.render.light import Light, bake_ground, paint_sky
from camcue.data.render.model import Layer, Model, Motion, Part, normals_of
from camcue.data.render.raster import BASIS, View
from camcue.data.render.scene import START_C2W, Faces, Scene, compose, transform


def assemble(
    model: Model, light: Light, rng: np.random.Generator, eye_m: float, reach_m: float = 50.0
) -> Scene:
    """The scene of a model, for a camera `eye_m` above the origin. Shadows are baked out to `reach_m`."""
    counts = [len(part.corners) for part in model]
    materials = [part.material for part in model]
    corners = np.concatenate([part.corners for part in model])
    uvs = _texture_coordinates(corners, np.repeat([m.tile_m or np.nan for m in materials], counts))

    # Parts that never move are put in place now; the others share a rig where they move alike.
    rigs: dict[tuple[int, ...], tuple[Motion, ...]] = {(): ()}
    fixed, keys = zip(*map(_split_motions, model), strict=True)
    corners = transform(corners, np.repeat(compose(fixed, 0.0), counts, axis=0))
    rigs |= {key: part.motions[-len(key) :] for part, key in zip(model, keys, strict=True) if key}
    rig_numbers = {key: number for number, key in enumerate(rigs)}

    images: dict[bool, dict[int, tuple[int, np.ndarray]]] = defaultdict(dict)  # tiles and cards apart
    slots = []
    for material in materials:
        image = textures.plain() if material.texture is None else material.texture
        known = images[material.layer == Layer.SOLID]
        slots.append(known.setdefault(id(image), (len(known), image))[0])
    pictures = [card_levels(image) for _, image in images[False].values()]

    columns = [[getattr(m, name) for m in materials] for name in ("colour", "gloss", "glow", "layer")]
    columns += [slots, [rig_numbers[key] for key in keys]]
    faces = Faces(corners, normals_of(corners), uvs, *(np.repeat(c, counts, axis=0) for c in columns))

    still = faces.rigs == 0
    solids, billboards = still & (faces.layers == Layer.SOLID), still & (faces.layers == Layer.BILLBOARD)
    # A billboard that glows is a lamp's halo, and lights the ground; any other casts a shadow.
    halos = corners[billboards & (faces.glow > 0)]
    lamps = [(*halo.mean(axis=0)[::2], 0.6 * halo[3, 1]) for halo in halos]
    casters = [
        (corners[k], pictures[faces.textures[k]][4]) for k in np.flatnonzero(billboards & (faces.glow == 0))
    ]
    ground_light = bake_ground(light, reach_m, corners[solids], casters, lamps, rng)

    scene = Scene(
        depth=np.nan,
        eye_m=eye_m,
        faces=faces,
        rigs=list(rigs.values()),
        tiles=build_atlas([image for _, image in images[True].values()]),
        pictures=pictures,
        light=light,
        sky=paint_sky(light, rng),
        ground_light=build_atlas([ground_light]),
        reach_m=reach_m,
    )
    _, nearness = draw(scene, View(START_C2W, np.array([0, eye_m, 0]), 1.0, (64, 48)), *scene.posed(0.0))
    return replace(scene, depth=float(1 / np.median(nearness[nearness > 0])))


def _split_motions(part: Part) -> tuple[tuple[Motion, ...], tuple[int, ...]]:
    """The fixed transforms that a part's motions open with, and the identities of the rest."""
    moving = (k for k, motion in enumerate(part.motions) if not isinstance(motion, np.ndarray))
    first = next(moving, len(part.motions))
    return part.motions[:first], tuple(map(id, part.motions[first:]))


def _texture_coordinates(corners: np.ndarray, tile_m: np.ndarray) -> np.ndarray:
    """Tiles start at a face's first corner and run along its first edge; NaN stretches one over it."""
    offsets = corners[:, BASIS] - corners[:, :1]
    across = offsets[:, 1] / np.linalg.norm(offsets[:, 1], axis=1, keepdims=True)
    down = np.cross(normals_of(corners), across)
    uvs = offsets @ np.stack([across, down], axis=2) / tile_m[:, None, None]
    uvs -= np.round(uvs[:, 1:].mean(axis=1, keepdims=True))  # small numbers survive float32
    return np.where(np.isnan(uvs), [(0, 1), (1, 1), (0, 0)], uvs)
