import numpy as np
import pytest
import torch

import camcue
from camcue.classifier.constraints import decode
from camcue.classifier.model import ClassifierConfig
from camcue.cli.main import main
from camcue.cues.vggt.pose_tokens import pose_tokens
from camcue.data.examples import write_clip
from camcue.data.moves import draw_moves
from camcue.motion.vocabulary import PRIMITIVES, is_legal
from camcue.training import classifier, loop


@pytest.fixture(scope="module")
def examples():
    moves = draw_moves(np.random.default_rng(0), 8, np.ones(24))
    tokens = pose_tokens(moves.path)[0]
    config = ClassifierConfig("vggt-poses", tokens.shape[2], 32, 1, 2, 32, primitives=PRIMITIVES)
    return config, classifier.Shard(tokens[:, None], torch.from_numpy(moves.labels), torch.ones(24))


def test_the_classifier_fits_a_small_set(examples, tmp_path):
    tokens, labels, _ = examples[1]
    model = classifier.train_classifier(*examples, tmp_path, steps=300, seed=0)
    assert decode(model(tokens[:, 0]), PRIMITIVES) == decode(labels.float() - 0.5, PRIMITIVES)


def test_a_resumed_run_equals_an_unbroken_one(examples, tmp_path, monkeypatch):
    def train(name):
        (tmp_path / name).mkdir(exist_ok=True)
        return classifier.train_classifier(*examples, tmp_path / name, steps=12, seed=0).state_dict()

    def save_and_die(value, file, save=loop.save_whole):
        save(value, file)
        raise KeyboardInterrupt

    unbroken = train("unbroken")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "_SAVE_EVERY", 5)
        patch.setattr(loop, "save_whole", save_and_die)
        train("broken")
    torch.testing.assert_close(train("broken"), unbroken, rtol=0, atol=0)


def test_the_command_makes_a_checkpoint_that_labels(tmp_path, capsys):
    run, clip = tmp_path / "run", tmp_path / "clip.mp4"
    command = [
        "train",
        "tracks",
        "-o",
        str(run),
        "--reader-steps",
        "2",
        "--shards",
        "1",
        "--classifier-steps",
        "2",
    ]
    assert main(command) == 0
    write_clip(clip, [(1, [(("pan_left",), 1)])], (160, 90), 8)
    assert is_legal(camcue.label(clip, checkpoint=str(run)).segments[0].labels)

    first = (run / "model.safetensors").read_bytes()
    assert main(command) == 0
    assert (run / "model.safetensors").read_bytes() == first
    assert main([*command, "--seed", "1"]) == 1
    assert "choose an empty folder" in capsys.readouterr().err
