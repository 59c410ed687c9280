"""Files as cameras and editors make them, all the way to their labels."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

import camcue
from camcue.data.examples import scripted_path
from camcue.data.render import make_scene, render

MOVES = [("pan_left",), ("tilt_up",)]
FPS = 12


@pytest.fixture(scope="module")
def frames():
    return np.stack(
        list(render(make_scene(1), scripted_path([(move, 1) for move in MOVES], FPS), (320, 180)))
    )[: 2 * FPS]


def labels(path):
    return [segment.labels for segment in camcue.label(path)]


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("A.MOV", "prores_ks", "yuv422p10le"),
        ('it\'s "50%": 镜头.mkv', "libsvtav1", "yuv420p"),
        ("a.gif", "gif", "rgb8"),
        ("a.mp4", "libx265", "yuv420p10le"),
    ],
)
def test_codecs_and_names(encode, frames, name, codec, pix_fmt):
    assert labels(encode(frames, name, FPS, codec, pix_fmt)) == MOVES


@pytest.mark.parametrize(("degrees", "mirrored"), [(90, False), (180, False), (0, True), (270, True)])
def test_a_tagged_clip_has_the_upright_ones_labels(encode, frames, degrees, mirrored):
    stored = np.rot90(frames[:, :, ::-1] if mirrored else frames, -degrees // 90, axes=(1, 2))
    assert (
        labels(encode(stored, fps=FPS, setup=lambda s: s.set_display_rotation(degrees, hflip=mirrored)))
        == MOVES
    )


def test_interlaced(encode, frames):
    woven = np.stack([cv2.resize(frame, (854, 480)) for frame in frames])
    woven[::2, 1::2] = woven[1::2, 1::2]  # fields a twelfth of a second apart, so the combing is severe
    fields = {"x264-params": "tff=1"}
    assert (
        labels(encode(woven[::2], "a.ts", FPS // 2, setup=lambda s: s.codec_context.options.update(fields)))
        == MOVES
    )


def test_240_frames_a_second(encode, shot):
    first, second = labels(encode(shot(0, 480, speed=0.125), fps=240))
    assert first == second in [("pan_right",), ("truck_right",)]  # a flat picture cannot tell which


def test_8k(frames, tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream(
            "libx264", Fraction(4), {"preset": "ultrafast"}, width=7680, height=4320
        )
        for frame in frames[:FPS:3]:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
    assert labels(tmp_path / "a.mp4") == MOVES[:1]
