import json
import os
import signal
import subprocess
import sys
import time
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
import psutil
import pytest

from camcue.cli.main import main
from camcue.corpus import team
from camcue.corpus.attempts import WatchedLabeller

# Python runs this as each worker starts. It stands in for files that break the decoder, which no file that
# we know of does, and notes which process opens which video.
FAULTS = """
import ctypes, os, sys, time
from pathlib import Path

if "camcue.corpus.serve" in sys.orig_argv:
    import av

    here, real_open = Path(__file__).parent, av.open

    def faulty_open(url, **options):
        name = Path(url).stem
        with (here / "opened").open("a") as log:
            print(name, os.getpid(), file=log)
        if name == "crash":
            ctypes.string_at(0)
        if name == "hang":
            ctypes.PyDLL(None).sleep(60)  # holds the interpreter's lock
        while (here / f"hold {name}").exists():
            time.sleep(0.02)
        return real_open(url, **options)

    av.open = faulty_open
"""


class Faults:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "sitecustomize.py").write_text(FAULTS)
        (folder / "opened").touch()

    def opened(self):
        return [line.split()[0] for line in (self.folder / "opened").read_text().splitlines()]

    def hold(self, name):
        (self.folder / f"hold {name}").touch()

    def release(self, name):
        (self.folder / f"hold {name}").unlink()

    def worker_on(self, name):
        self.wait_until(lambda: name in self.opened())
        pids = dict(line.split() for line in (self.folder / "opened").read_text().splitlines())
        return psutil.Process(int(pids[name]))

    @staticmethod
    def wait_until(condition):
        deadline_s = time.monotonic() + 400
        while not condition():
            assert time.monotonic() < deadline_s
            time.sleep(0.05)


@pytest.fixture
def faults(tmp_path, monkeypatch):
    faults = Faults(tmp_path / "faults")
    monkeypatch.syspath_prepend(faults.folder)
    monkeypatch.setenv("PYTHONPATH", str(faults.folder), prepend=os.pathsep)
    return faults


@pytest.fixture(scope="session")
def film():
    """Writes a small clip whose shots of that many frames each slide across a scene of their own."""

    def write(path, shots=(12,), fps=12, seed=0, x264="", **tags):
        rng = np.random.default_rng(seed)
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with av.open(f"file:{path}", "w") as container:
            container.metadata.update(tags)
            stream = container.add_stream(
                "libx264", Fraction(fps), {"x264-params": x264}, width=128, height=72
            )
            for count in shots:
                octaves = (rng.normal(size=(72 // n, (128 + count) // n, 3)) for n in (4, 12, 36))
                scene = 128 + 35 * sum(cv2.resize(octave, (128 + count, 72)) for octave in octaves)
                for x in range(count):
                    picture = scene[:, x : x + 128].clip(0, 255).astype(np.uint8)
                    container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
            container.mux(stream.encode())

    return write


@pytest.fixture
def clips(film, tmp_path, monkeypatch):
    """Four different clips of two rows each, in `bin` of the working folder."""
    monkeypatch.chdir(tmp_path)
    videos = [f"bin/{name}.mp4" for name in "abcd"]
    for seed, video in enumerate(videos):
        film(video, [12], 6, seed)
    return videos


@pytest.fixture
def label(monkeypatch):
    """`camcue label` with its worker in this process, to save the start. `label.done` lists the videos."""

    class Inline:
        share = 0.0

        def __init__(self, settings, threads):
            self.labeller = WatchedLabeller(settings, lambda share: None)

        def __call__(self, task):
            outcome = self.labeller.attempt(task)
            run.done += [Path(task.source).stem] if outcome.rows else []
            return outcome

        def close(self):
            pass

    def run(*arguments):
        run.done = []
        with monkeypatch.context() as patch:
            patch.setattr(team, "Worker", Inline)
            return main(["label", "--jobs", "1", *map(str, arguments)])

    return run


@pytest.fixture
def start():
    """The installed command, as a process of its own."""
    started = []
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"

    def run(*arguments):
        command = [Path(sys.executable).with_name("camcue"), *arguments]
        started.append(
            subprocess.Popen(
                command, stderr=subprocess.PIPE, text=True, process_group=0, preexec_fn=heed_ctrl_c
            )
        )
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def rows_of():
    return lambda file: [json.loads(line) for line in Path(file).read_text().splitlines()]
