from itertools import pairwise

import cv2
import numpy as np
import pytest

from camcue.video.segments import Sampling, read_windows


def cuts_s(path):
    windows = read_windows(path, Sampling(9, 320, color=False))
    return [b.start_s for a, b in pairwise(windows) if a.shot != b.shot]


def captioned(frames):
    frames = frames.copy()
    frames[:, -24:] = np.random.default_rng(0).integers(0, 255, (6, 40)).repeat(4, 0).repeat(4, 1)
    return frames


# Every scene has the same histogram, so only its structure can tell one from another.
FILMS = {
    "slow": lambda shot: [shot(i, 20) for i in range(3)],
    "fast": lambda shot: [shot(i, 20, speed=12) for i in range(3)],
    "dark": lambda shot: [shot(i, 20) // 10 for i in range(3)],
    "short": lambda shot: [shot(0, 20), shot(1, 3), shot(2, 4), shot(3, 20), shot(4, 1), shot(5, 20)],
    "at the very ends": lambda shot: [shot(0, 1), shot(1, 20), shot(2, 1)],
    "repeated frames": lambda shot: [shot(i, 8, speed=8).repeat(3, axis=0) for i in range(3)],
    "stills": lambda shot: [shot(i, 20, speed=0) for i in range(3)],
    "shot and reverse shot": lambda shot: [shot(i % 2, 12) for i in range(4)],
    "black between": lambda shot: [shot(0, 20), 0 * shot(0, 20), shot(1, 20)],
    "pillarboxed": lambda shot: [np.pad(shot(i, 20), ((0, 0), (0, 0), (160, 160))) for i in range(3)],
    "captioned": lambda shot: [captioned(shot(i, 20)) for i in range(3)],
}


@pytest.mark.parametrize("film", FILMS)
def test_cuts_are_found_on_their_frame(encode, shot, film):
    shots = FILMS[film](shot)
    expected_s = np.cumsum([len(frames) for frames in shots[:-1]]) / 24
    assert cuts_s(encode(np.concatenate(shots))) == pytest.approx(expected_s, abs=1e-3)


@pytest.mark.parametrize(
    "gains",
    [
        [1] * 15 + [20] + [1] * 15,
        [1] * 15 + [3, 20, 20, 2] + [1] * 15,
        [1] * 15 + [0, 0] + [1] * 15,
        [0.3] * 15 + [1.2] * 15,
        [0.4, 1.6] * 15,
        [0] * 10 + list(np.linspace(0, 1, 12)) + [1] * 10 + list(np.linspace(1, 0, 12)) + [0] * 10,
    ],
    ids=["flash", "long flash", "dropout", "lights on", "strobe", "fades"],
)
def test_light_is_not_a_cut(encode, shot, gains):
    frames = shot(0, len(gains), speed=2) * np.array(gains, float)[:, None, None]
    assert cuts_s(encode(frames.clip(0, 255).astype(np.uint8))) == []


@pytest.mark.parametrize("speeds", [[10, 40, 90, 120, 90, 40, 10], [30, 100, 30], [50], [60] * 6])
def test_a_whip_pan_is_not_a_cut(encode, shot, speeds):
    speeds = [1] * 12 + speeds + [1] * 12
    frames = [cv2.blur(f, (1 + v // 4, 1)) for f, v in zip(shot(0, len(speeds), speeds), speeds, strict=True)]
    assert cuts_s(encode(frames)) == []


def test_a_low_frame_rate_is_not_a_run_of_cuts(encode, shot):
    assert cuts_s(encode(shot(0, 20, speed=[5, 40, 15, 30] * 5), fps=5)) == []


def test_a_picture_that_never_holds_is_not_a_run_of_cuts(encode, shot):
    assert cuts_s(encode([shot(i, 1)[0] for i in range(30)])) == []


@pytest.mark.parametrize(
    ("name", "expected_s"),
    [
        ("cuts/bikes.mp4", [1.2, 3.04, 5.48, 7.48, 9.68]),
        ("cuts/goldeneye_vfr.mp4", [3.754, 8.759]),
        ("awkward/issue-134-rotate.mp4", [3.754, 8.759]),
    ],
)
def test_published_cuts(shared, name, expected_s):
    assert cuts_s(shared / "footage" / name) == pytest.approx(expected_s, abs=0.01)
