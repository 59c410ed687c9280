"""Folders, patterns and manifests."""

import csv
import json
import os
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from camcue.cli.main import main
from camcue.corpus.inputs import Inputs
from camcue.corpus.stored import Stored
from camcue.errors import CamcueError

ODD_NAMES = [
    "two words.MP4", "it's \"so\".mp4", "12:30.mp4", "concat:a|b.mp4", "100%d %20.mp4", "take [1].mp4",
    "what?*.mp4", "-dash.mp4", "=1+1.mp4", "'=1.mp4", "a,b;c.mp4", "line\nbreak.mp4", "映像 é مشهد.mp4",
]  # fmt: skip


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def videos(*paths, **options):
    return [entry.video for entry in Inputs(paths, **options)]


def test_folders_and_patterns():
    for name in ("b.mp4", "A.MOV", "._b.mp4", "notes.txt", "day 2/c.mkv", ".cache/d.mp4"):
        Path("bin [1]", name).parent.mkdir(parents=True, exist_ok=True)
        Path("bin [1]", name).touch()
    Path("bin [1]/loop").symlink_to(".")
    assert videos("bin [1]/") == ["bin [1]/A.MOV", "bin [1]/b.mp4", "bin [1]/day 2/c.mkv"]
    assert videos("bin [1]/*") == ["bin [1]/A.MOV", "bin [1]/b.mp4"]
    Path("bin [1]/loop").unlink()
    assert videos("**/*.mkv") == ["bin [1]/day 2/c.mkv"]
    Path("empty").mkdir()
    for path, cause in [
        ("*.avi", "Nothing matches"),
        ("bin*", "No video matches"),
        ("empty", "no videos in"),
    ]:
        with pytest.raises(CamcueError, match=cause):
            videos(path)


@pytest.mark.parametrize(
    "text",
    [
        'path,id,note\na.mp4,007,"x, y"\né/b.mp4,1.50,\n',
        '\ufeffpath,id,note\r\na.mp4,007,"x, y"\r\né/b.mp4,1.50,',
        'path,id,note\ra.mp4,007,"x, y"\ré/b.mp4,1.50,\r',
        "sep=;\npath;id;note\na.mp4;007;x, y\né/b.mp4;1.50;\n",
        "path\tid\tnote\na.mp4\t007\tx, y\né/b.mp4\t1.50\n",
        'Clips for May,,\n,,\npath,id,note\n\na.mp4,007,"x, y"\n,,\né/b.mp4,1.50,\n,,\n',
        ',path,id,note,,\n,a.mp4,007,"x, y",,\n,é/b.mp4,1.50,,,\n',
        'path, id, note\na.mp4, 007, "x, y"\né/b.mp4, 1.50, \n',
        'path,id,note\na.mp4,007,"x, y"\npath,id,note\né/b.mp4,1.50,\n',
    ],
    ids=["clean", "excel", "mac", "semicolons", "tabs", "title", "margins", "typed", "joined"],
)
def test_a_manifest_as_spreadsheets_save_it(text):
    Path("lists").mkdir()
    Path("lists/may.CSV").write_text(text, "utf-8", newline="")
    assert [(entry.video, entry.columns) for entry in Inputs(["lists/may.CSV"])] == [
        ("lists/a.mp4", {"path": "a.mp4", "id": "007", "note": "x, y"}),
        ("lists/é/b.mp4", {"path": "é/b.mp4", "id": "1.50", "note": ""}),
    ]


def test_which_column_and_which_root():
    Path("list.csv").write_text("URL,File Name,proxy\ns3://x/a.mp4,a.mp4,/small/a.mp4\n")
    assert videos("list.csv", root="s3://y/") == ["s3://y/a.mp4"]
    assert videos("list.csv", column="url") == ["s3://x/a.mp4"]
    assert videos("list.csv", column="proxy", root="big") == ["/small/a.mp4"]


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("list.csv", b"", "it is empty"),
        ("list.csv", b"video\n", "lists no videos"),
        ("list.csv", b"id,clip\n1,a.mp4\n", "with --column; it has id, clip"),
        ("list.csv", b"path,file\na.mp4,b.mp4\n", "with --column"),
        ("list.csv", b"video,note\na.mp4,x, y\n", "line 2 (it has 3 cells under 2 headings)"),
        ("list.csv", b'video,note\na.mp4,"x\nb.mp4,y\n', "quotes and separators of line 2"),
        ("list.csv", "video\né.mp4\n".encode("cp1252"), "save as CSV UTF-8"),
        ("list.csv", "video\na.mp4\n".encode("utf-16"), "save as CSV UTF-8"),
        ("list.jsonl", b'{"video": "a.mp4"}\n["b.mp4"]\n', "line 2 is not a JSON object"),
        ("list.parquet", b"video\na.mp4\n", "Cannot read list.parquet"),
        ("list.xlsx", b"PK", "save it as CSV UTF-8"),
    ],
)
def test_a_bad_manifest_stops_the_run_before_it_starts(capsys, name, contents, cause):
    Path(name).write_bytes(contents)
    assert main(["label", name, "-o", "out.jsonl"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [file.name for file in Path().iterdir()] == [name]


def test_a_manifest_is_not_its_own_output(capsys):
    Path("list.csv").write_text("video\na.mp4\n")
    assert main(["label", "*.csv", "-o", "./list.csv"]) == 1
    assert "is an input itself" in capsys.readouterr().err


def test_a_manifests_columns_are_kept(clips, label):
    listed = [
        {"path": "bin/a.mp4", "start": 5, "tags": ["x"], "day": date(2020, 1, 2), "rating": None},
        {"path": None, "start": 6, "tags": [], "day": None, "rating": float("nan")},
        {"path": "bin/a.mp4", "start": 7, "tags": ["y"], "day": None, "rating": 0.5},
    ]
    pq.write_table(pa.Table.from_pylist([*listed, listed[0]]), "list.parquet")
    assert (label("list.parquet", "-o", "out.parquet"), label.done) == (1, ["a"])
    table = pq.read_table("out.parquet")
    assert table.select(["start", "manifest_start", "tags", "day", "rating", "error"]).to_pydict() == {
        "start": [0, 1, None, 0, 1],
        "manifest_start": [5, 5, 6, 7, 7],
        "tags": [["x"], ["x"], [], ["y"], ["y"]],
        "day": ["2020-01-02"] * 2 + [None] * 3,
        "rating": [None] * 3 + [0.5] * 2,
        "error": [None, None, "There is no video's path in row 2 of list.parquet.", None, None],
    }


def test_columns_that_differ_from_line_to_line(clips, label):
    listed = [{"path": clips[0], "id": 1}, {"path": clips[1], "id": "b", "=late": "@x"}]
    Path("list.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, listed)), "utf-8")
    assert label("list.jsonl", "-o", "out.parquet") == label("list.jsonl", "-o", "out.csv") == 0
    assert pq.read_table("out.parquet")["id"].to_pylist() == ["1", "1", "b", "b"]
    *_, last = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (last["id"], last["'=late"]) == ("b", "'@x")


@pytest.mark.parametrize("output", ["o [1].jsonl", "o 100%.csv", "o?é.parquet"])
def test_odd_names_come_back_as_they_are(film, label, output):
    film("clip.mp4", [6], 6)
    for name in ODD_NAMES:
        os.link("clip.mp4", name)
    assert label("-o", output, "--", *ODD_NAMES) == 0
    assert [record.video for record in Stored([output])] == ODD_NAMES


def test_a_name_that_is_not_unicode(film, label, rows_of, capsys):
    film("clip.mp4", [6], 6)
    Path("bin").mkdir()
    os.link("clip.mp4", name := os.fsdecode(b"bin/caf\xe9.mp4"))
    assert label("bin") == 0
    assert capsys.readouterr().out.startswith("bin/caf\\udce9.mp4\n")
    assert [label("bin", "-o", f"out.{suffix}") for suffix in ("jsonl", "csv", "parquet", "otio")] == [0] * 4
    assert rows_of("out.jsonl")[0]["video"] == name
