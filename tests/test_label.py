import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import camcue
from camcue.classifier.model import SHIPPED
from camcue.cli.main import main
from camcue.data.examples import EXAMPLES, write_clip
from camcue.motion.vocabulary import PRIMITIVES
from camcue.video.write import write_video

CAMCUE = Path(sys.executable).with_name("camcue")
SLOW_TO_LOAD = {"transformers", "pyarrow", "pandas", "fsspec", "matplotlib", "ray", "huggingface_hub"}
NOISE = np.random.default_rng(0).normal(size=(24, 180, 320))


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "two shots.mp4"
    write_clip(path, [(1, [(("static",), 1), (("pan_left",), 1)]), (4, [(("tilt_up",), 1)])], (320, 180), 12)
    return path


def rows_of(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def test_a_timeline(clip):
    timeline = camcue.label(clip)
    assert [(s.shot, s.start, s.end, s.labels) for s in timeline] == [
        (0, 0, 1, ("static",)),
        (0, 1, 2, ("pan_left",)),
        (1, 2, pytest.approx(3), ("tilt_up",)),
    ]
    pan = timeline.segments[1]
    assert tuple(pan.scores) == PRIMITIVES
    assert pan.rates == dict.fromkeys(pan.rates, 0) | {"pan": pytest.approx(-0.18, rel=0.25)}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_get_their_scripted_moves(name):
    timeline = camcue.label(Path(__file__).parents[1] / f"space/examples/{name}.mp4")
    script = [labels for _, moves in EXAMPLES[name] for labels, seconds in moves for _ in range(int(seconds))]
    assert [segment.labels for segment in timeline] == script
    assert {span.steadiness for span in timeline.spans()} == {"steady"}  # an arc's parallax is no tremor


@pytest.mark.parametrize(
    "frames",
    [
        np.zeros_like(NOISE),
        np.full_like(NOISE, 180),
        np.linspace(90, 200, 180)[:, None] + 1.5 * NOISE,
        12 + 5 * np.stack([cv2.GaussianBlur(3 * frame, (0, 0), 1) for frame in NOISE]),
        128 + 40 * NOISE,
        128 + 40 * NOISE[:1],
    ],
    ids=["black", "wall", "fog", "dark grain", "snow", "one frame"],
)
def test_nothing_to_track_is_unknown(frames, tmp_path):
    write_video(tmp_path / "blank.mp4", frames.clip(0, 255).astype(np.uint8)[..., None].repeat(3, axis=3), 12)
    timeline = camcue.label(tmp_path / "blank.mp4")
    assert {segment.labels for segment in timeline} == {()}
    assert not any(score for segment in timeline for score in segment.scores.values())
    assert "unknown" in str(timeline)


def test_the_command_labels_a_folder_and_reports_bad_files(clip, tmp_path):
    (tmp_path / "bin/day 2").mkdir(parents=True)
    (tmp_path / "bin/day 2/A.MP4").write_bytes(clip.read_bytes())
    for name in ("broken.mov", "._A.MP4", "notes.txt"):
        (tmp_path / "bin" / name).touch()
    done = subprocess.run(
        [CAMCUE, "label", "bin", "-o", "out.jsonl", "--jobs", "2"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (1, "camcue: broken.mov is empty.\n")
    failure, *rows = rows_of(tmp_path / "out.jsonl")
    assert (failure["video"], failure["error"]) == ("bin/broken.mov", "broken.mov is empty.")
    assert [row["labels"] for row in rows] == [["static"], ["pan_left"], ["tilt_up"]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--checkpoint", str(SHIPPED / "vggt")], "trained on the vggt-poses backbone, not on tracks"),
        (["--weights", "model.pt"], "separate weights, not tracks"),
        (["other.mp4", "-o", "out.vtt"], "one video"),
        (["--address", "127.0.0.1:1"], "add --engine ray"),
        (["--start-timecode", "01:00:00:00"], "is for markers"),
        (["-o", "out.otio", "--start-timecode", "1h"], "not a timecode"),
    ],
)
def test_wrong_options_get_one_sentence(clip, capfd, options, cause):
    assert main(["label", str(clip), *options]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"checkpoint": str(SHIPPED / "tracks")}, "not on vggt"),
        ({"weights": "/no/such/model.pt"}, "model.pt"),
    ],
)
def test_a_wrong_model_is_named(clip, options, cause):
    with pytest.raises(camcue.ModelError, match=cause):
        camcue.label(clip, backbone="vggt", **options)


def run_listing_imports(*arguments):
    """What the command prints, and the packages that it and its workers import."""
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([CAMCUE, *arguments], env=environment, capture_output=True, text=True, check=True)
    return done.stdout, [line.split()[-1] for line in done.stderr.splitlines()]


def test_help_loads_no_model():
    _, imported = run_listing_imports("--help")
    assert "camcue.cli.label" in imported
    assert not {"torch", *SLOW_TO_LOAD} & set(imported)


def test_without_an_output_the_timeline_is_printed(clip):
    printed, imported = run_listing_imports("label", clip)
    assert printed == f"{camcue.label(clip)}\n"
    assert "1.00 -    2.00 s  pan left" in printed
    assert imported.count("torch") == 1
    assert not SLOW_TO_LOAD & set(imported)


def test_the_check_passes_for_the_default_backbone(capsys):
    assert main(["check"]) == 0
    assert "passes" in capsys.readouterr().out


def test_describe_as_json(clip, capsys):
    assert (
        main(["describe", str(clip), "--json", "--model", "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"]) == 0
    )
    result = json.loads(capsys.readouterr().out)
    assert result["timeline"] == camcue.label(clip).rows()
    assert list(result["descriptions"]) == ["baseline", "filmmaker", "injected"]
    assert "Per-second camera motion: [static, pan-left]" in result["prompts"]["injected"]
    injected = result["descriptions"]["injected"]
    assert injected.index("pans left") < injected.index("tilts up")


def test_without_a_hub_a_missing_model_is_one_sentence(clip, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path)}
        done = subprocess.run(
            [CAMCUE, "describe", clip], env=os.environ | hub, capture_output=True, text=True
        )
    (line,) = done.stderr.splitlines()
    assert "no such model with safetensors weights is on this machine or could be downloaded" in line
    assert (done.returncode, "pan left" in done.stdout) == (1, True)


def test_real_footage(shared, tmp_path):
    assert main(["label", str(shared / "footage/clips"), "-o", str(tmp_path / "out.jsonl")]) == 0
    figures = json.loads(
        subprocess.check_output([sys.executable, shared / "footage/score.py", tmp_path / "out.jsonl"])
    )
    assert figures["posed_f1"] >= 0.95
    assert figures["named_found"] >= 0.85
    assert figures["fixed_static"] >= 0.90
