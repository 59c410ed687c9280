from dataclasses import replace
from pathlib import Path

import pytest
import torch

from camcue.classifier.context import classify
from camcue.classifier.model import MotionClassifier
from camcue.classifier.views import VIEWS
from camcue.cues.tracks.fusion import fuse
from camcue.data.simulator import simulate
from camcue.labelling import Labeller

EXAMPLE = Path(__file__).parents[2] / "space/examples/city_square_at_dusk.mp4"


@pytest.fixture(scope="module")
def labeller():
    return Labeller()


@pytest.mark.parametrize("view", VIEWS[1:])
def test_mirrored_or_reversed_tracks_get_the_corresponding_scores(labeller, view):
    truth = simulate(0, 24, shots=True)
    shots = truth.starts.cumsum(0)

    def scores(seen):
        order = seen.in_time(torch.arange(24)[None])[0]
        tokens = fuse(labeller.backbone._reader, truth.flow.in_views([seen]), VIEWS).tokens
        return seen.labels(classify(labeller.classifier, tokens[order], shots[order], order).sigmoid())

    torch.testing.assert_close(scores(view), scores(VIEWS[0]), atol=0.02, rtol=0)


def test_the_size_of_a_batch_changes_nothing(labeller, monkeypatch):
    windows = list(labeller.read(EXAMPLE))
    windows = [replace(window, start_s=k, end_s=k + 1) for k, window in enumerate(windows * 2)]
    whole = labeller.label_windows("", windows)
    monkeypatch.setattr(labeller.backbone, "batch_size", 2)
    for ours, theirs in zip(labeller.label_windows("", windows), whole, strict=True):
        assert (ours.start, ours.labels) == (theirs.start, theirs.labels)
        assert ours.scores == pytest.approx(theirs.scores, abs=1e-3)


def test_a_checkpoint_of_format_1_still_labels(labeller, tmp_path):
    old = MotionClassifier.from_pretrained(Path(__file__).parents[1] / "classifier/samples/format-1")
    old.backbone_weights = labeller.classifier.backbone_weights
    old.save_pretrained(tmp_path)
    older = Labeller(checkpoint=str(tmp_path))
    windows = list(older.read(EXAMPLE))
    with torch.no_grad():
        alone = old(older.backbone(windows).tokens).sigmoid()  # one view, and no neighbours
    scores = [list(segment.scores.values()) for segment in older.label_windows("", windows)]
    torch.testing.assert_close(torch.tensor(scores), alone)
