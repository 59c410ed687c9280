import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from camcue.cli.main import main
from camcue.data.examples import scripted_path
from camcue.data.render import make_scene, render
from camcue.dataset.media import encode
from camcue.dataset.questions import add_questions
from camcue.dataset.store import Dataset, write_dataset
from camcue.language.parts import Part
from camcue.motion.timeline import Segment, Timeline


@pytest.fixture(scope="session")
def timeline_of():
    """`"static pan_left+tilt_up ? | dolly_in"`: a word a second, `?` for unknown, `|` for a cut."""

    def build(script):
        seconds = [(shot, word) for shot, words in enumerate(script.split("|")) for word in words.split()]
        segments = (
            Segment(shot, start, start + 1, () if word == "?" else tuple(word.split("+")), {})
            for start, (shot, word) in enumerate(seconds)
        )
        return Timeline("clip.mp4", "script", tuple(segments))

    return build


@pytest.fixture(scope="session")
def noise_part():
    def build(times_s, start_s=0.0, end_s=2.0, side_px=64):
        frames = np.random.default_rng(side_px).integers(256, size=(len(times_s), side_px, side_px, 3))
        return Part(start_s, end_s, np.array(times_s), frames.astype(np.uint8))

    return build


@pytest.fixture(scope="session")
def qwen_folders(tmp_path_factory):
    save = runpy.run_path(Path(__file__).with_name("random_qwen.py"))["save"]
    folders = {family: tmp_path_factory.mktemp("model") for family in ("qwen2.5", "qwen3")}
    for family, folder in folders.items():
        save(folder, family)
    return folders


@pytest.fixture(scope="session")
def smol_name():
    return "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"


@pytest.fixture(scope="session")
def quiz_folder(tmp_path_factory):
    """Four moves, the same for training and test. Their questions are one text: only the video tells."""
    folder, stored = tmp_path_factory.mktemp("dataset"), Dataset(Path(__file__).parents[1] / "dataset/sample")
    scene, samples, videos = make_scene(17), [], {}
    for move in ("pan_left", "pan_right", "tilt_up", "tilt_down"):
        path = scripted_path([((move,), 8 / 7)], 7)
        video = encode(list(render(scene, path, (160, 160))), 18)
        for split in ("train", "test"):
            names = {"source": f"{split}-{move}", "scene": move, "split": split}
            samples.append(replace(stored.samples()[0], labels=(move,), path=path, **names))
            videos[samples[-1].id] = video
    write_dataset(folder, replace(stored.manifest, size_px=160), samples, videos.__getitem__)
    add_questions(Dataset(folder), seed=0)
    return folder


@pytest.fixture
def command(tmp_path, capsys, monkeypatch):
    """Runs `camcue` in `tmp_path`, and gives its status with its output or, if it failed, its last words."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main([str(word) for word in words])
        out, errors = capsys.readouterr()
        return status, errors.splitlines()[-1] if status else out

    return run
