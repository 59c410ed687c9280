import json
import runpy
import shutil
import sys
import threading
from pathlib import Path

import pytest
import torch

import camcue
from camcue.classifier.model import SHIPPED, MotionClassifier
from camcue.cli.main import main
from camcue.cues.tracks.backbone import TracksBackbone
from camcue.errors import CamcueError
from camcue.evaluation.checkpoints import label_samples
from camcue.evaluation.metrics import instance_accuracy
from camcue.labelling import Labeller
from camcue.training.features import Split
from camcue.training.tokens import TokenSource


def weights(folder):
    return MotionClassifier.from_pretrained(folder).state_dict()


def test_a_classifier_fits_its_dataset_and_labels_clips(train, dataset, tmp_path):
    decodings, primitives = train("classifier", tmp_path, "--epochs 40")
    assert min(row[1]["value"] for row in decodings) >= 0.95
    assert tuple(row[0] for row in primitives) == dataset.manifest.primitives
    assert (tmp_path / "train-confusion.png").read_bytes().startswith(b"\x89PNG")

    samples = dataset.samples("train")[:10]
    segments = label_samples(Labeller(checkpoint=str(tmp_path)), dataset, samples)
    assert instance_accuracy([s.labels for s in segments], [s.labels for s in samples]) >= 0.8


def test_a_checkpoint_is_scored_on_what_users_get(dataset, tmp_path):
    samples, clip, one_by_one = dataset.samples("test"), tmp_path / "clip.mp4", []
    for sample in samples:
        clip.write_bytes(dataset.video(sample.id))
        one_by_one.append(camcue.label(clip).segments[0].labels)
    expected = instance_accuracy(one_by_one, [sample.labels for sample in samples])

    assert main(["evaluate", "classifier", str(dataset.folder), "-o", str(tmp_path / "scores")]) == 0
    ((_, accuracy, *_),) = json.loads((tmp_path / "scores/test.json").read_text())["tables"][0]["rows"]
    assert accuracy["value"] == pytest.approx(expected, abs=0.11)  # a file is scaled by another route
    assert accuracy["value"] > 0.5


def test_the_ablation_changes_the_loss_alone_and_then_the_decoding(train, tmp_path):
    scores, changes = train("constraints", tmp_path / "both", "--epochs 3 --seeds 2", "test")
    for name, option in {"bce": "--no-constraints", "constrained": ""}.items():
        train("classifier", tmp_path / name, f"--epochs 3 --seed 1 {option}")
        torch.testing.assert_close(weights(tmp_path / name), weights(tmp_path / f"both/{name}-seed1"))
    assert not weights(tmp_path / "bce")["head.bias"].equal(weights(tmp_path / "constrained")["head.bias"])

    accuracy, illegal = [row[2]["value"] for row in scores], [row[5] for row in scores]
    assert illegal[0] > illegal[2] == illegal[5] == 0
    pairs = [(3, 0), (4, 1), (5, 2), (2, 0), (5, 0)]
    assert [row[1]["value"] for row in changes] == pytest.approx(
        [accuracy[a] - accuracy[b] for a, b in pairs]
    )


def test_the_capacity_ablation_trains_each_size(train, tmp_path):
    (rows,) = train("capacity", tmp_path, "--epochs 1 --sizes 1x8x2 2x16x4")
    for layers, width, heads, millions, *_ in rows:
        model = MotionClassifier.from_pretrained(tmp_path / f"{layers}x{width}x{heads}-seed0")
        assert (model.config.layers, model.config.width, model.config.heads) == (layers, width, heads)
        assert millions == sum(weight.numel() for weight in model.parameters()) / 1e6
    assert len(rows) == 2
    assert (tmp_path / "train-capacity.png").exists()


def test_tokens_are_cached_by_the_backbones_weights(dataset, tmp_path, monkeypatch):
    def tokens(change):
        change(model := MotionClassifier.from_pretrained(SHIPPED / "tracks"))
        model.save_pretrained(tmp_path / "checkpoint")
        source = TokenSource.to_learn_from("tracks", str(tmp_path / "checkpoint"), None)
        return source.tokens(Split(dataset, "test", tmp_path / "cache"))[0]

    first = tokens(lambda model: None)
    (file,) = tmp_path.glob("cache/*/tokens-*")
    assert not tokens(lambda model: [weight.mul_(0.9) for weight in model.backbone_weights.values()]).equal(
        first
    )
    monkeypatch.delattr(TracksBackbone, "__call__")
    assert tokens(lambda model: model.head.reset_parameters()).equal(first)

    file.write_bytes(b"")
    with pytest.raises(CamcueError, match="damaged; remove it"):
        tokens(lambda model: None)


@pytest.mark.parametrize(
    ("experiment", "options", "message"),
    [
        ("classifier", "--split dev", "no split called dev"),
        ("classifier", "--heads 5", "multiple of the 5 heads"),
        ("classifier", "--backbone student", "No student is shipped"),
        ("classifier", "--weights model.pt", "not tracks"),
    ],
)
def test_bad_options_are_refused_before_any_work(command, tmp_path, capsys, experiment, options, message):
    assert main(command(experiment, tmp_path / "run", options)) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_two_processes_on_a_hub_dataset_train_as_one_on_a_folder(command, train, dataset, tmp_path):
    options = "--epochs 4 --learning-rate 0.001"
    arguments = command("classifier", tmp_path / "two", f"{options} --cache {tmp_path / 'cache'}")
    arguments[2] = "someone/moves"
    files = [file for file in dataset.folder.rglob("*") if file.is_file()]
    launch = [
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr",
        "127.0.0.1",
        "--nproc-per-node",
        "2",
    ]
    with runpy.run_path(Path(__file__).parents[1] / "hub/conftest.py")["Hub"](tmp_path / "hf") as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        hub.add("dataset", arguments[2], {str(f.relative_to(dataset.folder)): f.read_bytes() for f in files})
        program = shutil.which("camcue", path=Path(sys.executable).parent)
        done = hub.python(*launch, "--no-python", program, *arguments)
        hub.shutdown()
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("F1 of each primitive") == 1
    assert json.loads((tmp_path / "two/test.json").read_text())["settings"]["processes"] == 2

    for name, extra in {"one": "", "half": "--batch 10 --epochs 2"}.items():
        train("classifier", tmp_path / name, f"{options} {extra}")
    one, two, half = (weights(tmp_path / name)["embed.weight"] for name in ("one", "two", "half"))
    # bfloat16 rounds half batches differently, but far less than leaving half the gradients out would change.
    assert (two - one).norm() < (half - one).norm() / 10
