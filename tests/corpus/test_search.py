"""A curator's search and summary."""

import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import cv2
import opentimelineio as otio
import pytest

from camcue.cli.main import main
from camcue.corpus.stored import Stored
from camcue.motion.exports import Failure, Record, write_results
from camcue.motion.timeline import Segment, Timeline


def record(video, *seconds, rate=0.15, shake=0.0):
    """Each second is its shot, its labels and dolly_in's score."""
    segments = (
        Segment(shot, t, t + 1, tuple(labels.split()), scores, {"dolly": rate}, shake if labels else None)
        for t, (shot, labels, score) in enumerate(seconds)
        for scores in [dict.fromkeys(labels.split(), 1.0) | {"dolly_in": score}]
    )
    return Record(Timeline(video, "tracks", tuple(segments), Fraction(25)).rows(), {"id": video[0]})


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    push = (0, "dolly_in", 0.9)
    first = record("a.mp4", (0, "static", 0.4), push, (0, "dolly_in tilt_up", 0.7), (1, "dolly_in", 1.0))
    second = record("b.mp4", push, push, push, (0, "", 0.0), rate=5, shake=0.1)
    failure = Record(Failure("c.mp4", "c.mp4 is empty.").rows(), {"id": "c"})
    write_results([first], "labels-0.jsonl")
    write_results([second, failure], "labels-1.parquet", columns=[second.columns])


@pytest.mark.parametrize(
    ("query", "hits"),
    [
        ("dolly_in", ["a.mp4 1.00 - 3.00", "a.mp4 3.00 - 4.00", "b.mp4 0.00 - 3.00"]),
        ("Dolly-In --min-seconds 2", ["a.mp4 1.00 - 3.00", "b.mp4 0.00 - 3.00"]),
        ("dolly_in --min-seconds 2 --min-score 0.9", ["b.mp4 0.00 - 3.00"]),
        ("tilt_up+dolly_in", ["a.mp4 2.00 - 3.00"]),
        ("dolly_in --speed fast", ["b.mp4 0.00 - 3.00"]),
        ("dolly_in --steadiness steady --min-seconds 2", ["a.mp4 1.00 - 3.00"]),
        ("dolly_in --threshold 0.3 --min-seconds 3", ["a.mp4 0.00 - 3.00", "b.mp4 0.00 - 3.00"]),
        ("dolly_in --videos", ["a.mp4", "b.mp4"]),
        ("zoom_in", []),
    ],
)
def test_search(capsys, query, hits):
    move, *options = query.split()
    assert main(["search", move, "labels-*", *options]) == 0
    out, err = capsys.readouterr()
    assert [" ".join(line.split()[:4]) for line in out.splitlines()] == hits
    assert err == ("" if hits else "camcue: Nothing matches.\n")


def test_hits_as_a_table_and_as_a_reel():
    Path("hits.csv").write_text("mine")
    for output in ("hits.csv", "hits.otio"):
        assert main(["search", "dolly_in", "labels-*", "--min-seconds", "2", "-o", output]) == 0
    assert Path("hits.csv.bak").read_text() == "mine"
    rows = [row for hit in Stored(["hits.csv"]) for row in hit.rows()]
    assert [(row["id"], row["start"], row["end"], row["scores"]["dolly_in"]) for row in rows] == [
        ("a", 1, 3, 0.8),
        ("b", 0, 3, 0.9),
    ]
    ranges = [clip.source_range for clip in otio.adapters.read_from_file("hits.otio").find_clips()]
    assert [(found.start_time.value, found.duration.value) for found in ranges] == [(25, 50), (0, 75)]


def test_summary(capsys):
    assert main(["summary", "labels-*", "./labels-0.jsonl", "--plot", "plots/moves.png"]) == 0
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines() if line] == [
        "videos: 2, shots: 3, seconds: 8, failed: 1",
        "seconds of time moves videos",
        "dolly_in 6.0 75.0% 3 2",
        "static 1.0 12.5% 1 1",
        "tilt_up 1.0 12.5% 1 1",
        "unknown 1.0 12.5%",
        "steady 4.0 50.0%",
        "shaky 3.0 37.5%",
    ]
    pixels = cv2.imread("plots/moves.png")[..., ::-1]
    short, long = ((pixels == colour).all(axis=2).sum() for colour in ([195, 215, 238], [127, 169, 216]))
    assert long / short == pytest.approx(5 / 3, rel=0.05)  # seconds in moves of 2 s or more, to the rest


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("search dolly labels-*", "no move called dolly; choose from"),
        ("search static gone.jsonl", "gone.jsonl does not exist"),
        ("search static labels-* -o labels-0.jsonl", "is an input itself"),
        ("search dolly_in labels-* -o hits.vtt", "subtitles of one video"),
        ("summary list.csv", "Cannot read line 2 of list.csv as a result of camcue"),
        ("summary later.jsonl", "upgrade camcue"),
        ("summary labels-* --plot moves.gif", ".png, .svg, .pdf"),
    ],
)
def test_mistakes_get_one_sentence(capsys, command, cause):
    Path("list.csv").write_text("video\na.mp4\n")
    Path("later.jsonl").write_text('{"format": 2}\n')
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_closed_pipe_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    command = [Path(sys.executable).with_name("camcue"), "search", "dolly_in", "labels-0.jsonl"]
    with os.fdopen(writer) as pipe:
        assert subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE).stderr == b""
