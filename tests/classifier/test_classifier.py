import json
import shutil
from itertools import compress

import pytest
import torch
from safetensors.torch import load_file, save_file

from camcue import ModelError, MotionClassifier
from camcue.classifier.constraints import cardinality_loss, decode, incompatibility_loss
from camcue.classifier.model import SHIPPED, ClassifierConfig
from camcue.motion.vocabulary import PRIMITIVES, is_legal


def row(default=0.0, **values):
    return torch.tensor([[values.get(name, default) for name in PRIMITIVES]])


def test_the_defaults_are_the_papers():
    with torch.device("meta"):
        assert (
            sum(weight.numel() for weight in MotionClassifier(ClassifierConfig()).parameters()) == 9_468_431
        )


def test_the_incompatibility_loss_counts_each_excluded_pair_once():
    assert incompatibility_loss(row(pan_left=1.0, tilt_up=1.0), PRIMITIVES) == 0
    assert incompatibility_loss(row(pan_left=0.5, pan_right=0.5, static=1.0), PRIMITIVES) == 1.25


@pytest.mark.parametrize(("count", "loss"), [(0, 1), (1, 0), (3, 0), (5, 4)])
def test_the_cardinality_loss(count, loss):
    assert cardinality_loss((torch.arange(17) < count).float()[None]) == loss


def test_decoding_is_legal_and_keeps_a_legal_thresholded_set():
    logits = 2 * torch.randn(500, 17, generator=torch.Generator().manual_seed(0)) - 2.5
    thresholded = [tuple(compress(PRIMITIVES, values > 0)) for values in logits]
    assert 50 < sum(map(is_legal, thresholded)) < 450
    for labels, plain in zip(decode(logits, PRIMITIVES), thresholded, strict=True):
        assert is_legal(labels)
        assert labels == plain or not is_legal(plain)


def test_decoding_settles_a_conflict_by_the_whole_sets_odds():
    assert decode(row(-5.0, arc_cw=2.0, pan_right=1.5, truck_left=1.5), PRIMITIVES) == [
        ("pan_right", "truck_left")
    ]


def test_a_saved_classifier_predicts_the_same(tmp_path):
    model = MotionClassifier(ClassifierConfig("tracks", 6, width=8, layers=1, heads=2)).eval()
    model.backbone_weights = {"a.b": torch.ones(2)}
    model.save_pretrained(tmp_path)
    loaded, tokens = MotionClassifier.from_pretrained(tmp_path), torch.randn(3, 8, 6)
    assert torch.equal(loaded(tokens), model(tokens))
    assert (loaded.config, list(loaded.backbone_weights)) == (model.config, ["a.b"])


def edit_weights(change):
    return lambda folder: save_file(
        change(load_file(folder / "model.safetensors")), folder / "model.safetensors"
    )


def edit_config(**changes):
    file = "config.json"
    return lambda folder: (folder / file).write_text(
        json.dumps(json.loads((folder / file).read_text()) | changes)
    )


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (edit_weights(lambda weights: {k: v for k, v in weights.items() if k != "head.bias"}), "head.bias"),
        (edit_weights(lambda weights: weights | {"extra": torch.ones(1)}), "extra"),
        (edit_config(token_width=3), "size mismatch"),
        (edit_config(heads=7), "divisible"),
        (edit_config(format=3), "upgrade camcue"),
        (edit_config(widht=3), "widht"),
        (edit_config(primitives=["crab_left"]), "crab_left"),
        (lambda folder: (folder / "config.json").write_text("[]"), "not a usable"),
        (lambda folder: (folder / "model.safetensors").write_text("text"), "not a usable"),
        (lambda folder: (folder / "config.json").unlink(), "config.json"),
    ],
)
def test_loading_is_strict(tmp_path, damage, cause):
    folder = shutil.copytree(SHIPPED / "vggt", tmp_path / "checkpoint")
    damage(folder)
    with pytest.raises(ModelError, match=cause):
        MotionClassifier.from_pretrained(folder)


def test_a_missing_folder(tmp_path):
    with pytest.raises(ModelError, match="neither a folder nor a model on the Hub"):
        MotionClassifier.from_pretrained(tmp_path / "nothing")


def test_the_shipped_checkpoints_are_small():
    assert 0 < sum(file.stat().st_size for file in SHIPPED.rglob("*.safetensors")) < 10e6
