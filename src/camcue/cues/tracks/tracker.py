"""Follows corners through a segment's frames with pyramidal Lucas-Kanade."""

from typing import Any

import cv2
import numpy as np

FRAMES = 9
LONG_SIDE_PX = 320
MAX_TRACKS = 128

_BORDER_PX = 5
_MIN_CORNER = 1.5e-5  # smaller eigenvalue of the structure tensor; half a grey level a pixel
_CLEAR_CORNER = 1e-4  # stronger than what compression leaves on a blank wall
_MAX_ROUND_TRIP_PX = 0.7
_MAX_MISMATCH = 0.75  # of a patch's own contrast; unrelated noise scores about 1
_APART_PX = 6  # of a new track from any other
_PATCH_XY = np.mgrid[-3:4:2, -3:4:2].reshape(2, -1).T
_PLANE = np.insert(_PATCH_XY, 0, 1, axis=1)
_LESS_PLANE = np.eye(len(_PLANE)) - _PLANE @ np.linalg.pinv(_PLANE)
_LUCAS_KANADE: dict[str, Any] = {
    # OpenCV takes 8 pixels of a row at once. A larger window blurs parallax, so a dolly seems to zoom.
    "winSize": (8, 8),
    "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.02),
    "flags": cv2.OPTFLOW_USE_INITIAL_FLOW,
    "minEigThreshold": 1e-5,
}


def track(frames: np.ndarray) -> np.ndarray:
    """Tracks through grey `frames` (T, H, W): (MAX_TRACKS, T, 2) in pixels, NaN where unseen.

    They start in the middle frame and run both ways, so a clip played backwards gives the same ones.
    """
    middle = len(frames) // 2
    seeds = _corners(frames[middle])
    forward, backward = _follow(frames[middle:], seeds), _follow(frames[middle::-1], seeds)

    n, late, early = len(seeds), len(forward), len(backward)
    tracks = np.full((late + early - n + MAX_TRACKS, len(frames), 2), np.nan, np.float32)
    tracks[:late, middle:] = forward
    tracks[:n, middle::-1] = backward[:n]
    tracks[late : late + early - n, middle::-1] = backward[n:]

    # Keep the tracks that are long, or that cover steps which few others do.
    seen = np.isfinite(np.diff(tracks[..., 0]))
    worth = (seen / seen.sum(axis=0).clip(min=1)).sum(axis=1)
    return tracks[np.argsort(-worth, kind="stable")[:MAX_TRACKS]]


def _corners(frame: np.ndarray) -> np.ndarray:
    """Up to MAX_TRACKS corners (n, 2), spread so that a plain background counts beside a busy subject."""
    strength = cv2.cornerMinEigenVal(frame, 5)
    peaks = (strength == cv2.dilate(strength, np.ones((7, 7), np.uint8))) & (strength > _MIN_CORNER)
    peaks &= np.count_nonzero(strength[peaks] > _CLEAR_CORNER) >= 3  # faint ones count only beside real ones
    ys, xs = np.nonzero(peaks[_BORDER_PX:-_BORDER_PX, _BORDER_PX:-_BORDER_PX])
    ys, xs = ys + _BORDER_PX, xs + _BORDER_PX
    values = strength[ys, xs]

    # Each cell of a grid gives its best corner before any gives its second, unless that is far stronger.
    cell_px = np.sqrt(frame.size / MAX_TRACKS)
    height, width = frame.shape  # the grid is centred, so that a mirrored picture gets the same corners
    cells = np.round((ys - (height - 1) / 2) / cell_px) * width + np.round((xs - (width - 1) / 2) / cell_px)
    by_cell = np.lexsort((-values, cells))
    rank = np.arange(len(cells)) - np.searchsorted(cells[by_cell], cells[by_cell])
    best = by_cell[np.argsort(rank - 0.25 * np.log(values[by_cell]))[:MAX_TRACKS]]
    return np.stack([xs[best], ys[best]], axis=1).astype(np.float32)


def _follow(frames: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Tracks (n, T, 2) from `seeds` in the first frame, then any that were started to replace lost ones."""
    tracks = np.full((len(seeds), len(frames), 2), np.nan, np.float32)
    tracks[:, 0] = seeds
    for k in range(len(frames) - 1):
        alive = np.isfinite(tracks[:, k, 0])
        if k and alive.sum() < 0.4 * max(len(seeds), MAX_TRACKS / 4):
            corners = _corners(frames[k])
            gaps_px = np.abs(corners[:, None] - tracks[alive, k]).max(axis=2).min(axis=1, initial=np.inf)
            fresh = np.full((np.sum(gaps_px > _APART_PX), len(frames), 2), np.nan, np.float32)
            fresh[:, k] = corners[gaps_px > _APART_PX]
            tracks = np.concatenate([tracks, fresh])
            alive = np.isfinite(tracks[:, k, 0])
        if alive.any():
            tracks[alive, k + 1] = _step(frames[k], frames[k + 1], tracks[alive, k])
    return tracks


def _step(before: np.ndarray, after: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Where `points` (n, 2) went, or NaN."""
    found = _match(before, after, points, points)
    if _mostly_lost(found):  # perhaps the light changed
        before, after = _even_light(before), _even_light(after)
        found = np.where(np.isnan(found), _match(before, after, points, points), found)
    if _mostly_lost(found):  # perhaps the picture jumped further than the pyramid reaches
        small = [cv2.pyrDown(cv2.pyrDown(frame)).astype(np.float32) for frame in (before, after)]
        jump_px = 4 * np.array(cv2.phaseCorrelate(small[0], small[1])[0], np.float32)
        jumped = _match(before, after, points, points + jump_px)
        found = min(found, jumped, key=lambda candidate: np.isnan(candidate).sum())
    return found


def _mostly_lost(found: np.ndarray) -> bool:
    return bool(np.isnan(found).mean() > 0.6)


def _even_light(frame: np.ndarray) -> np.ndarray:
    detail = cv2.subtract(frame, cv2.blur(frame, (41, 41)), dtype=cv2.CV_16S)
    return cv2.convertScaleAbs(detail, alpha=24 / max(float(detail.std()), 4.0), beta=128)


def _match(before: np.ndarray, after: np.ndarray, points: np.ndarray, guess: np.ndarray) -> np.ndarray:
    found, ok, mismatch = cv2.calcOpticalFlowPyrLK(
        before, after, points, guess.copy(), maxLevel=4, **_LUCAS_KANADE
    )
    back, _, _ = cv2.calcOpticalFlowPyrLK(after, before, found, points.copy(), maxLevel=1, **_LUCAS_KANADE)
    limit_px = np.array(before.shape[::-1]) - 3
    good = (
        (np.hypot(*(back - points).T) < _MAX_ROUND_TRIP_PX)
        & (np.where(ok, mismatch, np.inf)[:, 0] < _MAX_MISMATCH * _contrast(before, points))
        & ((found >= 2) & (found <= limit_px)).all(axis=1)
    )
    return np.where(good[:, None], found, np.nan)


def _contrast(frame: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The standard deviation of the patch about each point, less its slope, from every second pixel."""
    centres = points.round().astype(int) @ [1, frame.shape[1]]
    frame = cv2.blur(frame, (2, 2))  # as a window of even size sees it, between its pixels
    patches = frame.take(centres[:, None] + _PATCH_XY @ [1, frame.shape[1]], mode="clip")
    detail = patches @ _LESS_PLANE
    return np.sqrt(np.vecdot(detail, detail) / len(_PATCH_XY))
