from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from camcue import MotionClassifier
from camcue.classifier.constraints import decode
from camcue.classifier.model import SHIPPED
from camcue.cues.vggt.pose_tokens import pose_tokens
from camcue.data.examples import scripted_path
from camcue.data.pose_noise import PoseNoise, add_pose_noise
from camcue.motion.trajectory import CameraPath
from camcue.motion.vocabulary import PRIMITIVES

NOISE = PoseNoise(np.radians(0.05), travel_depths=0.001, log_scale=0.2)


def classify(path):
    return decode(MotionClassifier.from_pretrained(SHIPPED / "vggt")(pose_tokens(path)[0]), PRIMITIVES)


def takes(name, speed=1.0, count=200):
    """Many noisy reports of one move."""
    path = scripted_path([((name,), 8 / 7)], fps=7)
    steps = np.tile(speed * path.steps(), (count, 1, 1))
    exact = CameraPath.from_steps(np.tile(path.times_s, (count, 1)), steps, 0.9)
    return add_pose_noise(np.random.default_rng(0), exact, NOISE)


@pytest.mark.parametrize("name", PRIMITIVES)
def test_each_move_is_read_through_the_noise(name):
    assert classify(takes(name, speed=2)).count((name,)) >= 190


def test_a_slow_dolly_is_a_move():
    assert classify(takes("dolly_in", speed=0.25)).count(("dolly_in",)) >= 170


def test_a_focal_length_that_creeps_by_13_percent_is_no_zoom():
    still = takes("static")
    creeping = replace(still, focals=np.broadcast_to(0.9 * np.geomspace(1, 1.13, 8), still.focals.shape))
    assert not any("zoom_in" in labels for labels in classify(creeping))


def test_the_first_pose_may_be_anywhere():
    path, turn = takes("pan_left"), Rotation.from_rotvec([0.1, 0.2, -0.1]).as_matrix()
    moved = replace(
        path, rotations_c2w=turn @ path.rotations_c2w, positions_xyz=path.positions_xyz @ turn.T + 0.3
    )
    assert classify(moved) == classify(path)
