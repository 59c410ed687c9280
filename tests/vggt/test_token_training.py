import json
from pathlib import Path

import pytest
from safetensors.torch import save_file

import camcue
from camcue.cli.main import main
from camcue.dataset.store import Dataset

DATASET = Path(__file__).parents[1] / "dataset/sample"


def test_the_papers_classifier_learns_from_camera_tokens(tiny_state, tiny_checkpoint, tmp_path):
    run, clip, dataset = tmp_path / "run", tmp_path / "clip.mp4", Dataset(DATASET)
    places = [DATASET, "-o", run, "--cache", tmp_path / "cache", "--weights", tiny_checkpoint]
    options = (
        "--backbone vggt --split train --layers 1 --width 32 --batch 4 --epochs 150 --learning-rate 0.01"
    )
    assert main(["train", "classifier", *map(str, places), *options.split(), "--dropout", "0"]) == 0
    assert json.loads((run / "train.json").read_text())["tables"][0]["rows"][-1][1]["value"] == 1
    assert camcue.MotionClassifier.from_pretrained(run).config.token_width == 64

    sample = dataset.samples("train")[0]
    clip.write_bytes(dataset.video(sample.id))
    assert camcue.label(clip, backbone="vggt", checkpoint=str(run)).segments[0].labels == sample.labels
    save_file(
        {name: 2 * weight for name, weight in tiny_state.items()}, other := tmp_path / "other.safetensors"
    )
    with pytest.raises(camcue.ModelError, match="not the file of VGGT's weights"):
        camcue.label(clip, backbone="vggt", checkpoint=str(run), weights=str(other))
