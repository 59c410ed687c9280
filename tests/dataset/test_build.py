import json
import os
import runpy
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from camcue.dataset import store
from camcue.dataset.augment import AUGMENTATIONS, warped
from camcue.dataset.build import Recipe, build, plan, thin
from camcue.dataset.footage import Footage
from camcue.dataset.rendered import Renderer
from camcue.dataset.store import Dataset
from camcue.errors import CamcueError
from camcue.motion.seconds import label_sets
from camcue.motion.vocabulary import PAPER_PRIMITIVES, legal_sets
from camcue.video.decode import frames_at
from camcue.video.write import write_video

ROOT = Path(__file__).parents[2]
SAMPLE = Path(__file__).with_name("sample")
SMALL = Recipe(augmentations=AUGMENTATIONS, size_px=96)


@pytest.fixture(scope="module")
def dataset(footage, tmp_path_factory):
    return build(Footage(footage), SMALL, tmp_path_factory.mktemp("dataset"), jobs=1)


def find(dataset, source, augmentation=""):
    samples = [s for s in dataset.samples() if (s.source, s.augmentation) == (source, augmentation)]
    return min(samples, key=lambda sample: sample.source_frames.min())


def difference(a, b):
    return np.abs(np.asarray(a, float) - b).mean()


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_segment_holds_the_frames_that_it_names(dataset, footage):
    sample = next(
        s for s in dataset.samples() if (s.source, s.source_frames[0], s.augmentation) == ("tilt.mp4", 7, "")
    )
    assert (sample.labels, sample.source_frames.tolist()) == (("tilt_up",), list(range(7, 15)))
    np.testing.assert_allclose(sample.source_times_s, 1 + sample.path.times_s)
    assert sample.lens_known and sample.path.focals == pytest.approx(0.9 * 128 / 96)
    squares = frames_at(footage / "tilt.mp4", sample.source_times_s, 128)[0][:, :, 16:112]
    frames = dataset.frames(sample.id)
    assert difference(frames, squares) < 0.6 * difference(frames[1:], squares[:-1])


def test_faults_are_listed_and_skipped(dataset):
    rows = map(json.loads, (dataset.folder / "skipped.jsonl").read_text().splitlines())
    errors = {row["video"]: row["error"] for row in rows}
    assert errors.pop("corrupt.mp4").startswith("corrupt.mp4 is")
    assert errors.pop("garbled.mp4").startswith("garbled.tum is not")
    assert errors == {
        "cut.mp4": "The second from 1.00 s spans a cut.",
        "miscounted.mp4": "miscounted.mp4 has 15 frames, but 12 poses.",
        "unposed.mp4": "unposed.mp4 has no pose file of the same name.",
    }
    originals = sorted(sample.source for sample in dataset.samples() if not sample.augmentation)
    assert originals == ["cut.mp4", *(f"{name}.mp4" for name in ("dolly", "pan", "tilt") for _ in range(2))]


def test_copies_carry_their_labels_and_stay_with_their_scene(dataset):
    assert {
        name: find(dataset, "pan.mp4", name).labels for name in ("mirror", "reverse", "roll_cw", "zoom_out")
    } == {
        "mirror": ("pan_right",),
        "reverse": ("pan_right",),
        "roll_cw": ("pan_left", "roll_cw"),
        "zoom_out": ("pan_left", "zoom_out"),
    }
    assert find(dataset, "dolly.mp4", "mirror").labels == ("dolly_in",)
    samples = dataset.samples()
    assert all(label_sets(sample.path, sample.depth) == [sample.labels] for sample in samples)
    assert len({(sample.source, sample.split) for sample in samples}) == 4


def test_mirrored_and_reversed_pictures(dataset):
    frames = {name: dataset.frames(find(dataset, "pan.mp4", name).id) for name in ("", "mirror", "reverse")}
    assert difference(frames["mirror"], frames[""][:, :, ::-1]) < 4 < difference(frames["mirror"], frames[""])
    assert difference(frames["reverse"], frames[""][::-1]) < 4 < difference(frames["reverse"], frames[""])


@pytest.mark.parametrize(("added", "opposite"), [("roll_cw", "roll_ccw"), ("zoom_in", "zoom_out")])
def test_an_added_move_looks_as_if_it_was_filmed(dataset, filmed, added, opposite):
    sample = find(dataset, "tilt.mp4", added)
    truth = filmed(sample.path, size_wh=(96, 96))
    wrong = difference(dataset.frames(find(dataset, "tilt.mp4", opposite).id), truth)
    assert difference(dataset.frames(sample.id), truth) < 0.6 * wrong


def test_no_warp_reaches_outside_the_picture(dataset):
    picture = np.zeros((100, 140, 3), np.uint8)
    picture[:, 19:121] = 255
    corners = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])
    for sample in dataset.samples():
        assert np.abs(np.linalg.inv(sample.warps) @ corners).max() < 1 + 1e-9
        assert warped(picture, sample.warps[0], 50).min() == 255


def test_a_multicamvideo_tree(shared, tmp_path):
    scene = tmp_path / "tree/train/f35_aperture2.4/scene7"
    for name in ("cameras", "videos"):
        (scene / name).mkdir(parents=True)
    shutil.copy(shared / "poses/recammaster_camera_extrinsics.json", scene / "cameras/camera_extrinsics.json")
    write_video(
        scene / "videos/cam09.mp4",
        (np.full((32, 32, 3), min(255, 7 * k), np.uint8) for k in range(81)),
        15,
        1,
    )
    dataset = build(Footage(tmp_path / "tree"), Recipe(size_px=32), tmp_path / "out", jobs=1)
    samples = sorted(dataset.samples(), key=lambda sample: sample.source_frames[0])
    assert (dataset.manifest.source, dataset.manifest.skipped, len(samples)) == ("multicamvideo", 9, 5)
    assert {(s.scene, s.labels) for s in samples} == {("train/f35_aperture2.4/scene7", ("arc_cw",))}
    assert samples[1].path.focals == pytest.approx(35 / 23.76)
    assert samples[1].source_frames.tolist() == [15, 17, 19, 21, 24, 26, 28, 30]
    greys = frames_at(scene / "videos/cam09.mp4", np.arange(81) / 15, 32)[0].mean(axis=(1, 2, 3))
    stored = dataset.frames(samples[1].id).mean(axis=(1, 2, 3))
    assert np.abs(stored[:, None] - greys).argmin(axis=1).tolist() == [15, 17, 19, 21, 24, 26, 28, 30]


def test_videos_in_one_folder_are_one_scene(footage, tmp_path):
    for name in ("a/1", "a/2", "b/1"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        for suffix in (".mp4", ".tum"):
            shutil.copy(footage / f"pan{suffix}", tmp_path / f"{name}{suffix}")
    samples = plan(Footage(tmp_path), Recipe(), jobs=1).samples
    assert {(s.source, s.scene) for s in samples} == {("a/1.mp4", "a"), ("a/2.mp4", "a"), ("b/1.mp4", "b")}


def test_the_renderer_makes_every_legal_combination():
    samples = plan(Renderer(1080), Recipe(), jobs=1).samples
    assert {sample.labels for sample in samples} == set(legal_sets())
    assert all(label_sets(sample.path, sample.depth) == [sample.labels] for sample in samples[::5])
    assert len({sample.id for sample in samples}) == 1080


def test_the_papers_labels_leave_out_zoom(footage):
    recipe = replace(SMALL, primitives=PAPER_PRIMITIVES)
    for source in (Footage(footage), Renderer(30, primitives=PAPER_PRIMITIVES)):
        labels = {name for sample in plan(source, recipe, jobs=1).samples for name in sample.labels}
        assert "roll_cw" in labels and labels <= set(PAPER_PRIMITIVES)


def test_a_killed_build_resumes_and_gives_the_same_bytes(tmp_path):
    code = (
        "import sys, pathlib; from camcue.dataset import build, rendered;"
        "build.build(rendered.Renderer(12), build.Recipe(size_px=32), pathlib.Path(sys.argv[1]), 1)"
    )
    with subprocess.Popen([sys.executable, "-c", code, tmp_path / "killed"]) as process:
        while process.poll() is None and not list(tmp_path.glob("killed/.partial/[0-9a-f]*/left_out.json")):
            time.sleep(0.005)
        process.kill()
    with pytest.raises(CamcueError, match="not a finished dataset"):
        Dataset(tmp_path / "killed")

    scenes = []

    class Watched(Renderer):
        def film(self, samples, size_px):
            scenes.append(samples[0].scene)
            return super().film(samples, size_px)

    resumed = build(Watched(12), Recipe(size_px=32), tmp_path / "killed", jobs=1)
    unbroken = build(Renderer(12), Recipe(size_px=32), tmp_path / "unbroken", jobs=2)
    assert len(scenes) < 2
    assert contents(resumed.folder) == contents(unbroken.folder)


def test_another_seed_gives_other_scenes_and_moves():
    first, second = (plan(Renderer(9, seed), Recipe(seed), jobs=1).samples for seed in (0, 1))
    assert first[0].scene != second[0].scene and {s.labels for s in first} != {s.labels for s in second}


def test_nothing_is_overwritten_unasked(dataset, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(CamcueError, match="holds other files"):
        thin(dataset, 1, 0, tmp_path, overwrite=True)
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    with pytest.raises(CamcueError, match="pass --overwrite"):
        build(Renderer(1), SMALL, tmp_path, jobs=1)
    thinned = thin(dataset, 1, 0, tmp_path, overwrite=True)
    assert (tmp_path / "notes.txt").read_text() == "mine" and thinned.questions() == []


def test_a_thinned_copy_keeps_videos_and_splits_across_shards(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_SHARD_GROUPS", 2)
    monkeypatch.setitem(store._GROUP_ROWS, "segments", 2)
    thinned, splits = thin(dataset, 2, 0, tmp_path), {s.id: s.split for s in dataset.samples()}
    samples = thinned.samples()
    assert len(samples) == sum(min(2, count) for count in thinned.manifest.before.values()) < len(splits)
    assert len(thinned.shards("segments", "train")) > 1
    assert all(thinned.video(s.id) == dataset.video(s.id) and s.split == splits[s.id] for s in samples)


def test_the_stored_sample_opens():
    dataset = Dataset(SAMPLE)
    samples, (question, *_) = dataset.samples(), dataset.questions("test")
    assert [len(dataset.samples(split)) for split in ("train", "validation", "test")] == [2, 2, 2]
    assert all(label_sets(sample.path, sample.depth) == [sample.labels] for sample in samples)
    truth = next(sample.labels for sample in samples if sample.id == question.segment_id)
    assert question.option_labels["ABCD".index(question.answer)] == list(truth)
    assert dataset.frames(question.segment_id).shape == (8, 32, 32, 3)


def test_a_newer_or_damaged_dataset_is_refused(tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    os.truncate(tmp_path / "segments/test-00000.parquet", 100)
    with pytest.raises(CamcueError, match="is damaged"):
        Dataset(tmp_path).samples()
    (tmp_path / "camcue.json").write_text('{"format": 2}')
    with pytest.raises(CamcueError, match="upgrade camcue"):
        Dataset(tmp_path)


@pytest.fixture
def tool(monkeypatch, tmp_path):
    def run(name, *args):
        monkeypatch.setattr(sys, "argv", [name, *map(str, args)])
        runpy.run_path(str(ROOT / "hub_tools" / f"{name}.py"), run_name="__main__")

    monkeypatch.chdir(tmp_path)
    return run


def test_the_scripts_in_turn(tool, footage, capsys):
    tool("build_dataset", footage, "--augment", "--jobs", "1")
    assert "Files or seconds skipped: 5" in capsys.readouterr().out
    tool("rebalance", "--cap", "1", "-o", "few")
    tool("build_vqa", "few")
    dataset = Dataset("few")
    assert sorted(s.labels for s in dataset.samples()) == [("dolly_in",), ("pan_left",), ("tilt_up",)]
    assert dataset.frames(dataset.questions()[0].segment_id).shape == (8, 336, 336, 3)
    with pytest.raises(SystemExit, match="build_vqa: few already has questions"):
        tool("build_vqa", "few")
    with pytest.raises(SystemExit, match="build_dataset: nowhere is not a folder"):
        tool("build_dataset", "nowhere", "-o", "new")


def test_a_missing_extra_is_one_sentence(tool, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("camcue.dataset")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(SystemExit, match=r"push_dataset: Datasets need camcue's `hub` extra"):
        tool("push_dataset")
