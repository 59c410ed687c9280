import numpy as np
import pytest
import torch

import camcue
from camcue.classifier.model import ClassifierConfig
from camcue.cli.main import main
from camcue.data.examples import write_clip
from camcue.labelling import Labeller
from camcue.motion.vocabulary import PAPER_PRIMITIVES, is_legal
from camcue.video.write import write_video


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "clip.mp4"
    write_clip(path, [(1, [(("pan_left",), 2)])], (160, 90), 8)
    return path


def test_the_shipped_classifier_reads_the_poses(clip, tiny_checkpoint):
    timeline = camcue.label(clip, backbone="vggt", weights=tiny_checkpoint)
    assert (timeline.backbone, [is_legal(segment.labels) for segment in timeline]) == ("vggt", [True, True])


def test_a_token_classifier_is_chosen_by_its_checkpoint(clip, tiny_checkpoint, tmp_path):
    def label(token_width):
        folder = tmp_path / str(token_width)
        camcue.MotionClassifier(ClassifierConfig("vggt", token_width, 16, 1, 2)).save_pretrained(folder)
        return camcue.label(clip, backbone="vggt", weights=tiny_checkpoint, checkpoint=str(folder))

    assert tuple(label(64).segments[0].scores) == PAPER_PRIMITIVES
    with pytest.raises(camcue.ModelError, match="2048-d tokens, not 64-d"):
        label(2048)


@pytest.mark.parametrize("backbone", ["tracks", "vggt"])
def test_the_default_dtype_does_not_matter(clip, tiny_checkpoint, backbone):
    """transformers changes it for every thread while it loads a model, and the demo labels meanwhile."""
    labeller = Labeller(backbone, weights=tiny_checkpoint if backbone == "vggt" else None)
    torch.set_default_dtype(torch.bfloat16)
    try:
        meanwhile = labeller(clip)
    finally:
        torch.set_default_dtype(torch.float32)
    assert meanwhile == labeller(clip)


def test_black_is_unknown(tiny_checkpoint, tmp_path):
    write_video(tmp_path / "black.mp4", np.zeros((8, 90, 160, 3), np.uint8), 8)
    assert (
        camcue.label(tmp_path / "black.mp4", backbone="vggt", weights=tiny_checkpoint).segments[0].labels
        == ()
    )


def test_random_weights_fail_the_check(tiny_checkpoint, capsys):
    assert main(["check", "--backbone", "vggt", "--weights", tiny_checkpoint]) == 1
    assert "fails" in capsys.readouterr().out
