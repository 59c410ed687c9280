import runpy
from pathlib import Path

import numpy as np
import pytest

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
