"""Filming a scene along a camera path."""

from collections.abc import Iterator

import cv2
import numpy as np

from camcue.data.render.draw import draw
from camcue.data.render.raster import View
from camcue.data.render.scene import START_C2W, Scene
from camcue.motion.trajectory import CameraPath

_MIN_HEIGHT_M = 0.5
_BLUR_STEPS = 7
_TONE_CURVE = np.rint(255 * np.linspace(0, 1, 256) ** 0.84).astype(np.uint8)  # opens the shadows


def render(
    scene: Scene, path: CameraPath, size_wh: tuple[int, int], *, shutter_s: float = 0.0, grain: float = 0.0
) -> Iterator[np.ndarray]:
    """An RGB frame, uint8 (H, W, 3), for each pose of a path.

    The path is relative to the scene's start pose, with positions in multiples of `scene.depth`. One
    that would go underground is raised as a whole. `shutter_s` blurs the camera's motion over that
    long, and `grain` is the deviation of added noise, in grey levels.
    """
    positions = scene.depth * path.positions_xyz @ START_C2W.T
    positions[:, 1] += max(scene.eye_m, _MIN_HEIGHT_M - positions[:, 1].min())
    poses = zip(START_C2W @ path.rotations_c2w, positions, path.focals, strict=True)
    views = [View(rotation, position, float(focal), size_wh) for rotation, position, focal in poses]
    rng = np.random.default_rng(0)
    for k, (view, time_s) in enumerate(zip(views, path.times_s, strict=True)):
        image, nearness = draw(scene, view, *scene.posed(time_s))
        if shutter_s and len(views) > 1:
            other = k - 1 if k else 1
            image = _blur(image, nearness, view, views[other], shutter_s / abs(path.times_s[other] - time_s))
        frame = cv2.LUT(cv2.cvtColor(image, cv2.COLOR_RGBA2RGB), _TONE_CURVE)
        if grain:
            noise = grain * rng.standard_normal((*frame.shape[:2], 1), np.float32)
            frame = (frame + noise).round().clip(0, 255).astype(np.uint8)
        yield frame


def _blur(image: np.ndarray, nearness: np.ndarray, view: View, other: View, share: float) -> np.ndarray:
    """Smear each pixel along a `share` of its way to where a neighbouring view sees it."""
    offset = (view.position_xyz - other.position_xyz)[:, None, None]
    there = np.tensordot(other.to_pixels, view.rays() + offset * nearness, 1)
    here = np.indices(nearness.shape)[::-1]
    flow = share * (there[:2] / there[2].clip(0.1) - here)
    total = np.zeros(image.shape, np.float32)
    for along in np.linspace(-0.5, 0.5, _BLUR_STEPS):
        x, y = (here + along * flow).astype(np.float32)
        total += cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return cv2.convertScaleAbs(total, alpha=1 / _BLUR_STEPS)
