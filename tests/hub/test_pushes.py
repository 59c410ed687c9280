import json
import shutil
from pathlib import Path

import pytest
import yaml

from camcue.classifier.model import SHIPPED
from camcue.dataset.exports import export_questions
from camcue.dataset.store import Dataset
from camcue.hub.dataset import dataset_upload

TOOLS = Path(__file__).parents[2] / "hub_tools"
SAMPLE = Path(__file__).parents[1] / "dataset" / "sample"

# Runs a script with no waits between attempts, and a small default.
QUICKLY = """
import runpy, sys, time
time.sleep = lambda seconds: None
sys.argv.pop(0)
tool = runpy.run_path(sys.argv[0])
tool["main"].__globals__["SMALL_SEGMENTS"] = 1
tool["run_tool"](tool["main"])
"""

LOAD_DATASET = """
import sys, datasets, pyarrow.parquet as pq
from camcue.dataset.store import Dataset

datasets.config.USE_PARQUET_EXPORT = False
by_id, local = Dataset("me/moves"), Dataset(sys.argv[1])
for config in ("segments", "questions"):
    loaded = datasets.load_dataset("me/moves", config)
    assert list(loaded) == ["train", "validation", "test"]
    for split, rows in loaded.items():
        assert list(rows) == pq.read_table(local.shards(config, split)).to_pylist()
assert isinstance(datasets.load_dataset("me/moves", split="test").features["video"], datasets.Video)
assert by_id.questions() == local.questions()
assert all(by_id.video(sample.id) == local.video(sample.id) for sample in local.samples())
"""

LABEL = """
import sys, camcue

by_id, shipped = (camcue.label(sys.argv[1], checkpoint=name) for name in ("me/motion", None))
assert by_id == shipped and by_id.segments[0].labels
"""

LMMS_EVAL = """
import pathlib, runpy, sys, datasets, yaml

folder = pathlib.Path(sys.argv[1])
utils = runpy.run_path(folder / "utils.py")
yaml.SafeLoader.add_constructor("!function", lambda _, node: utils[node.value.removeprefix("utils.")])
task = yaml.safe_load((folder / "camcue_vqa.yaml").read_text("utf-8"))
for doc in datasets.load_dataset(task["dataset_path"], **task["dataset_kwargs"])[task["test_split"]]:
    assert pathlib.Path(*task["doc_to_visual"](doc)).is_file() and "(D) " in task["doc_to_text"](doc)
    assert task["process_results"](doc, [doc[task["doc_to_target"]]]) == {"accuracy": 1, "unparsed": 0}
    assert task["process_results"](doc, ["It pans."]) == {"accuracy": 0, "unparsed": 1}
    print(doc["id"])
"""


@pytest.fixture
def push(hub, tmp_path):
    def run(tool, *args, **settings):
        return hub.python("-c", QUICKLY, TOOLS / f"push_{tool}.py", *args, cwd=tmp_path, **settings)

    return run


def test_a_dataset_comes_back_the_same_through_a_faulty_hub(hub, push):
    hub.faults += [("/create", 429), ("/preupload", 500), ("/blobs", "drop"), ("/blobs", 429)]
    hub.faults += [("/commit", 500), ("/commit", "drop the reply")]
    done = push("dataset", SAMPLE, "--repo-id", "me/moves")
    assert (done.returncode, done.stdout, hub.faults) == (0, f"{hub.url}/datasets/me/moves\n", []), (
        done.stderr
    )
    repo = hub.repos["dataset", "me/moves"]
    assert repo.visibility == "private" and "skipped.jsonl" not in repo.files
    assert not any(str(TOOLS.parent).encode() in data or b"hf_loop" in data for data in repo.files.values())
    assert "hf_loop" not in done.stderr

    hub.faults += [("/resolve", 429), ("/resolve", "drop")]
    done = hub.python("-c", "import time; time.sleep = lambda seconds: None" + LOAD_DATASET, SAMPLE)
    assert done.returncode == 0, done.stderr


def test_an_interrupted_push_changes_nothing_and_can_be_run_again(hub, push):
    hub.faults += [("/commit", "drop")] * 5
    done = push("dataset", SAMPLE, "--repo-id", "me/moves")
    assert done.returncode == 1 and done.stderr.endswith("check the connection and run it again.\n")
    assert hub.repos["dataset", "me/moves"].files == {}

    hub.requests.clear()
    assert push("dataset", SAMPLE, "--repo-id", "me/moves").returncode == 0
    assert len(hub.repos["dataset", "me/moves"].files) == 10
    assert not any(method == "PUT" for method, _ in hub.requests)


def test_a_push_removes_its_own_stale_shards_and_nothing_else(hub, push, tmp_path):
    theirs = {"notes.md": b"mine", "segments/train-00007.parquet": b"mine too"}
    hub.add("dataset", "me/moves", {"README.md": b"my card", **theirs})
    repo, folder = hub.repos["dataset", "me/moves"], shutil.copytree(SAMPLE, tmp_path / "dataset")
    extra = shutil.copy(folder / "segments/train-00000.parquet", folder / "segments/train-00001.parquet")
    command = "dataset", folder, "--repo-id", "me/moves"

    assert "is already public" in push(*command).stderr
    assert "holds a README.md that camcue did not write" in push(*command, "--public").stderr
    assert len(repo.files) == 3
    assert push(*command, "--public", "--overwrite").returncode == 0
    assert "segments/train-00001.parquet" in repo.files

    extra.unlink()
    assert push(*command, "--public").returncode == 0
    assert "segments/train-00001.parquet" not in repo.files and theirs.items() <= repo.files.items()
    assert b"train-00007" not in repo.files["README.md"]


def test_with_no_arguments_it_builds_and_shows_but_sends_nothing(hub, push, tmp_path):
    done = push("dataset", token="")
    assert done.returncode == 0, done.stderr
    assert "segments/train-00000.parquet" in done.stdout and "Nothing was sent" in done.stdout
    assert len(Dataset(tmp_path / "runs/dataset").questions()) == 1 and hub.requests == []


@pytest.mark.parametrize("tool", ["dataset", "model"])
def test_a_missing_token_fails_before_any_work(hub, push, tmp_path, tool):
    done = push(tool, "--repo-id", "me/moves", token="")
    assert (
        done.stderr == f"push_{tool}: There is no Hugging Face token: run `hf auth login`, or set HF_TOKEN.\n"
    )
    assert hub.requests == [] and not (tmp_path / "runs").exists()


def test_the_card_tells_the_truth_and_keeps_text_as_text():
    card = dataset_upload(Dataset(SAMPLE), "me/moves", "a: b", "<b>Me</b>\n# [x](y)").card
    _, front_matter, body = card.split("---\n", 2)
    assert yaml.safe_load(front_matter)["license"] == "a: b"
    assert "camcue's own renderer" in body and "not the dataset of that paper's authors" in body
    assert "| train | 2 | 1 | 2 | 2 |" in body and "| min_rate | 0.015 | the slowest" in body
    assert r"Credit: \<b\>Me\</b\> \# \[x\](y)" in body and "|  |" not in body


def test_a_model_gives_the_same_predictions_by_its_id(hub, push):
    hub.faults += [("/blobs", 500), ("/commit", 429)]
    done = push("model", "--repo-id", "me/motion", "--dataset", SAMPLE)
    assert (done.returncode, hub.faults) == (0, []), done.stderr
    repo = hub.repos["model", "me/motion"]
    assert repo.files["model.safetensors"] == (SHIPPED / "tracks/model.safetensors").read_bytes()
    assert repo.visibility == "private"
    assert b"On the 2 rule-labelled test segments" in repo.files["README.md"]

    done = hub.python("-c", LABEL, TOOLS.parent / "space/examples/harbour_boats.mp4")
    assert done.returncode == 0, done.stderr


def test_the_exports_load_as_their_tools_load_them(hub, tmp_path):
    dataset, target = Dataset(SAMPLE), tmp_path / "my 'café' [1] #export"
    export_questions(dataset, target)
    done = hub.python("-c", LMMS_EVAL, target / "lmms_eval")
    assert done.stdout.split() == [question.id for question in dataset.questions("test")], done.stderr

    question, row = dataset.questions("train")[0], json.loads((target / "llava/train.json").read_text())[0]
    assert (target / row["video"]).read_bytes() == dataset.video(question.segment_id)
    assert row["conversations"] == [
        {"from": "human", "value": f"<video>\n{question.prompt}"},
        {"from": "gpt", "value": question.answer},
    ]
