"""A long video that is shared between workers gets the rows of a single pass."""

import math
import os
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

import camcue
from camcue.cli.main import main
from camcue.corpus import engines
from camcue.corpus.length import seekable_length_s
from camcue.corpus.stretches import Disagreement, Stretch, label_in_stretches, until_in_step


def rows_of_film(cuts_s, duration_s, stretch):
    """What a worker would answer, for a film that is nothing but its cuts."""
    edges_s = [stretch.start_s, *(cut_s for cut_s in cuts_s if cut_s > stretch.start_s), duration_s]
    windows = (
        SimpleNamespace(shot=shot, start_s=round(start_s, 6), end_s=round(end_s, 6))
        for shot, (first_s, last_s) in enumerate(pairwise(edges_s))
        for start_s, end_s in pairwise(
            [*(first_s + k for k in range(max(1, math.floor(last_s - first_s + 0.501)))), last_s]
        )
    )
    return [
        {"shot": one.shot, "start": one.start_s, "end": one.end_s, "scores": {"static": 1.0}}
        for one in until_in_step(windows, stretch.end_s, context=0)
    ]


def work_done(cuts_s, duration_s, workers):
    """The seconds that the busiest worker of each round labels, in all."""
    waits = []

    def label_all(stretches):
        assert len(stretches) <= workers
        found = [rows_of_film(cuts_s, duration_s, stretch) for stretch in stretches]
        waits.append(max(map(len, found)))
        return found

    whole = rows_of_film(cuts_s, duration_s, Stretch())
    assert label_in_stretches(label_all, duration_s, workers, workers) == whole
    return sum(waits)


@pytest.mark.parametrize("seed", range(60))
def test_any_cuts_give_the_rows_of_a_single_pass(seed):
    rng = np.random.default_rng(seed)
    duration_s, workers = int(rng.integers(120, 3000)), int(rng.integers(2, 9))
    frames = rng.integers(1, 25 * duration_s, int(duration_s ** rng.random()) - 1)
    assert work_done(sorted(set((frames / 25).tolist())), duration_s, workers) <= duration_s


@pytest.mark.parametrize("cuts_s", [[], [4.12 * k for k in range(1, 870)]], ids=["long take", "film"])
def test_the_work_is_shared_evenly(cuts_s):
    assert work_done(cuts_s, 3600, workers=8) < 1.03 * 3600 / 8


def test_stretches_that_see_other_things_are_not_joined():
    def label_all(stretches):
        return [
            [row | {"scores": {"static": stretch.start_s}} for row in rows_of_film([], 200, stretch)]
            for stretch in stretches
        ]

    with pytest.raises(Disagreement):
        label_in_stretches(label_all, 200, 2, 2)


def test_a_real_film_on_two_workers(film, faults, rows_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(engines, "cores", lambda: 2)
    film("film.mp4", [27, 610, 45, 80], fps=6, x264="keyint=60")  # a shot lasts until 40 s past the middle
    assert main(["label", "film.mp4", "-o", "out.jsonl"]) == 0
    rows, whole = rows_of("out.jsonl"), camcue.label("film.mp4").rows()
    assert whole[-1]["shot"] == 3
    for name in ("shot", "start", "end", "labels"):
        assert [row[name] for row in rows] == [row[name] for row in whole]
    for row, other in zip(rows, whole, strict=True):
        assert row["scores"] == pytest.approx(other["scores"], abs=2e-4)
    assert len(set((faults.folder / "opened").read_text().split()[1::2])) == 2


def test_a_long_film_that_crashes_its_workers_is_an_error_row(film, faults, rows_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(engines, "cores", lambda: 2)
    film("crash.mp4", [130], fps=1, x264="keyint=10")
    assert main(["label", "crash.mp4", "-o", "out.jsonl"]) == 1
    assert rows_of("out.jsonl")[0]["error"] == "crash.mp4 crashed the decoder, or ran out of memory."


def test_only_files_that_can_be_read_from_any_time_have_a_length(film, tmp_path):
    for name in ("a.mkv", "a.ts"):
        film(tmp_path / name, [24], fps=12)
    film(tmp_path / "one key frame.mp4", [60], fps=1, x264="scenecut=0")
    os.mkfifo(tmp_path / "pipe.mp4")
    assert {file.name: seekable_length_s(str(file)) for file in tmp_path.iterdir()} == {
        "a.mkv": 2,
        "a.ts": 0,
        "one key frame.mp4": 0,
        "pipe.mp4": 0,
    }
