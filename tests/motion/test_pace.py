import numpy as np
import pytest

from camcue.motion.pace import shake, speed_words, steadiness_word

PHASES = np.linspace(-1, 1, 8)[:, None]


@pytest.mark.parametrize(
    "pace", [1 + 0 * PHASES, 1 + PHASES, PHASES > 0], ids=["even", "speeding up", "starting"]
)
def test_a_machine_is_steady_however_its_speed_changes(pace):
    steps = pace * np.array([0.05, 0.02, 0.01, 0, 0, 0, 0])
    assert steadiness_word(shake(steps, np.arange(9), np.array(1.0))) == "steady"


@pytest.mark.parametrize(("tremor_rad", "word"), [(5e-5, "steady"), (1.5e-3, "handheld"), (2e-2, "shaky")])
def test_tremor_on_every_axis_is_a_hand(tremor_rad, word):
    steps = 0.02 + np.diff(np.random.default_rng(0).normal(0, tremor_rad, (9, 7)), axis=0)
    assert steadiness_word(shake(steps, np.arange(9), np.array(1.0))) == word


def test_each_move_has_its_own_speed_and_an_arc_that_of_its_pan():
    rates = {"pan": -0.1, "truck": 0.01, "tilt": 0.03, "dolly": 0.5}
    words = speed_words(["arc_ccw", "tilt_up", "dolly_in"], rates)
    assert words == {"arc_ccw": "medium", "tilt_up": "slow", "dolly_in": "fast"}
    assert speed_words(["static"], rates) == speed_words(["pan_left"], {}) == {}


def test_uneven_frames_are_no_tremor():
    times_s = np.array([0, 4, 8, 11, 15, 19, 22, 26, 29]) / 30
    steps = np.diff(times_s)[:, None] * np.hstack([PHASES < -0.5, PHASES > -0.5, np.zeros((8, 5))])
    assert steadiness_word(shake(steps, times_s, np.array(1.0))) == "steady"
