"""Projection, and a z-buffer that fills every face at once, with no loop over faces."""

from dataclasses import dataclass
from typing import Self

import numpy as np

NEAR_M = 0.1
SAMPLES_XY = np.array([(-1, -3), (3, -1), (-3, 1), (1, 3)]) / 8  # a rotated grid inside each pixel
BASIS = [0, 1, 3]  # the corners that span a face's plane
_FACE_BITS = 16
_DEPTH_UNIT = 2.0**-36  # of inverse depth in the z-buffer, per metre


@dataclass(frozen=True)
class View:
    """A pinhole camera. Pixel centres lie on whole coordinates."""

    rotation_c2w: np.ndarray
    position_xyz: np.ndarray
    focal: float  # in long sides of the picture
    size_wh: tuple[int, int]

    @property
    def to_pixels(self) -> np.ndarray:
        """Takes a direction in the world to (x, y, 1) times its depth."""
        width, height = self.size_wh
        focal_px = self.focal * max(width, height)
        intrinsics = np.array([[focal_px, 0, (width - 1) / 2], [0, focal_px, (height - 1) / 2], [0, 0, 1]])
        return intrinsics @ self.rotation_c2w.T

    def project(self, points: np.ndarray) -> np.ndarray:
        return ((points - self.position_xyz).reshape(-1, 3) @ self.to_pixels.T).reshape(points.shape)

    def rays(self) -> np.ndarray:
        """Each pixel's direction in the world, at unit depth, (3, H, W)."""
        x, y = (np.arange(side, dtype=np.float32) for side in self.size_wh)
        a, b, c = np.linalg.inv(self.to_pixels).T.astype(np.float32)[..., None, None]
        return a * x + (b * y[:, None] + c)

    def mirrored(self, size_wh: tuple[int, int]) -> Self:
        """The camera's image in the ground, which sees what the ground reflects."""
        flip = np.array([1, -1, 1])
        return type(self)(self.rotation_c2w * flip[:, None], self.position_xyz * flip, self.focal, size_wh)


@dataclass(frozen=True)
class Outlines:
    """The faces that look at a camera and reach into its picture."""

    index: np.ndarray  # (N,) among the faces given
    points: np.ndarray  # (N, 4, 3), projected
    boxes: np.ndarray  # (N, 4): left, top, right, bottom; the last two exclusive
    weights: np.ndarray  # (N, 3, 3): takes (x, y, 1) to the weights of the `BASIS` corners, over depth

    @property
    def nearness(self) -> np.ndarray:
        """Each face's inverse depth, as the coefficients of (x, y, 1)."""
        return self.weights.sum(axis=1)


def outline(view: View, corners: np.ndarray, normals: np.ndarray) -> Outlines:
    index = np.flatnonzero(np.einsum("ni,ni->n", normals, view.position_xyz - corners[:, 0]) > 1e-4)
    points = view.project(corners[index])
    x, y, z = np.ascontiguousarray(points.T)  # (4, N)
    width, height = view.size_wh
    inside = np.stack([z > NEAR_M, x > -z, y > -z, x < width * z, y < height * z]).any(axis=1).all(axis=0)
    index, points = index[inside], points[inside]

    # The box is that of the corners in front, and of the edges' crossings of the near plane.
    start = np.ascontiguousarray(points.T)
    step = np.roll(start, -1, axis=1) - start
    with np.errstate(divide="ignore", invalid="ignore"):
        along = (NEAR_M - start[2]) / step[2]
        crossings = np.where((along > 0) & (along < 1), (start + along * step)[:2] / NEAR_M, np.nan)
        xy = np.concatenate([np.where(start[2] > NEAR_M, start[:2] / start[2], np.nan), crossings], axis=1)
    low, high = np.fmin.reduce(xy, axis=1) + 0.5, np.fmax.reduce(xy, axis=1) + 1.5
    boxes = np.concatenate([low, high]).T.clip(0, view.size_wh * 2).astype(int)
    return Outlines(index, points, boxes, np.linalg.inv(points[:, BASIS].mT))


def rasterise(faces: Outlines, size_wh: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The nearest face (-1 for none) and its inverse depth, at each sample of each pixel, (4, H, W)."""
    width, height = size_wh
    # A pixel is in a face when its ray is inside the planes through the camera and each edge.
    # That holds for faces that reach behind the camera too, so nothing needs clipping.
    edges = np.cross(faces.points, np.roll(faces.points, -1, axis=1))
    edges *= np.sign(np.einsum("ni,ni->n", edges[:, 0], faces.points[:, 3]))[:, None, None]
    near_plane = np.array([0, 0, 1 / NEAR_M]) - faces.nearness
    a, b, c = np.concatenate([edges, near_plane[:, None]], axis=1).T  # (5, N)
    a = np.where(a == 0, 1e-30, a)

    heights = faces.boxes[:, 3] - faces.boxes[:, 1]
    face = np.repeat(np.arange(len(heights)), heights)  # one entry for each row of each face
    row = _ranges(faces.boxes[:, 1], heights)
    slope, offset, opens = (np.repeat(v, heights, axis=1) for v in (-b / a, -(c + 1e-9) / a, a > 0))
    left_offset, right_offset = np.where(opens, offset, -np.inf), np.where(opens, np.inf, offset)
    per_x, per_y, at_origin = np.repeat(faces.nearness.T / _DEPTH_UNIT, heights, axis=1)

    # A key holds inverse depth above the face's number, so that one maximum settles both.
    keys = np.zeros((len(SAMPLES_XY), height, width), np.int64)
    key_step = per_x.astype(np.int64) << _FACE_BITS
    for buffer, (dx, dy) in zip(keys, SAMPLES_XY, strict=True):
        shift = slope * (row + dy) - dx
        left = np.ceil((shift + left_offset).max(axis=0)).clip(0, width)
        right = np.ceil((shift + right_offset).min(axis=0)).clip(left, width)
        lengths, first = (right - left).astype(int), row * width + left.astype(int)
        first_key = (per_x * (left + dx) + per_y * (row + dy) + at_origin).astype(np.int64) << _FACE_BITS
        pixels = _ranges(first, lengths)
        fragments = np.repeat(key_step, lengths)
        fragments *= pixels
        fragments += np.repeat(first_key + face + 1 - key_step * first, lengths)
        np.maximum.at(buffer.ravel(), pixels, fragments)
    nearness = keys.astype(np.float32) * np.float32(_DEPTH_UNIT / 2**_FACE_BITS)
    return keys.astype(np.uint16).astype(np.int32) - 1, nearness


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(start, start + length)` for each pair, end to end."""
    ranges = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    ranges += np.arange(len(ranges))
    return ranges
