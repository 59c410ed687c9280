"""Times of day: the sky, the light on each face, and the shadows on the ground."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from camcue.data.render.model import Colour, Y, turned_to_face
from camcue.data.render.textures import mix, noise, pick, to_bytes

LAMP_COLOUR = np.array([1.0, 0.72, 0.42])
_MAP_PX = 1024


@dataclass(frozen=True)
class Light:
    sun_elevation: float  # radians
    sunlight: Colour
    skylight: Colour
    zenith: Colour
    horizon: Colour  # also the colour of haze
    cloud: Colour
    lamps_on: bool = False
    sun_azimuth: float = 0.0  # radians from +z towards +x
    haze_m: float = 400.0

    @property
    def to_sun(self) -> np.ndarray:
        level = np.cos(self.sun_elevation)
        x, z = level * np.sin(self.sun_azimuth), level * np.cos(self.sun_azimuth)
        return np.array([x, np.sin(self.sun_elevation), z])

    def on(self, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sky's and the sun's light on faces, (N, 3) each."""
        # The sky is brighter on one side, so that faces in shade still differ from one another.
        openness = 0.92 + normals @ (0.08, 0.16, -0.04)
        facing = np.sqrt((normals @ self.to_sun).clip(0))  # the root stands in for gamma
        return np.outer(openness, self.skylight), np.outer(facing, self.sunlight)


NOON = Light(0.8, (0.58, 0.52, 0.4), (0.56, 0.6, 0.68), (0.16, 0.4, 0.8), (0.74, 0.85, 0.94), (1, 1, 1))
MORNING = Light(
    0.5, (0.68, 0.58, 0.4), (0.55, 0.59, 0.67), (0.26, 0.5, 0.8), (0.88, 0.88, 0.85), (1, 0.98, 0.93)
)
GOLDEN = Light(
    0.33, (0.86, 0.58, 0.26), (0.52, 0.52, 0.62), (0.24, 0.42, 0.7), (0.98, 0.8, 0.6), (1, 0.88, 0.72)
)
DUSK = Light(
    0.2, (0.5, 0.26, 0.14), (0.44, 0.42, 0.58), (0.14, 0.17, 0.44), (0.92, 0.56, 0.46), (1, 0.62, 0.5), True
)
NIGHT = Light(
    0.6, (0.1, 0.13, 0.2), (0.3, 0.32, 0.46), (0.03, 0.05, 0.17), (0.2, 0.22, 0.42), (0.3, 0.3, 0.48), True
)
DAYLIGHTS = (NOON, MORNING, GOLDEN)


def pick_light(rng: np.random.Generator, options: Sequence[Light]) -> Light:
    """One of the options, with the sun to one side and mostly behind the camera."""
    return replace(pick(rng, options), sun_azimuth=pick(rng, (-1, 1)) * rng.uniform(1.5, 2.6))


def paint_sky(light: Light, rng: np.random.Generator) -> np.ndarray:
    """The upper half of a panorama, RGBA: azimuth across from 0, elevation down from the horizon."""
    elevation = np.linspace(0, np.pi / 2, 256, dtype=np.float32)[:, None]
    azimuth = np.linspace(0, 2 * np.pi, 1024, dtype=np.float32)
    x, y, z = np.cos(elevation) * np.sin(azimuth), np.sin(elevation), np.cos(elevation) * np.cos(azimuth)
    sky = mix(light.horizon, light.zenith, (1 - np.exp(-3.8 * y)) * np.ones_like(x))

    # Clouds lie on a shallow dome; their density a little higher up says how lit they are.
    field = noise(rng, 512, roughness=0.75, cells=4)
    density, above = (
        cv2.remap(field, x * reach, z * reach, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        for reach in (130 / (y + 0.2), 130 / (y + 0.21))
    )
    cover = ((density - rng.uniform(0.1, 0.7)) * 0.9).clip(0, 1) * (y * 9).clip(0, 1)
    shaded = 0.6 * np.array(light.cloud) + 0.3 * np.array(light.zenith)
    sky = mix(sky, mix(light.cloud, shaded, (0.25 + 0.6 * (above - density)).clip(0, 1)), cover)

    sun_x, sun_y, sun_z = light.to_sun.astype(np.float32)
    away = 1 - (x * sun_x + y * sun_y + z * sun_z)
    glare = 0.35 * np.exp(-14 * away) + 6 * np.exp(-2500 * away) * (1 - cover)
    return to_bytes(sky + glare[..., None] * np.array(light.sunlight, np.float32))


def bake_ground(
    light: Light,
    reach_m: float,
    solids: np.ndarray,
    cards: list[tuple[np.ndarray, np.ndarray]],
    lamps_xzr: list[tuple[float, float, float]],
    rng: np.random.Generator,
) -> np.ndarray:
    """How much sun, sky and lamplight (R, G and B) reach the ground within `reach_m` of the origin.

    `solids` are faces (N, 4, 3), `cards` pairs of corners and picture, and a lamp is (x, z, radius).
    """
    px_per_m = _MAP_PX / (2 * reach_m)

    def on_map(points: np.ndarray, towards: np.ndarray) -> np.ndarray:
        return ((points - points[..., 1:2] * towards / towards[1])[..., ::2] + reach_m) * px_per_m - 0.5

    def cast(faces: np.ndarray, towards: np.ndarray) -> np.ndarray:
        mask = np.zeros((_MAP_PX, _MAP_PX), np.uint8)
        for polygon in (16 * on_map(faces, towards)).astype(np.int32):
            cv2.fillConvexPoly(mask, polygon, 255, shift=4)
        return mask

    heights_m = solids[..., 1]
    raised = (heights_m.max(axis=1) > 0.06) & (np.abs(solids).max(axis=(1, 2)) < 2 * reach_m)
    shadow = cast(solids[raised], light.to_sun)
    contact = cast(solids[raised & (heights_m.min(axis=1) < reach_m / 12)], Y)
    for corners, picture in cards:
        outline = on_map(turned_to_face(corners[None], 1e5 * light.to_sun)[0], light.to_sun)
        left, top, width, height = cv2.boundingRect(outline.clip(0, _MAP_PX - 1).astype(np.float32))
        rows, columns = picture.shape[:2]
        source = np.array([(0, rows), (columns, rows), (columns, 0)], np.float32)
        affine = cv2.getAffineTransform(source, (outline[:3] - (left, top)).astype(np.float32))
        window = shadow[top : top + height, left : left + width]
        np.maximum(window, cv2.warpAffine(picture, affine, (width, height))[..., 3], out=window)

    x = np.linspace(-reach_m, reach_m, _MAP_PX // 4, dtype=np.float32)
    pools = np.zeros((len(x), len(x)), np.float32)
    for lamp_x, lamp_z, radius in lamps_xzr:
        pools += np.outer(np.exp(-(((x - lamp_z) / radius) ** 2)), np.exp(-(((x - lamp_x) / radius) ** 2)))
    mottle = 0.92 + 0.04 * noise(rng, len(x), roughness=0.4, cells=8)  # hides the repeats of the tiles
    lamps, shade = (cv2.resize(small, shadow.shape) for small in (255 * pools, mottle))
    sun = 255 - cv2.GaussianBlur(shadow, (0, 0), 1.0)
    sky = 255 - 0.55 * cv2.blur(cv2.blur(contact, (9, 9)), (9, 9)).astype(np.float32)
    channels = [cv2.convertScaleAbs(v) for v in (sun * shade, sky * shade, lamps)]
    return cv2.merge([*channels, sun])
