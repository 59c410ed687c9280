"""`camcue train lora`, on tiny random models of the real Qwen classes."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoProcessor, GenerationConfig

from camcue.dataset.quiz import Quiz
from camcue.dataset.store import Dataset
from camcue.errors import ModelError
from camcue.language.models import load_model
from camcue.training import lora
from camcue.training.loop import Fitting

WEIGHTS = "adapter_model.safetensors"


@pytest.fixture(scope="module")
def train(quiz_folder, qwen_folders, tmp_path_factory):
    quiz, cache = Quiz(Dataset(quiz_folder), "train", frames=2), tmp_path_factory.mktemp("cache")
    settings = lora.Lora(str(qwen_folders["qwen3"]), rank=4, dropout=0.1)
    return lambda folder: lora.train_adapter(settings, quiz, Fitting(3, 2, 1e-2), cache, folder)


@pytest.fixture(scope="module")
def trained(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapter")
    return folder, train(folder)


def test_an_adapter_learns_what_only_the_video_tells(command, quiz_folder, qwen_folders):
    base = "--model", qwen_folders["qwen2.5"]
    options = "--frames", 2, "--epochs", 40, "--batch", 4, "--learning-rate", 3e-3, "--dropout", 0
    status, table = command("train", "lora", quiz_folder, *base, *options, "-o", "adapter")
    assert status == 0 and "| adapter | video alone | 1.000 " in table

    conditions = "--conditions", "video", "blind"
    _, table = command(
        "evaluate", "vqa", quiz_folder, *base, "--model", "adapter", "--frames", 2, *conditions
    )
    *before, blind, video = (float(line.split("|")[3].split()[0]) for line in table.splitlines()[-4:])
    assert max(*before, blind) <= 0.25 and video == 1


def test_the_loss_falls_and_only_the_language_model_is_adapted(trained):
    folder, losses = trained
    assert len(losses) == 6 and losses[-1] < losses[0] / 2
    assert all(".language_model.layers." in name for name in load_file(folder / WEIGHTS))


def test_a_resumed_run_equals_an_unbroken_one(train, trained, tmp_path, monkeypatch):
    batch_rows = lora.batch_rows

    def interrupted(count, batch, seed, step):
        if step == 5:
            raise KeyboardInterrupt
        return batch_rows(count, batch, seed, step)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(lora, "batch_rows", interrupted)
        train(tmp_path)
    folder, losses = trained
    assert train(tmp_path) == losses[4:]
    torch.testing.assert_close(load_file(tmp_path / WEIGHTS), load_file(folder / WEIGHTS), rtol=0, atol=0)


def test_smolvlm_is_taught_a_letter_and_the_end_of_its_turn(smol_name):
    class Network:
        generation_config = GenerationConfig.from_pretrained(smol_name)

    processor = AutoProcessor.from_pretrained(smol_name)
    assert processor.decode(lora._answer_tokens(Network, processor, "C")) == " C<end_of_utterance>"


def set_base(folder, base):
    file = folder / "adapter_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"base_model_name_or_path": str(base)}))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda f: save_file(dict(list(load_file(f / WEIGHTS).items())[1:]), f / WEIGHTS), "not those"),
        (lambda f: (f / WEIGHTS).write_bytes(b"damaged"), "damaged"),
        (lambda f: (f / WEIGHTS).unlink(), "no such model"),
        (lambda f: (f / "adapter_config.json").write_text("{"), "config is damaged"),
        (lambda f: set_base(f, f), "another adapter"),
        (lambda f: set_base(f, f / "gone"), "gone: no such model"),
    ],
)
def test_an_unfit_adapter_gets_one_sentence(trained, tmp_path, damage, reason):
    damage(folder := shutil.copytree(trained[0], tmp_path / "adapter"))
    with pytest.raises(ModelError, match=reason):
        load_model(str(folder))


def test_an_adapter_is_neither_adapted_again_nor_overwritten(command, quiz_folder, qwen_folders, trained):
    folder, _ = trained
    assert "is an adapter already" in command("train", "lora", quiz_folder, "--model", folder, "-o", "new")[1]
    _, message = command("train", "lora", quiz_folder, "--model", qwen_folders["qwen3"], "-o", folder)
    assert "a run that differs from this one in rank" in message
