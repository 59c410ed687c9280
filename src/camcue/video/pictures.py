"""Decoded frames as arrays: upright, with square pixels, full range, and shrunk by averaging."""

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc, VideoReformatter

_PLANAR_8_BIT = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p"}
_BT2020_TO_BT709 = np.array([[1.66, -0.587, -0.073], [-0.125, 1.133, -0.008], [-0.018, -0.101, 1.119]])


def fit(width_px: float, height_px: float, long_side_px: int) -> tuple[int, int]:
    """The size of the same shape with that long side."""
    scale = long_side_px / max(width_px, height_px)
    return max(1, round(width_px * scale)), max(1, round(height_px * scale))


def rough_px(long_side_px: int, color: bool) -> float:
    """The size from which frames need no deblocking, which is a fifth of decoding, to be shrunk to that one.

    Grey pictures are only tracked, and bear more than those that are looked at.
    """
    return (4 if color else 1.5) * long_side_px


class Scaler:
    """Area resampling. Reuse one: it keeps its filters, and runs several times faster than OpenCV's."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def convert(self, frame: av.VideoFrame, size_px: tuple[int, int], color: bool) -> np.ndarray:
        return self._reformatter.reformat(
            frame, *size_px, "rgb24" if color else "gray", interpolation="AREA", threads=1
        ).to_ndarray()

    def resize(self, image: np.ndarray, long_side_px: int) -> np.ndarray:
        color = image.ndim == 3
        frame = av.VideoFrame.from_numpy_buffer(image, "rgb24" if color else "gray")
        return self.convert(frame, fit(frame.width, frame.height, long_side_px), color)


class Display:
    """How a clip is meant to be shown, read from its first frame."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: float) -> None:
        # Not `first.rotation`, which loses mirroring. Stored (x, y) is shown at (ax + cy, bx + dy).
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = (1, 0, 0, 0, 1) if matrix is None else np.asarray(matrix).view(np.int32)[:5].tolist()
        self._transposed = abs(b) > abs(a)
        self._flip_x, self._flip_y = (c < 0, b < 0) if self._transposed else (a < 0, d < 0)
        self._stored_px = max(1, round(first.width * pixel_aspect)), first.height
        self.width_px, self.height_px = self._stored_px[::-1] if self._transposed else self._stored_px
        self._scaler = Scaler()

    def picture(self, frame: av.VideoFrame, long_side_px: int, color: bool = True) -> np.ndarray:
        """(H, W, 3) RGB or (H, W) grey, with that long side."""
        return self._convert(frame, fit(*self._stored_px, long_side_px), color)

    def draft(self, frame: av.VideoFrame, long_side_px: int, color: bool) -> np.ndarray:
        """A picture halved until under twice that long side: cheap enough to make of every frame."""
        halvings = max(0, (max(self._stored_px) // long_side_px).bit_length() - 1)
        width, height = (max(1, side >> halvings) for side in self._stored_px)
        plain = frame.format.name in _PLANAR_8_BIT and (frame.width, frame.height) == self._stored_px
        if color or not plain or min(self._stored_px) < 1 << halvings:
            return self._convert(frame, (width, height), color)
        plane = frame.planes[0]
        luma: np.ndarray = np.asarray(plane, np.uint8).reshape(-1, plane.line_size)
        top, left = (frame.height - (height << halvings)) // 2, (frame.width - (width << halvings)) // 2
        luma = luma[top : top + (height << halvings), left : left + (width << halvings)]
        for _ in range(halvings):
            luma = cv2.resize(luma, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        gain, black = (1, 0) if frame.color_range == ColorRange.JPEG else (255 / 219, 16)
        return self._finish(cv2.addWeighted(luma, gain, luma, 0, -black * gain), frame)

    def _convert(self, frame: av.VideoFrame, size_px: tuple[int, int], color: bool) -> np.ndarray:
        return self._finish(self._scaler.convert(frame, size_px, color), frame)

    def _finish(self, image: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
        # HLG is designed to look right on an ordinary screen as it is; PQ looks washed out.
        if frame.color_trc == ColorTrc.SMPTE2084:
            image = cv2.LUT(image, _PQ_TO_SDR)
        if image.ndim == 3 and frame.color_primaries == ColorPrimaries.BT2020:
            image = cv2.transform(image, _BT2020_TO_BT709)  # on gamma-coded values: near enough
        if self._transposed:
            image = cv2.transpose(image)
        if self._flip_x:
            image = cv2.flip(image, 1)
        return cv2.flip(image, 0) if self._flip_y else image


def _pq_to_sdr() -> np.ndarray:
    """(256,) SMPTE ST 2084 code to light, through Reinhard's curve, to gamma 2.2."""
    power = np.linspace(0, 1, 256) ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    nits = 10_000 * ratio ** (1 / 0.1593017578125)
    return np.round(255 * (nits / (nits + 100)) ** (1 / 2.2)).astype(np.uint8)


_PQ_TO_SDR = _pq_to_sdr()
