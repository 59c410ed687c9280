"""Whether two frames show the same scene, whatever the camera or the light did in between."""

from dataclasses import dataclass

import cv2
import numpy as np

from camcue.video.bars import find_picture

_WIDTH_PX, _HEIGHT_PX = 128, 96
_GLANCE_PX = (64, 48)
_PLAINLY_ALIKE = 0.55  # a scene and its own mirror image reach 0.42
_NOISE = 1.0  # grey levels; fainter detail counts as none


@dataclass(frozen=True)
class Likeness:
    score: float  # near 1 within a shot; about 0.1 for unrelated pictures of any palette, 0 for blank ones
    shift: float  # how far the whole picture moved, as a share of its size


def likeness(first: np.ndarray, second: np.ndarray) -> Likeness:
    """The correlation of two grey images' detail once motion is undone."""
    crop = find_picture([first, second])
    small = (shrink(image[crop], (_WIDTH_PX, _HEIGHT_PX)).astype(np.float32) for image in (first, second))
    dim, bright = sorted(small, key=np.sum)
    if np.mean(bright > 245) > np.mean(dim > 245) + 0.1:
        # A flash burns detail out; burn as much of the other frame.
        dim = np.minimum(dim, float(np.quantile(dim, np.mean(bright <= 245))))
    # (H, W, 2): shapes to align by, and finer detail, which agrees less by chance, to judge by.
    a, b = (np.dstack([_band(image, 21), _band(image, 7)]) for image in (dim, bright))
    x, y = _best_shift(a[..., 1], b[..., 1])
    shift = float(np.hypot(x / _WIDTH_PX, y / _HEIGHT_PX))
    score = _aligned_correlation(a, b, x, y)
    # Optical flow follows parallax, roll and zoom, but only a little way, hence the head start.
    # That may have followed a subject, or nothing, so try without it too.
    if shift > 0.02 and (unshifted := _aligned_correlation(a, b, 0, 0)) > score:
        return Likeness(unshifted, 0.0)
    return Likeness(score, shift)


def plainly_alike(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether a shift alone matches them. It costs a tenth of `likeness`, and settles most fast moves."""
    crop = find_picture([first, second])
    a, b = (_band(shrink(image[crop], _GLANCE_PX).astype(np.float32), 5) for image in (first, second))
    return bool(_correlations(a, b).max() > _PLAINLY_ALIKE * (cv2.norm(a) * cv2.norm(b) + 0.01 * a.size))


def shrink(image: np.ndarray, size_px: tuple[int, int]) -> np.ndarray:
    """Each pixel is the mean of four samples: several times faster than a true mean, and near enough."""
    double = cv2.resize(image, (2 * size_px[0], 2 * size_px[1]))
    return cv2.resize(double, size_px, interpolation=cv2.INTER_AREA)


def _band(image: np.ndarray, size_px: int) -> np.ndarray:
    """Detail up to that size over local contrast, so exposure drops out and every region has one vote."""
    band = cv2.GaussianBlur(image, (3, 3), 0) - cv2.blur(image, (size_px, size_px))
    return band / np.sqrt(cv2.blur(band * band, (2 * size_px + 1,) * 2) + _NOISE**2)


def _correlations(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(H, W), for each shift. Phase correlation would amplify the noise of blurred frames."""
    return cv2.idft(cv2.mulSpectrums(cv2.dft(b), cv2.dft(a), 0, conjB=True), flags=cv2.DFT_SCALE)


def _best_shift(a: np.ndarray, b: np.ndarray) -> tuple[int, int]:
    y, x = divmod(int(np.fft.fftshift(_correlations(a, b)).argmax()), _WIDTH_PX)
    return x - _WIDTH_PX // 2, y - _HEIGHT_PX // 2


def _aligned_correlation(a: np.ndarray, b: np.ndarray, x: int, y: int) -> float:
    if abs(x) > 0.4 * _WIDTH_PX or abs(y) > 0.4 * _HEIGHT_PX:
        return 0.0  # too little overlap to tell a match from chance
    a = a[max(0, -y) : _HEIGHT_PX - max(0, y), max(0, -x) : _WIDTH_PX - max(0, x)]
    b = b[max(0, y) : _HEIGHT_PX - max(0, -y), max(0, x) : _WIDTH_PX - max(0, -x)]
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    solver.setFinestScale(1)
    a_bytes, b_bytes = (cv2.convertScaleAbs(image[..., 0], alpha=48, beta=128) for image in (a, b))
    flow = solver.calc(a_bytes, b_bytes, None)  # type: ignore[call-overload]
    flow = cv2.blur(flow, (15, 15))  # left free, it bends any picture into any other; real motion is smooth
    flow[..., 0] += np.arange(a.shape[1])
    flow[..., 1] += np.arange(a.shape[0])[:, None]
    a, b = a[..., 1], cv2.remap(b[..., 1], flow, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]
    return float((a * b).sum() / (np.sqrt((a * a).sum() * (b * b).sum()) + 0.01 * a.size))
