import numpy as np
import pytest

from camcue.motion.pace import shake, speed_words, steadiness_word

PHASES = np.linspace(-1, 1, 8)[:, None]


@pytest.mark.parametrize(
    "pace", [1 + 0 * PHASES, 1 + PHASES, PHASES > 0], ids=["even", "speeding up", "starting"]
)
def test_a_machine_is_steady_however_its_speed_changes(pace):
    steps = pace * np.array([0.05, 0.02, 0.01, 0, 0, 0, 0])
    assert steadiness_word(shake(steps, np.array(1.0))) == "steady"


@pytest.mark.parametrize(("tremor_rad", "word"), [(5e-5, "steady"), (1.5e-3, "handheld"), (2e-2, "shaky")])
def test_tremor_on_every_axis_is_a_hand(tremor_rad, word):
    steps = 0.02 + np.diff(np.random.default_rng(0).normal(0, tremor_rad, (9, 7)), axis=0)
    assert steadiness_word(shake(steps, np.array(1.0))) == word


def test_each_move_has_its_own_speed_and_an_arc_that_of_its_pan():
    rates = {"pan": -0.1, "truck": 0.01, "tilt": 0.03, "dolly": 0.5}
    words = speed_words(["arc_ccw", "tilt_up", "dolly_in"], rates)
    assert words == {"arc_ccw": "medium", "tilt_up": "slow", "dolly_in": "fast"}
    assert speed_words(["static"], rates) == speed_words(["pan_left"], {}) == {}
