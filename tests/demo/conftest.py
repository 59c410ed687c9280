import os
import re
import runpy
import socket
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from camcue.data.examples import write_clip
from camcue.demo.analysis import Analyst
from camcue.demo.files import swept_folder
from camcue.demo.loading import Models
from camcue.demo.page import launch
from camcue.language.contract import Draft
from camcue.video.decode import frames_at
from camcue.video.write import write_video

ROOT = Path(__file__).parents[2]

_vggt = runpy.run_path(ROOT / "tests" / "vggt" / "conftest.py")
tiny_state, tiny_checkpoint = _vggt["tiny_state"], _vggt["tiny_checkpoint"]


class Puppet:
    """A VideoLLM for what a real one cannot be made to do: write markup, or go on until it is stopped."""

    name, max_frames, guides_decoding = "puppet", 6, False
    text = "<img src=x> ${1+1} {{value}} The camera pans left. The camera zooms out."

    def __init__(self):
        self.endless = False
        self.stopped = threading.Semaphore(0)  # counts the endless texts that were closed

    def write(self, part, requests):
        endless = self.endless
        try:
            yield [Draft(self.text)] * len(requests)
            while endless:
                threading.Event().wait(0.1)
                yield [Draft("Still going.")] * len(requests)
        finally:
            if endless:
                self.stopped.release()


@dataclass
class Served:
    url: str
    folder: Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """`left` pans left for 2 s, then holds still for 1 s; `right` is its mirror image."""
    folder = tmp_path_factory.mktemp("clips")
    left, right = folder / "left.mp4", folder / "right.mp4"
    write_clip(left, [(5, [(("pan_left",), 2), (("static",), 1)])], (320, 180), fps=10)
    frames, _ = frames_at(left, [index / 10 for index in range(30)], 320)
    write_video(right, frames[:, :, ::-1].copy(), fps=10)
    return {"left": left, "right": right}


@pytest.fixture(scope="session")
def puppet():
    return Puppet()


@pytest.fixture(scope="session")
def puppet_models(puppet):
    """Makes loaded `Models` in which only the VideoLLM is not real."""

    def make(backbones=("tracks",), **options):
        with mock.patch("camcue.demo.loading._load_videollm", lambda *_: puppet):
            models = Models(backbones, **options)
            models.load()
        return models

    return make


@pytest.fixture(scope="session")
def puppet_demo(puppet_models, clips):
    with mock.patch.dict(os.environ), swept_folder() as folder:
        page = launch(Analyst(puppet_models()), folder, list(clips.values()), "on", None, free_port())
        yield Served(page.local_url, folder)
        page.close()


@pytest.fixture(scope="session")
def real_demo(tmp_path_factory):
    """`python app.py` with the smallest real VideoLLM, run from elsewhere and with no ffmpeg to find."""
    scratch = tmp_path_factory.mktemp("app")
    env = os.environ | {"TMPDIR": str(scratch), "PATH": "", "CAMCUE_OPTIONS": f"--port {free_port()}"}
    command = [sys.executable, "-u", ROOT / "app.py", "--model", "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"]
    with subprocess.Popen(command, cwd=scratch, env=env, stdout=subprocess.PIPE, text=True) as app:
        try:
            url = next(found[0] for line in app.stdout if (found := re.search(r"http://\S+", line)))
            (folder,) = scratch.glob("camcue-*")
            yield Served(url + "/", folder)
        finally:
            app.terminate()
    assert not folder.exists()
