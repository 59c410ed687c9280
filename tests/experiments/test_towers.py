import json
import shutil

import numpy as np
import pytest
import torch
import transformers as hf
from safetensors.torch import load_file, save_file
from torch.nn import functional

import camcue
from camcue.cli.main import main
from camcue.cues.student.network import Sizes, Student, View
from camcue.cues.student.tower import Tower
from camcue.evaluation import efficiency
from camcue.training import loop
from camcue.training.features import Split
from camcue.training.probe import Probe
from camcue.training.supervised import predict
from camcue.training.tower_features import tower_features
from camcue.video.write import write_video


def noise(side_px):
    return np.random.default_rng(0).integers(256, size=(8, side_px, side_px, 3), dtype=np.uint8)


def assert_alike(features, states, arrange=torch.flatten):
    """As far as 16 bits allow; unrelated tokens differ by about 1."""
    expected = functional.layer_norm(states.float(), states.shape[-1:])
    assert (arrange(features) - arrange(expected)).abs().mean() < 0.02


def test_smolvlm_features_are_the_whole_models(smol):
    frames, tower = noise(64), Tower(str(smol), 64, [1, 0])
    processor = hf.SmolVLMImageProcessor(
        do_image_splitting=False, do_resize=False, max_image_size={"longest_edge": 64}
    )
    pixels = processor(list(frames), return_tensors="pt").pixel_values.flatten(0, 1)
    whole = hf.SmolVLMForConditionalGeneration.from_pretrained(smol).model.vision_model
    for features, states in zip(
        tower([frames]), whole(pixels, output_hidden_states=True).hidden_states[1:3], strict=True
    ):
        assert features.shape == (1, 8, 4, 4, 32)
        assert_alike(features, states)


def test_qwen_features_are_the_whole_models_and_lie_where_their_patches_do(qwen):
    frames, tower = noise(168), Tower(str(qwen), 168, [0])  # larger than one window
    inputs = hf.Qwen2VLVideoProcessor()(frames, do_resize=False, do_sample_frames=False, return_tensors="pt")
    whole = hf.Qwen2_5_VLForConditionalGeneration.from_pretrained(qwen).model.visual
    states = whole(inputs.pixel_values_videos, inputs.video_grid_thw, output_hidden_states=True).hidden_states
    marked = frames.copy()
    marked[4, 9 * 14 : 10 * 14, 3 * 14 : 4 * 14] = 255
    ((plain, changed),) = tower([frames, marked])
    assert_alike(plain, states[1], lambda tokens: tokens.reshape(-1, 32).sort(0).values)  # in any order
    change = (changed - plain).float().norm(dim=-1)
    assert np.unravel_index(int(change.argmax()), change.shape) == (2, 9, 3)


def test_the_default_blocks_end_each_quarter(smol):
    assert Tower(str(smol)).blocks == [0, 1, 2, 3]


def test_matches_say_which_way_the_picture_went():
    first = torch.randn(6, 6, 64, generator=torch.Generator().manual_seed(0))
    for dim, (forwards, backwards) in {0: (6, 1), 1: (4, 3)}.items():
        tokens = View(1, matches=True)(torch.stack([first, first.roll(1, dim)])[None]).flatten()
        assert (tokens[:8].argmin(), tokens[:8].argmax()) == (forwards, backwards)


def test_the_students_attention_alternates():
    student, lengths = Student(Sizes(3, 4, 5, 8, 2, 8, 0.0)), []
    for block in student.blocks:
        block.register_forward_pre_hook(lambda _, inputs: lengths.append(inputs[0].shape[1]))
    assert student(torch.zeros(2, 3, 4, 5)).shape == (2, 3, 8)
    assert lengths == [5, 15, 5, 15]


def test_probes_fit_and_load_again(train, dataset, cache, qwen, tmp_path):
    scores, _ = train("probe", tmp_path, f"--tower {qwen} --side 28 --epochs 30")
    accuracy = {row[0]: row[1]["value"] for row in scores}
    assert min(accuracy["block 0"], accuracy["block 1"]) >= 0.9 > 0.2 > accuracy["chance"]
    assert (tmp_path / "train-depth.png").exists()

    probe, split = Probe.from_pretrained(tmp_path / "block1"), Split(dataset, "train", cache)
    (features,) = tower_features(Tower.recorded(probe.settings["tower"]), split)
    assert ((predict(probe, features.map(View())) > 0) == split.labels).float().mean() > 0.98
    row = efficiency._measure(str(tmp_path / "block1"), str(dataset.folder), None, 1, 1)
    assert row[1] == sum(weight.numel() for weight in probe.parameters()) / 1e6


@pytest.fixture(scope="module")
def student(train, smol, tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    return folder, train("student", folder, f"--tower {smol} --side 32 --block 1 --matches --epochs 30 60 15")


def test_the_student_learns_from_the_teacher_alone_and_then_labels(student, dataset, tmp_path):
    folder, (scores, _) = student
    taught, regressed, tuned, chance = (row[1]["value"] for row in scores)
    assert min(taught, tuned) >= 0.9 and regressed > 0.6 and chance < 0.2

    scored = ["evaluate", "classifier", str(dataset.folder), "--split", "train", "-o", str(tmp_path)]
    assert main([*scored, "--backbone", "student", "--checkpoint", str(folder)]) == 0
    assert json.loads((tmp_path / "train.json").read_text())["tables"][0]["rows"][0][1]["value"] >= 0.8


def test_the_student_takes_its_own_tower_from_anywhere_and_no_other(student, smol, tmp_path):
    clip, moved = tmp_path / "black.mp4", shutil.copytree(smol, tmp_path / "moved")
    write_video(clip, np.zeros((8, 90, 160, 3), np.uint8), 8)
    options = {"backbone": "student", "checkpoint": str(student[0])}
    assert camcue.label(clip, weights=str(moved), **options).segments[0].labels == ()

    other = shutil.copytree(smol, tmp_path / "other")
    weights = load_file(smol / "model.safetensors")
    save_file({name: 2 * weight for name, weight in weights.items()}, other / "model.safetensors")
    with pytest.raises(camcue.ModelError, match="not the one that the checkpoint was trained on"):
        camcue.label(clip, weights=str(other), **options)
    (other / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(camcue.ModelError, match="missing, damaged"):
        camcue.label(clip, weights=str(other), **options)


def test_efficiency_counts_trained_and_frozen_parameters(student, dataset, smol, tmp_path):
    options = ["--batch", "2", "--batches", "1", "-o", str(tmp_path)]
    assert main(["evaluate", "efficiency", str(dataset.folder), "tracks", *options]) == 0
    (tracks,) = json.loads((tmp_path / "efficiency.json").read_text())["tables"][0]["rows"]
    assert tracks[2] == 0 < min(tracks[1], tracks[3], tracks[5])

    _, trained, frozen, *_ = efficiency._measure(str(student[0]), str(dataset.folder), None, 1, 1)
    assert (
        trained
        == sum(weight.numel() for weight in load_file(student[0] / "model.safetensors").values()) / 1e6
    )
    assert frozen == sum(weight.numel() for weight in Tower(str(smol), 32, [1]).parameters()) / 1e6


def test_a_distillation_killed_in_every_stage_equals_an_unbroken_one(command, qwen, tmp_path, monkeypatch):
    def run(name):
        options = f"--tower {qwen} --side 28 --block 0 --epochs 2 2 2 --dropout 0.1"
        return main(command("student", tmp_path / name, options))

    def save_and_die(value, file, save=loop.save_whole):
        save(value, file)
        raise KeyboardInterrupt

    assert run("unbroken") == 0
    monkeypatch.setattr(loop, "_SAVE_EVERY", 3)  # of each stage's 4 steps
    monkeypatch.setattr(loop, "save_whole", save_and_die)
    assert [run("broken") for _ in range(7)] == [130] * 6 + [0]
    for file in ("model.safetensors", "test.md"):
        assert (tmp_path / "broken" / file).read_bytes() == (tmp_path / "unbroken" / file).read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--block 4", "has blocks 0 to 3"),
        ("--block 0 --side 40", "multiple of 16 pixels"),
        ("--block 0 --epochs 5 0 0", "at least one epoch"),
        ("--block 0 --tower /no/such/folder", "neither a folder nor a model"),
    ],
)
def test_bad_options_are_refused_before_any_work(command, smol, tmp_path, capsys, options, message):
    assert main(command("student", tmp_path / "run", f"--tower {smol} {options}")) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()
