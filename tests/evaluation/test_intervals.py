import numpy as np
import pytest

from camcue.evaluation.intervals import Interval, bootstrap, mean_interval

RIGHT = np.arange(100) % 2


def test_independent_rows_get_the_binomial_interval():
    interval = mean_interval(RIGHT, range(100))
    assert interval.value == 0.5
    assert (interval.low, interval.high) == pytest.approx((0.5 - 0.098, 0.5 + 0.098), abs=0.015)


def test_copies_within_a_scene_add_no_confidence():
    assert mean_interval(RIGHT.repeat(9), np.arange(100).repeat(9)) == mean_interval(RIGHT, range(100))


def test_any_statistic_repeats_with_its_seed():
    values = np.random.default_rng(0).normal(size=30)
    first, again, other = (bootstrap(lambda rows: values[rows].std(), range(30), seed) for seed in (1, 1, 2))
    assert first == again != other
    assert first.low < first.value == values.std() < first.high


def test_a_format_applies_to_all_three_numbers():
    assert f"{Interval(0.5, 0.25, 0.75):.0%}" == "50% (25% to 75%)"


def test_one_scene_has_no_interval():
    assert f"{mean_interval(RIGHT, ['a'] * 100):.0%}" == "50%"
