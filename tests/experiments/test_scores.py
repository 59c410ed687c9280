import numpy as np
import pytest
import torch

from camcue.evaluation.decoding import DECODINGS
from camcue.evaluation.metrics import confusion, label_f1, macro_f1, weighted_f1
from camcue.evaluation.scores import Answers
from camcue.training.features import Split

TRUE = np.array([[1, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0]], bool)
SAID = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [1, 1, 0, 0]], bool)


def test_f1_counts_a_label_only_if_it_is_true_or_said():
    np.testing.assert_allclose(label_f1(SAID, TRUE), [0.8, 1, 0, np.nan])
    assert macro_f1(SAID, TRUE) == pytest.approx(1.8 / 3)
    assert weighted_f1(SAID, TRUE) == pytest.approx((3 * 0.8 + 1) / 4)
    assert macro_f1(np.stack([SAID, TRUE]), TRUE) == pytest.approx((1.8 / 3 + 1) / 2)


def test_confusion_has_true_rows_and_falsely_said_columns():
    assert np.argwhere(confusion(SAID, TRUE)).tolist() == [[0, 2]]


@pytest.mark.parametrize(
    ("logits", "expected"),
    [
        ([2, -1, -1, 1], ["pan_left tilt_up"] * 3),
        ([-3, -1, -2, -4], ["", "", "pan_right"]),
        ([2, 1, -1, -1], ["pan_left pan_right", "pan_left", "pan_left"]),
        ([2, -1, 3, 2], ["pan_left static tilt_up", "static", "pan_left tilt_up"]),
    ],
)
def test_the_decodings_differ_only_where_the_threshold_gives_no_legal_set(logits, expected):
    primitives = ("pan_left", "pan_right", "static", "tilt_up")
    said = [decode(torch.tensor([logits]).float(), primitives)[0] for decode in DECODINGS.values()]
    assert [" ".join(sorted(labels)) for labels in said] == expected


def test_scores_are_a_mean_over_runs_and_the_unmeasured_count_as_wrong(dataset, cache):
    split = Split(dataset, "test", cache)
    right, silent = split.labels - 0.5, -torch.ones_like(split.labels)
    assert [score.value for score in Answers.of_logits([right], split).scores] == [1, 1, 1]
    both = Answers.of_logits([right, silent], split, "threshold")
    assert (both.scores[0].value, both.illegal) == (0.5, 0.5)
    assert Answers.of_logits([right], split, measured=torch.arange(10) > 2).scores[0].value == 0.7
