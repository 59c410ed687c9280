"""The demo through its API, for `speed.py`: how long it takes, and what it keeps."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from gradio_client import Client, handle_file

import camcue

_APP = Path(__file__).parents[1] / "app.py"
_SMALL_MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"


@dataclass(frozen=True)
class Served:
    url: str
    process: psutil.Process
    scratch: Path  # holds all its temporary files


@contextmanager
def served(*options: str) -> Iterator[Served]:
    with TemporaryDirectory() as scratch:
        command, environment = [sys.executable, "-u", str(_APP), *options], os.environ | {"TMPDIR": scratch}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as app:
            try:
                url = next(found[0] for line in app.stdout or () if (found := re.search(r"http://\S+", line)))
                yield Served(url, psutil.Process(app.pid), Path(scratch))
            finally:
                app.terminate()
                app.communicate()


def waits(clips: Sequence[Path]) -> Iterator[list[object]]:
    """For each clip, the seconds of `camcue.label`, from upload to timeline, and to the last word."""
    with served() as demo, closing(Client(demo.url, verbose=False)) as client:
        client.predict(handle_file(clips[0]), api_name="/describe")  # waits for the models
        camcue.label(clips[0])
        for clip in clips:
            start_s = time.perf_counter()
            camcue.label(clip)
            sent_s = time.perf_counter()
            job = client.submit(handle_file(clip), api_name="/describe")
            next(output for output in job if output["timeline"])
            shown_s = time.perf_counter()
            job.result()
            times_s = sent_s - start_s, shown_s - sent_s, time.perf_counter() - sent_s
            yield [clip.stem, *(f"{seconds:.2f}" for seconds in times_s)]


def footprints(clip: Path, rounds: int, requests: int, visitors: int) -> Iterator[list[object]]:
    """After each round of requests: how many so far, and the server's memory in MB and disk in kB."""
    with served("--model", _SMALL_MODEL) as demo, ThreadPoolExecutor(visitors) as pool:

        def visit(_: int) -> None:
            with closing(Client(demo.url, verbose=False)) as client:
                if problems := client.predict(handle_file(clip), api_name="/describe")["problems"]:
                    raise RuntimeError(problems)

        for done in range(1, rounds + 1):
            list(pool.map(visit, range(requests)))
            disk_bytes = sum(file.stat().st_size for file in demo.scratch.rglob("*") if file.is_file())
            yield [done * requests, round(demo.process.memory_info().rss / 1e6), round(disk_bytes / 1e3)]
