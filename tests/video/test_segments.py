import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import pairwise

import cv2
import numpy as np
import pytest

from camcue.video.decode import probe
from camcue.video.segments import Sampling, read_windows

GREY = Sampling(9, 160, color=False)


def error(a, b):
    return np.abs(a.astype(float) - b).mean()


@pytest.mark.parametrize(
    ("count", "edges_s"),
    [
        (1, [0, 1 / 24]),
        (8, [0, 1 / 3]),
        (24, [0, 1]),
        (35, [0, 35 / 24]),
        (36, [0, 1, 1.5]),
        (78, [0, 1, 2, 3.25]),
    ],
)
def test_windows_tile_the_clip(encode, shot, count, edges_s):
    windows = list(read_windows(encode(shot(0, count)), GREY))
    np.testing.assert_allclose([(w.start_s, w.end_s) for w in windows], list(pairwise(edges_s)), atol=1e-5)
    assert all(w.frames.shape == (9, 120, 160) and w.shot == 0 for w in windows)


@pytest.mark.parametrize(
    ("name", "stored", "exact"),
    [
        ("a.mp4", "24000/1001", "24000/1001"),
        ("a.mkv", "24000/1001", "24000/1001"),
        ("a.avi", "29.97", "30000/1001"),
        ("a.mp4", "23.98", "24000/1001"),
        ("a.mkv", "24", "24"),
        ("a.mp4", "12.5", "25/2"),
    ],
)
def test_the_rate_is_exact(encode, shot, name, stored, exact):
    (window,) = read_windows(encode(shot(0, 12), name, Fraction(stored)), GREY)
    assert window.fps == Fraction(exact)


def test_frames_reach_the_segment_end_but_never_cross_a_cut(encode, shot):
    frames = np.concatenate([shot(0, 48), shot(1, 6), shot(2, 42)])
    windows = list(read_windows(encode(frames), GREY))
    assert [(w.shot, w.start_s, w.end_s) for w in windows] == [
        (0, 0, 1),
        (0, 1, 2),
        (1, 2, 2.25),
        (2, 2.25, 3.25),
        (2, 3.25, 4),
    ]
    indices = [np.round(24 * w.times_s).astype(int) for w in windows]
    assert indices[0].tolist() == list(range(0, 25, 3))
    assert indices[1].tolist() == [*range(24, 46, 3), 47]
    assert set(indices[2]) == set(range(48, 54))
    assert all(error(w.frames, frames[i]) < 3 for w, i in zip(windows, indices, strict=True))


def test_uneven_timing_with_a_late_start_and_a_held_frame(encode, shot):
    times_s = np.r_[np.arange(20) / 20, 1 + np.arange(8) / 8, 6 + np.arange(24) / 24]
    path = encode(shot(0, len(times_s)), "clip.mkv", times_s=times_s + 5)
    windows = list(read_windows(path, GREY))
    assert [w.start_s for w in windows] == list(range(7))
    np.testing.assert_allclose(windows[1].times_s, [*times_s[20:28], 1.875])
    assert set(windows[2].times_s) == {1.875}
    assert set(windows[5].times_s) == {6}
    assert windows[-1].end_s == pytest.approx(probe(path).duration_s)


def test_recordings_joined_end_to_end_share_one_clock(encode, shot, tmp_path):
    joined = tmp_path / "joined.ts"
    joined.write_bytes(b"".join(encode(shot(i, 48), f"{i}.ts").read_bytes() for i in range(2)))
    assert [(w.shot, round(w.end_s, 2)) for w in read_windows(joined, GREY)] == [
        (0, 1),
        (0, 2),
        (1, 3),
        (1, 4),
    ]


@pytest.mark.parametrize("size", [(1280, 720), (500, 302)])
def test_shrinking_averages(encode, shot, size):
    frame = shot(0, 1, size=size)[0]
    striped = frame + np.resize([-20, 20], size[0])  # would alias
    (window,) = read_windows(encode([striped.astype(np.uint8)]), GREY)
    assert window.frames.shape[2] == 160
    expected = cv2.resize(frame, window.frames.shape[:0:-1], interpolation=cv2.INTER_AREA)
    assert error(window.frames[0], expected) < 3


def test_colour(encode):
    (window,) = read_windows(
        encode(np.full((4, 90, 120, 3), (200, 90, 30), np.uint8)), Sampling(8, 336, True)
    )
    assert window.frames.shape == (8, 252, 336, 3)
    assert error(window.frames, (200, 90, 30)) < 3


@pytest.mark.parametrize(("rows", "columns"), [(30, 0), (0, 170), (20, 40)])
def test_bars_are_cropped(encode, shot, rows, columns):
    frames = np.pad(shot(0, 4, size=(160, 280)), ((0, 0), (rows, rows), (columns, columns)))
    (window,) = read_windows(encode(frames), GREY)
    assert window.frames.shape[1:] == pytest.approx((160, 91), abs=2)
    assert window.frames.min() > 10


def test_a_subtitle_does_not_save_a_bar(encode, shot):
    frames = np.pad(shot(0, 4, size=(320, 120)), ((0, 0), (40, 40), (0, 0)))
    for frame in frames:
        cv2.putText(frame, "Where to?", (110, 185), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255)
    (window,) = read_windows(encode(frames), GREY)
    assert window.frames.shape[1] == pytest.approx(60, abs=2)


@pytest.mark.parametrize("kind", ["black", "dark", "fade", "disc", "card", "night sky"])
def test_darkness_is_not_taken_for_bars(encode, shot, kind):
    y, x = np.mgrid[-60:60, -80:80]
    light = {
        "black": 0,
        "dark": 0.08,
        "fade": np.linspace(1, 0, 24)[:, None, None],
        "disc": np.hypot(x, y) < 50,
        "card": (abs(x) < 35) & (abs(y) < 25),
        "night sky": y > -20,
    }[kind]
    frames = (shot(0, 24) * light).astype(np.uint8)
    (window,) = read_windows(encode(frames), GREY)
    assert error(window.frames[:8], frames[::3]) < 3


def test_memory_does_not_grow_with_length(encode, shot):
    def peak_bytes(seconds):
        path = encode(np.tile(shot(0, 240, speed=0, size=(64, 48)), (seconds, 1, 1)), fps=240)
        tracemalloc.start()
        assert sum(1 for _ in read_windows(path, GREY)) == seconds
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(12) < 1.2 * peak_bytes(4)


def test_threads_read_their_own_files(encode, shot):
    paths = [encode(shot(seed, 48), f"{seed}.mp4") for seed in range(4)]

    def read(path):
        return np.stack([w.frames for w in read_windows(path, GREY)])

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(read, paths)), [read(path) for path in paths])


def test_real_awkward_files_tile_to_their_probed_length(shared):
    paths = [
        p for p in (shared / "footage/awkward").iterdir() if p.suffix != ".txt" and "audio" not in p.name
    ]
    for path in paths:
        windows = list(read_windows(path, Sampling(9, 320, color=False)))
        assert [w.start_s for w in windows] == [0, *(w.end_s for w in windows[:-1])]
        assert windows[-1].end_s == pytest.approx(probe(path).duration_s, abs=0.01)
