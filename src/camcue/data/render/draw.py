"""One view of a scene: the sky, the solids, their reflections, and then the cards from back to front."""

import cv2
import numpy as np

from camcue.data.render.atlas import MAX_LOOKUPS, look_up
from camcue.data.render.light import LAMP_COLOUR
from camcue.data.render.model import Layer, normals_of, turned_to_face
from camcue.data.render.raster import BASIS, SAMPLES_XY, Outlines, View, outline, rasterise
from camcue.data.render.scene import Scene

_MAX_HAZE = 0.8  # so that the farthest mountains still show


def draw(scene: Scene, view: View, corners: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The picture, RGBA (H, W, 4), and its inverse depth (H, W), for faces posed as given."""
    width, height = view.size_wh
    solids = np.flatnonzero(scene.faces.layers == Layer.SOLID)
    seen = outline(view, corners[solids], normals[solids])
    hits, nearness = rasterise(seen, view.size_wh)
    table = _face_table(scene, seen, solids[seen.index], corners, normals)

    # Each face is shaded once in a pixel, and weighs as much as the samples that it covers.
    hits = hits.reshape(len(hits), -1)
    same = hits[:, None] == hits
    leads = (hits >= 0) & ~np.stack([same[k, :k].any(axis=0) for k in range(len(hits))])
    samples = np.flatnonzero(leads)
    pixels, faces = samples % (width * height), hits.take(samples)
    y, x = (v.astype(np.float32) for v in np.divmod(pixels, width))
    shaded = np.empty((5, len(samples)), np.float32)
    for start in range(0, len(samples), MAX_LOOKUPS):
        batch = slice(start, start + MAX_LOOKUPS)
        shaded[:, batch] = _shade(scene, table.take(faces[batch], axis=1), x[batch], y[batch])
    shaded *= same.sum(axis=1, dtype=np.uint8).take(samples) / np.float32(len(hits))
    totals = np.zeros((len(shaded), height, width), np.float32)
    for total, channel in zip(totals, shaded, strict=True):
        np.add.at(total.ravel(), pixels, channel)
    red, green, blue, gloss, ripple = totals

    rays = view.rays()
    elevation = np.arctan2(rays[1], cv2.magnitude(rays[0], rays[2]))
    rows, columns = (side - 1 for side in scene.sky.shape[:2])
    sky_xy = cv2.phase(rays[2], rays[0]) * (columns / (2 * np.pi)), elevation * (rows / (np.pi / 2))
    sky = cv2.remap(scene.sky, *sky_xy, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    open_sky = (hits < 0).sum(axis=0, dtype=np.uint8).reshape(height, width) * np.uint8(255 // len(hits))
    solid = cv2.merge([cv2.convertScaleAbs(channel, alpha=255) for channel in (red, green, blue, gloss)])
    image = cv2.add(solid, _scaled(sky, open_sky))

    if view.position_xyz[1] > 0 and gloss.any():
        mirror, _ = draw(scene, view.mirrored((-(-width // 2), -(-height // 2))), corners, normals)
        mirror = cv2.resize(cv2.GaussianBlur(mirror, (3, 5), 0), view.size_wh)
        y, x = np.indices((height, width), np.float32)
        shift = ripple * np.sin(-elevation) * np.float32(view.focal * max(view.size_wh))
        mirror = cv2.remap(mirror, x + shift / 4, y + shift, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        share = gloss * (1 + 1.3 * elevation).clip(0.3, 1)  # most at a glancing angle
        image = cv2.blendLinear(mirror, image, share, 1 - share)

    _draw_cards(image, nearness, scene, view, corners)
    return image, nearness[0]


def _face_table(
    scene: Scene, seen: Outlines, index: np.ndarray, corners: np.ndarray, normals: np.ndarray
) -> np.ndarray:
    """What `_shade` needs of each face, a column each."""
    faces, basis = scene.faces, corners[index][:, BASIS]
    on_ground = basis[..., ::2] / (2 * scene.reach_m) + 0.5
    heights_m = basis[..., 1:2]
    values = np.concatenate([faces.uvs[index], on_ground, heights_m, np.ones_like(heights_m)], axis=2)
    planes = seen.weights.mT @ values  # each value over depth is linear in (x, y, 1)
    sky, sun = scene.light.on(normals[index])
    glow, colours = faces.glow[index, None], faces.colours[index]
    lit = [colours * (sky * (1 - glow) + glow), colours * sun * (1 - glow), colours * LAMP_COLOUR]
    columns = [planes.reshape(-1, 18), *lit, faces.textures[index], faces.gloss[index]]
    return np.ascontiguousarray(np.column_stack(columns).T, np.float32)


def _shade(scene: Scene, table: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Red, green, blue, gloss and ripple (5, n) at pixels, given the table's column for each."""
    a, b, c, by_sky, by_sun, by_lamps, (tile, gloss) = np.split(table, [6, 12, 18, 21, 24, 27])
    values = a * x + b * y + c
    depth = 1 / np.maximum(values[5], 1e-4)
    values *= depth
    per_x, per_y = ((slope[:4] - values[:4] * slope[5]) * depth for slope in (a, b))
    texel = look_up(scene.tiles, tile, values[:2], per_x[:2], per_y[:2])
    sun, sky, lamps, _ = look_up(scene.ground_light, 0, values[2:4], per_x[2:], per_y[2:])

    # The ground's light fades towards its map's edge, and up the things that stand on it.
    mapped = (8 - 16 * np.abs(values[2:4] - 0.5).max(axis=0)).clip(0, 1)
    rise = np.exp(np.abs(values[4]) * (-1 / 3))
    low = mapped * np.square(np.square(np.square(rise)))
    light = (
        by_sky * (1 - low * (1 - sky))
        + by_sun * (1 - low * (1 - sun))
        + by_lamps * (lamps * sky * mapped * rise)
    )
    colour = texel[:3] * (light + (1 - light) * texel[3])
    colour += (np.array(scene.light.horizon, np.float32)[:, None] - colour) * _haze(scene, depth)
    return np.vstack([colour, gloss, gloss * (texel[1] - 0.75)])


def _haze(scene: Scene, depth: np.ndarray) -> np.ndarray:
    return _MAX_HAZE * depth / (depth + scene.light.haze_m)


def _draw_cards(
    image: np.ndarray, nearness: np.ndarray, scene: Scene, view: View, corners: np.ndarray
) -> None:
    """Blends them into `image` in place; their opaque parts go into `nearness` (4, H, W)."""
    faces = scene.faces
    index = np.flatnonzero(faces.layers != Layer.SOLID)
    upright = faces.layers[index] == Layer.BILLBOARD
    corners = np.where(
        upright[:, None, None], turned_to_face(corners[index], view.position_xyz), corners[index]
    )
    seen = outline(view, corners, normals_of(corners))
    index, upright = index[seen.index], upright[seen.index]
    # By distance and not by depth, so that turning the camera never reorders them.
    distance = np.linalg.norm((corners[seen.index].mean(axis=1) - view.position_xyz)[:, ::2], axis=1)

    glow, haze = faces.glow[index, None], _haze(scene, distance)[:, None]
    light = np.add(scene.light.skylight, 0.75 * np.array(scene.light.sunlight)) * (1 - glow) + glow
    tints = np.tile(np.eye(4, dtype=np.float32), (len(index), 1, 1))  # act on premultiplied RGBA
    tints[:, [0, 1, 2], [0, 1, 2]] = faces.colours[index] * light * (1 - haze)
    tints[:, :3, 3] = haze * scene.light.horizon
    to_picture = np.array([(0, 1, 0), (1, 1, 0), (1, 1, 1)]) @ seen.weights
    height_m = np.linalg.norm(corners[seen.index, 3] - corners[seen.index, 0], axis=1)
    height_px = height_m * view.focal * max(view.size_wh)
    height_px /= seen.points[..., 2].mean(axis=1).clip(0.1)
    planes = seen.nearness.astype(np.float32)
    offsets = (planes[:, :2] @ SAMPLES_XY.T + planes[:, 2:]).astype(np.float32)[..., None, None]
    steps = np.arange(max(view.size_wh), dtype=np.float32)

    for k in np.lexsort([-distance, upright]):
        left, top, right, bottom = seen.boxes[k].tolist()
        own = offsets[k] + planes[k, 1] * steps[top:bottom, None] + planes[k, 0] * steps[left:right]
        in_front = (own > nearness[:, top:bottom, left:right]).view(np.uint8)
        if not in_front.any():
            continue
        levels = scene.pictures[faces.textures[index[k]]]
        picture = levels[min(max(int(2 * np.log2(len(levels[0]) / height_px[k]) + 0.7), 0), len(levels) - 1)]
        rows, columns = picture.shape[:2]
        warp = np.array([(columns, 0, -0.5), (0, rows, -0.5), (0, 0, 1)]) @ to_picture[k]
        warp[:, 2] += warp[:, :2] @ (left, top)
        card = cv2.warpPerspective(
            picture, warp, (right - left, bottom - top), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        cover = cv2.convertScaleAbs(in_front.sum(axis=0, dtype=np.uint8), alpha=64)
        card = _scaled(cv2.transform(card, tints[k]), cover)
        np.copyto(nearness[0, top:bottom, left:right], own[0], where=card[..., 3] > 200)
        window = image[top:bottom, left:right]
        window[:] = cv2.add(card, _scaled(window, ~card[..., 3]))


def _scaled(rgba: np.ndarray, share: np.ndarray) -> np.ndarray:
    """An image times a one-channel image, in which 255 stands for 1."""
    return cv2.multiply(rgba, cv2.merge([share] * 4), scale=1 / 255)
