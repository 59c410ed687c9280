from pathlib import Path

import pytest
import torch

from camcue import MotionClassifier
from camcue.classifier.context import classify, neighbours
from camcue.classifier.model import ClassifierConfig
from camcue.classifier.views import VIEWS
from camcue.motion.vocabulary import PRIMITIVES

SAMPLES = Path(__file__).with_name("samples")


def test_neighbours_stay_within_the_shot_and_run_backwards_in_a_backwards_view():
    summaries = torch.arange(1.0, 6).view(5, 1, 1).expand(5, 4, 1)
    around = neighbours(summaries, torch.tensor([0, 0, 0, 1, 1]), torch.tensor([1, 3]), reach=2)[..., 0]
    assert around[0].tolist() == [[0, 1, 3, 0]] * 2 + [[0, 3, 1, 0]] * 2
    assert around[1, 0].tolist() == [0, 0, 5, 0]


def test_a_segment_hears_its_own_shot_and_no_other():
    torch.manual_seed(0)
    model = MotionClassifier(ClassifierConfig("tracks", 6, 8, 1, 2, primitives=PRIMITIVES, context=2)).eval()
    tokens, shots, rows = torch.randn(4, 4, 8, 6), torch.tensor([0, 0, 1, 1]), torch.arange(4)
    before = classify(model, tokens, shots, rows)
    tokens[2] += 1
    assert (classify(model, tokens, shots, rows) != before).any(1).tolist() == [False, False, True, True]


@pytest.mark.parametrize("view", VIEWS)
def test_seeing_a_view_twice_undoes_it(view):
    labels, rates = torch.arange(17), torch.arange(1, 8)
    assert torch.equal(view.labels(view.labels(labels)), labels)
    assert torch.equal(view.rates(view.rates(rates)), rates)


@pytest.mark.parametrize(
    ("name", "logits"),
    [("format-1", [-0.06821, 0.20992, -0.78995]), ("format-2", [-0.03728, 0.20770, -0.78947])],
)
def test_stored_checkpoints_give_the_logits_that_they_gave_when_saved(name, logits):
    model = MotionClassifier.from_pretrained(SAMPLES / name)
    assert model(torch.linspace(-1, 1, 8 * 204).view(1, 8, 204))[0, :3].tolist() == pytest.approx(
        logits, abs=1e-4
    )
