import json
import runpy
from pathlib import Path

import pytest
import torch
import transformers as hf

from camcue.cli.main import main
from camcue.dataset.build import Recipe, build
from camcue.dataset.rendered import Renderer
from camcue.evaluation import intervals

TESTS = Path(__file__).parents[1]
MOVES = ("pan_left", "pan_right", "roll_ccw", "roll_cw", "static", "tilt_down", "tilt_up")


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(intervals, "_RESAMPLES", 20)


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """40 rendered segments to train on, and 10 each to validate and test."""
    recipe = Recipe(primitives=MOVES, size_px=96)
    return build(Renderer(60, primitives=MOVES), recipe, tmp_path_factory.mktemp("dataset"), jobs=1)


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def command(dataset, cache):
    """The arguments of `camcue train` for a small network that learns quickly."""

    def make(experiment, folder, options=""):
        sizes = "" if experiment == "capacity" else "--width 32 --heads 2"
        layers = "" if experiment in ("capacity", "probe") else "--layers 1"
        quick = f"{sizes} {layers} --batch 20 --learning-rate 0.01 --dropout 0 {options}"
        places = [dataset.folder, "-o", folder, "--cache", cache]
        return ["train", experiment, *map(str, places), *quick.split()]

    return make


@pytest.fixture(scope="session")
def train(command):
    """Runs `command`, and gives the rows of each table that it saved for the scored split."""

    def run(experiment, folder, options="", split="train"):
        assert main(command(experiment, folder, f"{options} --split {split}")) == 0
        return [table["rows"] for table in json.loads((folder / f"{split}.json").read_text())["tables"]]

    return run


@pytest.fixture(scope="session")
def qwen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("qwen")
    runpy.run_path(TESTS / "language/random_qwen.py")["save"](folder, "qwen2.5")
    return folder


@pytest.fixture(scope="session")
def smol(tmp_path_factory):
    folder, sizes = tmp_path_factory.mktemp("smol"), {"hidden_size": 32, "intermediate_size": 32}
    config = hf.SmolVLMConfig(
        vision_config=sizes | {"num_hidden_layers": 4, "num_attention_heads": 2, "patch_size": 16},
        text_config=sizes | {"num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 8},
        pad_token_id=0,
    )
    torch.manual_seed(0)
    hf.SmolVLMForConditionalGeneration(config).save_pretrained(folder)
    return folder
