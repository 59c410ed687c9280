"""Each format against its stored sample, and markers to the frame."""

import csv
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import opentimelineio as otio
import pyarrow.parquet as pq
import pytest

from camcue.cli.main import main
from camcue.corpus.stored import Stored
from camcue.errors import CamcueError
from camcue.motion.exports import Media, Record, Sequencing, write_results

SAMPLE, RELEASED = (Path(__file__).with_name(name) for name in ("sample", "released"))
RECORDS = list(Stored([str(SAMPLE / "labels.jsonl")]))
TIMELINE = RECORDS[0].timeline()
FILM_FPS = Fraction(24000, 1001)


def write(records, target):
    write_results(records, target, columns=(record.columns for record in records))


def frames(item):
    return item.start_time.value, item.end_time_exclusive().value


def test_the_sample_holds():
    assert (TIMELINE.video, TIMELINE.fps, RECORDS[0].columns) == ("bin/é 1.mov", FILM_FPS, {"note": "=1+1"})
    assert [span.caption for span in TIMELINE.spans()] == [
        "slow dolly in + fast pan left, shaky",
        "static",
        "unknown",
    ]
    assert RECORDS[1].error == "empty.mov is empty."


@pytest.mark.parametrize("name", ["labels.csv", "labels.parquet"])
def test_the_tables_hold_the_same(name):
    assert list(Stored([str(SAMPLE / name)])) == RECORDS


@pytest.mark.parametrize(
    "name", ["labels.jsonl", "labels.csv", "labels.vtt", "labels.otio", "labels.parquet"]
)
def test_the_samples_are_what_is_written(tmp_path, name):
    write([Record(TIMELINE.rows(), RECORDS[0].columns), RECORDS[1]], tmp_path / name)
    read = pq.read_table if name.endswith("parquet") else Path.read_text
    assert read(tmp_path / name) == read(SAMPLE / name)


def test_the_first_releases_rows_still_open(tmp_path):
    records = list(Stored([str(RELEASED / "labels.jsonl")]))
    assert [record.video for record in records] == [
        "bin/city_square_at_dusk.mp4",
        "bin/empty.mov",
        "=take 2.mp4",
    ]
    first, _, last = Stored([str(RELEASED / "labels.csv")])
    assert (first.timeline(), last.timeline()) == (records[0].timeline(), records[2].timeline())
    assert [span.labels for span in first.timeline().spans()] == [("static",), ("pan_left",), ("tilt_up",)]
    old, new = ((folder / "labels.csv").read_text().splitlines()[0] for folder in (RELEASED, SAMPLE))
    assert new.startswith(old + ",")
    with pytest.raises(CamcueError, match="need a frame rate"):
        write(records, tmp_path / "out.otio")


def test_a_sheet_saved_again_with_decimal_commas(tmp_path):
    header, *lines = csv.reader((SAMPLE / "labels.csv").read_text("utf-8-sig").splitlines())
    lines = [[c.replace(".", ",") if c.lstrip("-")[:1].isdigit() else c for c in line] for line in lines]
    with (tmp_path / "saved.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *lines])
    assert list(Stored([str(tmp_path / "saved.csv")])) == RECORDS


@pytest.mark.parametrize(
    ("text", "guarded"),
    [(text, True) for text in ("=A1", "+A1", "-2+3", "@SUM(1)", "\t=A1", "\r=A1", "  =A1", "'=A1")]
    + [(text, False) for text in ("-0.5", "+3", "a=b", "'tis")],
)
def test_csv_keeps_text_from_running(tmp_path, text, guarded):
    records = [replace(RECORDS[1], columns={"note": text})]
    write(records, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["note"] == "'" * guarded + text
    assert list(Stored([str(tmp_path / "out.csv")])) == records


@pytest.mark.parametrize("video", ["take.mov", "take.mkv"])
def test_markers_land_on_the_cuts_at_23_976(film, label, tmp_path, monkeypatch, video):
    monkeypatch.chdir(tmp_path)
    film(video, [37, 29, 31], FILM_FPS, timecode="01:00:00:05")
    assert label(video, "-o", "take.otio", "--start-timecode", "10:00:00:00") == 0
    sequence = otio.adapters.read_from_file("take.otio")
    assert (sequence.name, sequence.global_start_time.to_timecode()) == ("take", "10:00:00:00")
    (clip,) = sequence.find_clips()
    origin = 3600 * 24 + 5
    assert clip.media_reference.target_url == str(tmp_path / video)
    assert frames(clip.source_range) == frames(clip.available_range()) == (origin, origin + 97)
    assert clip.source_range.start_time.rate == 24000 / 1001
    starts, ends = zip(*(frames(marker.marked_range) for marker in clip.markers), strict=True)
    assert (*starts, origin + 97) == (origin, *ends)  # no gaps or overlaps
    last_ends = {
        m.metadata["camcue"]["shot"]: end - origin for m, end in zip(clip.markers, ends, strict=True)
    }
    assert last_ends == {0: 37, 1: 66, 2: 97}


def test_markers_do_not_drift_over_three_hours(tmp_path):
    cuts = range(0, 260_000, 997)
    times_s = [round(float(cut / FILM_FPS), 3) for cut in cuts]  # as coarse as Matroska's
    segments = [
        replace(TIMELINE.segments[0], shot=shot, start=times_s[shot], end=end_s)
        for shot, end_s in enumerate(times_s[1:])
    ]
    write_results([replace(TIMELINE, segments=tuple(segments))], tmp_path / "out.otio")
    (clip,) = otio.adapters.read_from_file(str(tmp_path / "out.otio")).find_clips()
    assert [frames(marker.marked_range) for marker in clip.markers] == [(c, c + 997) for c in cuts[:-1]]


@pytest.mark.parametrize(
    ("timecode", "fps"),
    [("01:11:00;02", "30000/1001"), ("01:11:00:02", "30000/1001"), ("00:21:00;04", "60000/1001")],
)
def test_timecodes_count_as_opentimelineio_counts_them(tmp_path, timecode, fps):
    sequencing = Sequencing(lambda video: Media(video, timecode))
    write_results([replace(TIMELINE, fps=Fraction(fps))], tmp_path / "out.otio", sequencing=sequencing)
    (clip,) = otio.adapters.read_from_file(str(tmp_path / "out.otio")).find_clips()
    assert clip.source_range.start_time == otio.opentime.from_timecode(timecode, float(Fraction(fps)))


def test_poses_keep_a_file_that_was_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("poses.txt").write_text("".join(f"{step / 10} {step / 10} 0 0 0 0 0 1\n" for step in range(21)))
    Path("out.parquet").write_text("mine")
    for _ in range(2):
        assert main(["poses", "poses.txt", "-o", "out.parquet"]) == 0
    assert [file.read_text() for file in Path().glob("*.bak*")] == ["mine"]
    assert pq.read_table("out.parquet")["labels"].to_pylist() == [["truck_right"]] * 2
