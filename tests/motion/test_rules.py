import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from camcue.data.moves import draw_moves
from camcue.errors import CamcueError
from camcue.motion.pose_files import read_tum
from camcue.motion.rules import label_masks
from camcue.motion.seconds import label_sets
from camcue.motion.trajectory import CameraPath
from camcue.motion.vocabulary import OPPOSITE, PAPER_PRIMITIVES, PRIMITIVES, is_legal, legal_sets

TIMES_S = np.linspace(0, 1, 9)


def steady(rotvec=(0, 0, 0), xyz=(0, 0, 0), zoom=0.0, focal=1.0):
    rotations = Rotation.from_rotvec(np.outer(TIMES_S, rotvec)).as_matrix()
    return CameraPath(TIMES_S, rotations, np.outer(TIMES_S, xyz), focal * np.exp(zoom * TIMES_S))


@pytest.fixture(scope="module")
def paths():
    return draw_moves(np.random.default_rng(0), 9, np.ones(600)).path


def renamed(masks, names):
    return masks[:, [PRIMITIVES.index(OPPOSITE[name] if name in names else name) for name in PRIMITIVES]]


@pytest.mark.parametrize(
    ("path", "labels"),
    [
        (steady(), ("static",)),
        (steady(rotvec=(0, 0.1, 0)), ("pan_right",)),
        (steady(rotvec=(0.1, 0, 0)), ("tilt_up",)),
        (steady(rotvec=(0, 0, 0.1)), ("roll_cw",)),
        (steady(xyz=(0.4, 0, 0)), ("truck_right",)),
        (steady(xyz=(0, -0.4, 0)), ("crane_up",)),
        (steady(xyz=(0, 0, 0.4)), ("dolly_in",)),
        (steady(zoom=0.1), ("zoom_in",)),
        (steady(rotvec=(0, 0.1, 0), xyz=(-0.4, 0, 0)), ("arc_cw",)),
        (steady(rotvec=(0, 0.1, 0), xyz=(0.4, 0, 0)), ("pan_right", "truck_right")),
        (steady(rotvec=(0, 0.03, 0), xyz=(-0.4, 0, 0)), ("pan_right", "truck_left")),  # a distant centre
        (steady(xyz=(0, 0, -0.4), zoom=0.1), ("dolly_out", "zoom_in")),
        (steady(xyz=(0, 0, -0.08), zoom=0.1), ("dolly_out", "zoom_in")),  # holds a near subject
        (steady(rotvec=(0.03, 0.3, 0)), ("pan_right",)),  # the tilt is drowned out
        (steady(rotvec=(0, 0.01, 0)), ("static",)),
        (steady(rotvec=(0, 0.01, 0), focal=4), ("pan_right",)),
        (steady(rotvec=(0.2, 0.3, 0.25), zoom=0.15), ("pan_right", "roll_cw", "tilt_up")),
    ],
)
def test_labels_in_a_scene_4_m_deep(path, labels):
    assert label_sets(path, depth=4) == [labels]


def test_shake_is_not_a_move():
    yaw = 0.012 * np.cos(3 * np.pi * TIMES_S)  # ends 0.024 rad from where it began
    shaking = replace(steady(), rotations_c2w=Rotation.from_rotvec(np.outer(yaw, [0, 1, 0])).as_matrix())
    assert label_sets(shaking, depth=4) == [("static",)]


def test_steps_and_paths_are_inverses():
    steps = np.random.default_rng(0).normal(0, 0.2, (20, 8, 7))
    np.testing.assert_allclose(CameraPath.from_steps(TIMES_S, steps).steps(), steps, atol=1e-12)


def test_every_path_gets_a_legal_set(paths):
    masks = label_masks(paths, 1.0)
    assert all(is_legal(np.array(PRIMITIVES)[mask].tolist()) for mask in masks)
    assert masks.any(axis=0).all()


def test_the_world_frame_and_unit_do_not_matter(paths):
    turn = Rotation.random(rng=1).as_matrix()
    moved = replace(
        paths, rotations_c2w=turn @ paths.rotations_c2w, positions_xyz=100 * paths.positions_xyz @ turn.T + 7
    )
    np.testing.assert_array_equal(label_masks(moved, 100.0), label_masks(paths, 1.0))


def test_a_mirror_swaps_left_and_right(paths):
    flip = np.diag([-1.0, 1, 1])
    mirrored = replace(
        paths, rotations_c2w=flip @ paths.rotations_c2w @ flip, positions_xyz=paths.positions_xyz @ flip
    )
    sided = [name for name in PRIMITIVES if name.startswith(("pan", "truck", "roll", "arc"))]
    np.testing.assert_array_equal(label_masks(mirrored, 1.0), renamed(label_masks(paths, 1.0), sided))


def test_playing_backwards_reverses_every_move(paths):
    backwards = CameraPath(
        -paths.times_s[:, ::-1],
        paths.rotations_c2w[:, ::-1],
        paths.positions_xyz[:, ::-1],
        paths.focals[:, ::-1],
    )
    np.testing.assert_array_equal(label_masks(backwards, 1.0), renamed(label_masks(paths, 1.0), OPPOSITE))


@pytest.mark.parametrize(
    "labels",
    [
        (),
        ("static", "pan_left"),
        ("pan_left", "pan_right"),
        ("arc_cw", "pan_left"),
        ("arc_cw", "truck_left"),
        ("pan_left", "pan_left"),
        ("pan_left", "tilt_up", "roll_cw", "zoom_in"),
        ("crab_left",),
    ],
)
def test_illegal_sets(labels):
    assert not is_legal(labels)


def test_the_number_of_legal_sets():
    # Static, up to three of seven axes, and an arc with up to two of the other five.
    assert len(legal_sets()) == 1 + (14 + 21 * 4 + 35 * 8) + 2 * (1 + 10 + 10 * 4)
    assert (len(PRIMITIVES), len(PAPER_PRIMITIVES)) == (17, 15)


def test_tum_files(tmp_path):
    file = tmp_path / "poses.txt"
    file.write_bytes(b"\xef\xbb\xbf# t x y z qx qy qz qw\r\n5 0 0 0 0 0 0 1\r\n\r\n6 0 0 1 0 0.1 0 0.995\r\n")
    assert label_sets(read_tum(file), depth=4) == [("dolly_in", "pan_right")]
    file.write_text("5 0 0 0\n")
    with pytest.raises(CamcueError, match=r"poses\.txt is not a TUM pose file"):
        read_tum(file)


def test_real_paths_are_never_labelled_backwards(shared):
    checked = 0
    for clip in map(json.loads, (shared / "footage/truth.jsonl").read_text().splitlines()):
        for second in clip["seconds"] if clip["group"] == "posed" else ():
            whole = read_tum(shared / "footage/poses" / clip["clip"].replace(".mp4", ".tum"))
            inside = np.abs(whole.times_s - second["start"] - 0.5) <= 0.501
            (labels,) = label_sets(
                CameraPath(*(values[inside] for values in vars(whole).values())), clip["depth"]
            )
            assert not {OPPOSITE.get(name) for name in second["present"]} & set(labels)
            checked += 1
    assert checked > 50
