"""A run survives its videos and its machine, and loses nothing."""

import os
import resource
import signal
from pathlib import Path
from zipfile import ZipFile

import psutil
import pytest

import camcue
from camcue.classifier.model import SHIPPED
from camcue.cli.main import main
from camcue.corpus import engines, team
from camcue.corpus.tasks import Outcome


def expected(videos):
    return [row for video in videos for row in camcue.label(video).rows()]


def test_videos_that_crash_or_hang_become_error_rows(clips, faults, rows_of):
    for name in ("crash", "hang"):
        os.link(clips[0], f"{name}.mp4")
    videos = ["crash.mp4", "hang.mp4", "gone.mp4", clips[0]]
    assert main(["label", *videos, "-o", "out.jsonl", "--jobs", "1", "--timeout", "4"]) == 1
    rows = rows_of("out.jsonl")
    assert [(row["video"], row["error"]) for row in rows[:3]] == [
        ("crash.mp4", "crash.mp4 crashed the decoder, or ran out of memory."),
        ("hang.mp4", "hang.mp4 hung: it made no progress in 4 s."),
        ("gone.mp4", "gone.mp4 does not exist."),
    ]
    assert rows[3:] == expected(clips[:1])
    assert not [child for child in psutil.Process().children() if "camcue.corpus.serve" in child.cmdline()]


@pytest.mark.parametrize(
    ("stop", "status", "message"),
    [(signal.SIGKILL, -9, ""), (signal.SIGINT, 130, "camcue: Stopped; the same command resumes.\n")],
    ids=["kill", "ctrl-c"],
)
def test_a_stopped_run_resumes(clips, faults, start, label, rows_of, capsys, stop, status, message):
    faults.hold("c")
    run = start("label", "bin", "-o", "out.jsonl", "--jobs", "1")
    worker = faults.worker_on("c")
    faults.wait_until(lambda: Path("out.jsonl.partial").read_text().count("\n") == 4)
    assert label("bin", "-o", "out.jsonl") == 1
    assert "Another run is writing out.jsonl" in capsys.readouterr().err

    os.killpg(run.pid, stop)
    assert (run.communicate()[1], run.returncode) == (message, status)  # its worker holds that pipe too
    faults.wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    assert not Path("out.jsonl").exists()

    assert (label("bin", "-o", "out.jsonl"), label.done) == (0, ["c", "d"])
    assert rows_of("out.jsonl") == expected(clips)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("output", ["out.jsonl", "out.csv", "out.parquet", "out.otio"])
def test_a_full_disk_under_the_output(clips, label, capsys, output):
    Path(output).write_text("old")
    Path(f"{output}.partial").symlink_to("/dev/full")
    assert label("bin", "-o", output) == 1
    assert f"Cannot write {output} (No space left on device)" in capsys.readouterr().err
    assert Path(output).read_text() == "old"

    Path(f"{output}.partial").unlink()
    assert label("bin", "-o", output) == label("bin", "-o", f"clean/{output}") == 0
    assert Path(output).read_bytes() == Path("clean", output).read_bytes()


def test_a_full_disk_under_the_journal(clips, label, rows_of, capsys):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (44_000, limits[1]))
    try:
        assert label("bin", "-o", "out.jsonl") == 1
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "Cannot write beside out.jsonl" in capsys.readouterr().err
    assert label("bin", "-o", "out.jsonl") == 0
    assert 0 < len(label.done) < 4
    assert rows_of("out.jsonl") == expected(clips)


def test_a_rerun_labels_only_new_changed_and_failed_videos(clips, film, label, rows_of):
    Path("bin/e.mp4").touch()
    assert label("bin", "-o", "out.jsonl") == 1
    film("bin/e.mp4")
    film("bin/f.mp4")
    assert (label("bin", "-o", "out.jsonl"), label.done) == (0, ["e", "f"])
    assert not list(Path().glob("out.jsonl.*"))

    film("bin/b.mp4", seed=9)
    assert (label("bin", "-o", "out.jsonl"), label.done) == (0, ["b"])
    assert rows_of("out.jsonl") == expected([*clips, "bin/e.mp4", "bin/f.mp4"])

    Path("out.jsonl").unlink()
    assert (label("bin", "-o", "out.jsonl"), label.done) == (0, list("abcdef"))


def test_a_checkpoint_retrained_in_place_is_another_model(clips, label, rows_of):
    classifier = camcue.MotionClassifier.from_pretrained(SHIPPED / "tracks")
    classifier.save_pretrained("mine")
    label(*clips[:2], "-o", "out.jsonl")
    label(*clips[:3], "-o", "out.jsonl", "--checkpoint", "mine")
    assert label.done == ["c"]  # a copy is the same model
    first = rows_of("out.jsonl")

    classifier.head.bias.data += 3
    classifier.save_pretrained("mine")
    label("bin", "-o", "out.jsonl", "--checkpoint", "mine")
    assert label.done == list("abcd")
    assert not [row for row in rows_of("out.jsonl") if row in first]
    assert rows_of("out.jsonl.bak") == first


def test_workers_with_different_models_stop_the_run(clips, monkeypatch, capsys):
    monkeypatch.setattr(
        engines.Worker, "__call__", lambda _, task: Outcome(task.source, task.source, error="x")
    )
    assert main(["label", "bin", "-o", "out.jsonl"]) == 1
    assert "models or versions of camcue differ" in capsys.readouterr().err
    assert not Path("out.jsonl").exists()


@pytest.mark.parametrize("protocol", ["", "local://"])
def test_an_output_that_would_be_lost_is_kept(clips, label, rows_of, tmp_path, monkeypatch, caplog, protocol):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    output = f"{protocol}{tmp_path}/out.jsonl"
    Path("out.jsonl").write_text("someone else's")
    label(clips[0], "-o", output)
    assert Path("out.jsonl.bak").read_text() == "someone else's"
    assert f"is kept as {output}.bak." in caplog.text

    label(clips[1], "-o", output)  # other videos
    assert rows_of("out.jsonl.bak2") == expected(clips[:1])

    Path("out.jsonl").write_text("edited")
    label(clips[1], "-o", output)
    assert (Path("out.jsonl.bak3").read_text(), label.done) == ("edited", [])

    label("bin", "-o", output)  # holds all that the last one did
    assert not Path("out.jsonl.bak4").exists()
    assert rows_of("out.jsonl") == expected(clips)


def test_a_damaged_journal_is_named(clips, label, capsys):
    Path(".out.jsonl.camcue").write_text("not a database" * 100)
    assert label("bin", "-o", "out.jsonl") == 1
    assert ".out.jsonl.camcue is damaged; delete it" in capsys.readouterr().err


def test_shards_part_the_videos_wherever_they_are_mounted(clips, label, rows_of):
    Path("mount").symlink_to("bin")
    for index, folder in enumerate(["bin", "mount", "bin"]):
        assert label(folder, "-o", "out.jsonl", "--shard", f"{index}/3") == 0
    shards = [rows_of(f"out-0000{index}-of-00003.jsonl") for index in range(3)]
    names = [[Path(row["video"]).stem for row in rows[::2]] for rows in shards]
    assert sorted(name for shard in names for name in shard) == list("abcd")
    assert max(map(len, names)) < 4


def test_inputs_behind_urls(clips, label, rows_of):
    with ZipFile("all.zip", "w") as archive:
        for video in clips[:2]:
            archive.write(video)
        archive.writestr("bin/._a.mp4", "")
        archive.writestr("list.csv", "video\nbin/b.mp4\n")
    urls = [f"zip://{video}::all.zip" for video in clips[:2]]
    rows = [
        row | {"video": url} for url, video in zip(urls, clips, strict=False) for row in expected([video])
    ]
    for place in ("zip://bin::all.zip", "zip://**/*.mp4::all.zip"):
        assert label(place, "-o", "out.jsonl") == 0
        assert rows_of("out.jsonl") == rows
    assert label.done == []
    assert label("zip://list.csv::all.zip", "-o", "listed.jsonl") == 0
    assert rows_of("listed.jsonl") == [row | {"manifest_video": "bin/b.mp4"} for row in rows[2:]]


@pytest.mark.parametrize(("videos", "threads"), [(1, [None] * 8), (2, [4] * 8), (3, [2] * 6)])
def test_workers_share_out_the_cores(clips, monkeypatch, videos, threads):
    given = []

    class Noting(engines.Worker):
        def __init__(self, settings, threads):
            super().__init__(settings, threads)
            given.append(threads)

        def __call__(self, task):
            return Outcome(task.source, "", error="x")

    monkeypatch.setattr(engines, "cores", lambda: 8)
    monkeypatch.setattr(team, "Worker", Noting)
    main(["label", *clips[:videos]])
    assert given == threads
