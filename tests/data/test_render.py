from dataclasses import replace
from functools import cache

import av
import cv2
import numpy as np
import pytest

from camcue.data.examples import EXAMPLES, scripted_path, write_clip
from camcue.data.render import KINDS, make_scene, render
from camcue.data.render.assemble import assemble
from camcue.data.render.light import NOON
from camcue.data.render.model import Material, billboard, panel
from camcue.errors import CamcueError
from camcue.motion.seconds import label_sets
from camcue.motion.trajectory import CameraPath
from camcue.motion.vocabulary import legal_sets

SIZE_WH = (240, 180)
# Red, green and blue squares, relative to the camera in its own axes: near, far, and a card to the right.
MARKERS_XYZ = np.array([(-0.8, -0.6, 4.0), (-2.4, 1.8, 12.0), (1.6, 0.0, 8.0)])
EYE_M = 10.0
scene_of = cache(make_scene)


def in_the_dark(model):
    light = replace(NOON, zenith=(0, 0, 0), horizon=(0, 0, 0), cloud=(0, 0, 0), sunlight=(0, 0, 0))
    return assemble(model, light, np.random.default_rng(0), EYE_M)


def square(colour, xyz, side, card=False):
    foot = xyz[0], EYE_M - xyz[1] - side / 2, xyz[2]
    if card:
        return billboard(np.full((64, 64, 4), 255, np.uint8), side, foot, colour, glow=1)
    return panel(side, side, Material(colour, glow=1), foot)


@pytest.fixture(scope="module")
def markers():
    squares = [square(np.eye(3)[k], xyz, 0.04 * xyz[2], card=k == 2) for k, xyz in enumerate(MARKERS_XYZ)]
    return in_the_dark([part for model in squares for part in model])


def marker_centres(scene, path):
    """(T, 3, 2): where each frame shows each marker, in pixels from the picture's middle."""
    frames = np.stack(list(render(scene, path, SIZE_WH))).astype(float)
    y, x = np.indices(frames.shape[1:3])
    moments = np.einsum("thwc,hwk->tck", frames, np.dstack([x, y]))
    return moments / frames.sum(axis=(1, 2))[..., None] - (np.array(SIZE_WH) - 1) / 2


def one_step(step, focal=1.0):
    """Two poses at one instant, so that only the camera moves."""
    return CameraPath.from_steps(np.zeros(2), np.array([step], float), focal)


@pytest.mark.parametrize("focal", [0.5, 1.1])
def test_projection_agrees_with_the_poses(markers, focal):
    steps = np.random.default_rng(0).normal(0, 0.012, (8, 7))
    path = CameraPath.from_steps(np.arange(9) / 8, steps, focal)
    seen = (MARKERS_XYZ - markers.depth * path.positions_xyz[:, None]) @ path.rotations_c2w
    expected = max(SIZE_WH) * path.focals[:, None, None] * seen[..., :2] / seen[..., 2:]
    assert marker_centres(markers, path) == pytest.approx(expected, abs=0.2)


def test_depth_is_the_median_of_what_the_start_pose_sees():
    walls = square((1, 0, 0), (0, 0, 5), 3.8) + square((0, 1, 0), (0, 0, 18), 19)
    assert in_the_dark(walls).depth == pytest.approx(5, rel=0.01)


@pytest.mark.parametrize(
    ("label", "drift_xy"),
    [
        ("static", (0, 0)),
        ("pan_left", (1, 0)),
        ("pan_right", (-1, 0)),
        ("truck_left", (1, 0)),
        ("truck_right", (-1, 0)),
        ("tilt_up", (0, 1)),
        ("tilt_down", (0, -1)),
        ("crane_up", (0, 1)),
        ("crane_down", (0, -1)),
        ("roll_cw", (0, -1)),
        ("roll_ccw", (0, 1)),
        ("dolly_in", (1, 0)),
        ("dolly_out", (-1, 0)),
        ("zoom_in", (1, 0)),
        ("zoom_out", (-1, 0)),
    ],
)
def test_each_primitive_moves_a_point_right_of_centre_its_own_way(markers, label, drift_xy):
    before, after = marker_centres(markers, scripted_path([((label,), 1)], fps=2))[:, 2]
    assert tuple(np.sign(np.trunc(after - before))) == drift_xy


@pytest.mark.parametrize(("label", "sign"), [("arc_cw", 1), ("arc_ccw", -1)])
def test_an_arc_slides_near_and_far_things_opposite_ways(markers, label, sign):
    before, after = marker_centres(markers, scripted_path([((label,), 1)], fps=2))
    assert tuple(np.sign(after - before)[:2, 0]) == (sign, -sign)


@pytest.mark.parametrize(("step", "ratio"), [((0, 0, 0, -0.05, 0, 0, 0), 3), ((-0.1, 0, 0, 0, 0, 0, 0), 1)])
def test_near_things_move_more_under_travel_but_not_under_a_turn(markers, step, ratio):
    before, after = marker_centres(markers, one_step(step))
    near, far = (after - before)[:2, 0]
    assert near / far == pytest.approx(ratio, rel=0.03)


@pytest.mark.parametrize("near_is_card", [False, True])
@pytest.mark.parametrize("far_is_card", [False, True])
def test_near_things_hide_far_ones(near_is_card, far_is_card):
    model = square((1, 0, 0), (0, 0, 4), 1, near_is_card) + square((0, 1, 0), (0, 0, 8), 6, far_is_card)
    model += square((0, 0, 1), (0, 0, 12), 12)
    frame = next(render(in_the_dark(model), one_step([0] * 7), (64, 64)))
    assert (frame[32, [32, 16]] > 50).tolist() == [[True, False, False], [False, True, False]]


@pytest.mark.parametrize("seed", range(len(KINDS)), ids=KINDS)
class TestEveryKind:
    def test_a_seed_gives_the_same_frames_and_another_seed_others(self, seed):
        scenes = scene_of(seed), make_scene(seed, KINDS[seed]), make_scene(seed + 1, KINDS[seed])
        first, again, other = (next(render(scene, one_step([0] * 7), (96, 54))) for scene in scenes)
        assert (first.shape, first.dtype) == ((54, 96, 3), np.uint8)
        assert np.array_equal(first, again)
        assert cv2.absdiff(first, other).mean() > 10

    def test_subjects_move_while_the_rest_holds_still(self, seed):
        before, after = render(scene_of(seed), scripted_path([(("static",), 1)], fps=2), SIZE_WH)
        assert 0.001 < (cv2.absdiff(before, after).max(axis=2) > 24).mean() < 0.2

    def test_a_slow_pan_does_not_shimmer(self, seed):
        path = one_step([0.0015, 0, 0, 0, 0, 0, 0])  # about a third of a pixel
        before, after = render(scene_of(seed), path, SIZE_WH)
        lens = np.array([[240, 0, 119.5], [0, 240, 89.5], [0, 0, 1]])
        turn = lens @ path.rotations_c2w[1].T @ np.linalg.inv(lens)
        expected = cv2.warpPerspective(before, turn, SIZE_WH, flags=cv2.INTER_LANCZOS4)
        assert (cv2.absdiff(expected, after)[4:-4, 4:-4] > 24).mean() < 0.015

    def test_there_is_something_to_track_all_round(self, seed):
        spin = CameraPath.from_steps(np.arange(6.0), np.tile([np.pi / 3, 0, 0, 0, 0, 0, 0], (5, 1)))
        for frame in render(scene_of(seed), spin, SIZE_WH):
            assert len(cv2.goodFeaturesToTrack(frame[..., 1], 0, 0.01, 5)) > 60


def test_a_path_that_would_go_underground_starts_higher():
    first, last = render(scene_of(4), one_step([0, 0, 0, 0, -1, 0, 0]), (96, 54))
    for frame in first, last:
        red, _, blue = frame[-5:].mean(axis=(0, 1))
        assert red > blue + 40  # sand


def test_a_shutter_smears_along_the_motion_and_grain_has_its_deviation(markers):
    path = replace(one_step([0.1, 0, 0, 0, 0, 0, 0]), times_s=np.array([0, 0.1]))
    sharp, smeared = (next(render(markers, path, SIZE_WH, shutter_s=s))[..., 0] for s in (0, 0.05))
    growth_wh = np.subtract(cv2.boundingRect(smeared), cv2.boundingRect(sharp))[2:]
    assert growth_wh == pytest.approx((12, 0), abs=2)
    clean, grainy = (next(render(scene_of(4), path, SIZE_WH, grain=grain)) for grain in (0, 3))
    assert np.std(grainy.astype(int) - clean) == pytest.approx(3, rel=0.05)


def labels_by_second(moves, fps):
    path = scripted_path(moves, fps)
    seconds = (slice(start, start + fps) for start in range(0, len(path.times_s), fps))
    return [label_sets(CameraPath(*(field[s] for field in vars(path).values())), 1.0)[0] for s in seconds]


@pytest.mark.parametrize("fps", [10, 24])
def test_every_legal_set_gets_its_labels_back_between_other_moves(fps):
    script = [legal_sets()[k] for k in np.random.default_rng(0).permutation(len(legal_sets()))]
    script += [labels for moving in legal_sets() for labels in (("static",), moving)]
    assert labels_by_second([(labels, 1) for labels in script], fps) == script


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_follow_their_scripts(name):
    for _, moves in EXAMPLES[name]:
        assert labels_by_second(moves, 24) == [labels for labels, seconds in moves for _ in range(seconds)]


def test_a_clip_holds_its_shots_in_turn(tmp_path):
    shots = [(1, [(("static",), 1)]), (4, [(("pan_left",), 0.5)])]
    write_clip(tmp_path / "clip.mp4", shots, (96, 54), fps=8)
    with av.open(tmp_path / "clip.mp4") as container:
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)], int)
    assert frames.shape == (12, 54, 96, 3)
    assert np.flatnonzero(np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3)) > 30).tolist() == [7]


def test_unknown_kinds_and_impossible_moves_are_refused():
    with pytest.raises(CamcueError, match="no 'moon' scene"):
        make_scene(0, "moon")
    with pytest.raises(CamcueError, match="cannot make"):
        scripted_path([(("pan_left", "pan_right"), 1)], 24)
