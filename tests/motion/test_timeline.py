import json
from fractions import Fraction

import pytest

from camcue.errors import CamcueError
from camcue.motion.exports import Failure, write_results
from camcue.motion.timeline import Segment, Span, Timeline

TIMELINE = Timeline(
    "=SUM(1,2) é.mp4",
    "tracks",
    (
        Segment(0, 0.0, 1.0, ("pan_left",), {"pan_left": 0.75}, {"pan": -0.3}),
        Segment(0, 1.0, 2.25, ("pan_left",), {"pan_left": 0.25}),
        Segment(1, 2.25, 3.25, ("pan_left",), {"pan_left": 1.0}),
        Segment(1, 3.25, 3661.5, (), {"pan_left": 0.0}),
    ),
    Fraction(24000, 1001),
)
RESULTS = [TIMELINE, Failure("b.mp4", "b.mp4 is empty.")]


def test_held_moves_merge_within_a_shot_only():
    assert TIMELINE.spans() == [
        Span(0, 0.0, 2.25, ("pan_left",), 0.5, {"pan_left": "medium"}),
        Span(1, 2.25, 3.25, ("pan_left",), 1.0),
        Span(1, 3.25, 3661.5, (), 0.0),
    ]


def test_jsonl(tmp_path):
    write_results(RESULTS, tmp_path / "new/out.JSONL")
    *rows, last = map(json.loads, (tmp_path / "new/out.JSONL").read_text().splitlines())
    assert rows[0] == {
        "video": TIMELINE.video, "shot": 0, "start": 0, "end": 1, "labels": ["pan_left"],
        "scores": {"pan_left": 0.75}, "rates": {"pan": -0.3}, "speeds": {"pan_left": "medium"},
        "shake": None, "steadiness": None, "fps": "24000/1001", "backbone": "tracks", "format": 1,
    }  # fmt: skip
    assert Timeline.from_rows(rows) == TIMELINE
    assert last == {"video": "b.mp4", "error": "b.mp4 is empty.", "format": 1}


def test_vtt(tmp_path):
    write_results([TIMELINE], tmp_path / "out.vtt")
    assert (tmp_path / "out.vtt").read_text().split("\n\n") == [
        "WEBVTT",
        "00:00:00.000 --> 00:00:02.250\npan left",
        "00:00:02.250 --> 00:00:03.250\npan left",
        "00:00:03.250 --> 01:01:01.500\nunknown\n",
    ]


def test_a_stopped_run_keeps_the_old_file_and_its_own_rows(tmp_path):
    def stopping():
        yield TIMELINE
        raise KeyboardInterrupt

    (tmp_path / "out.jsonl").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_results(stopping(), tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == "old"
    assert len((tmp_path / "out.jsonl.partial").read_text().splitlines()) == 4


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(CamcueError, match=r"\.jsonl, \.csv, \.vtt"):
        write_results(RESULTS, tmp_path / "clip.mp4")
    assert not list(tmp_path.iterdir())
