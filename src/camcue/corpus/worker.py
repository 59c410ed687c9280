"""A process that labels videos, so that one which hangs or crashes the decoder takes nothing else with it.

It is not one of `multiprocessing`'s: those import the caller's script again, cannot be started from the
processes of `datasets.map`, and outlive a parent that is killed.
"""

import shutil
import subprocess
import weakref
from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue
from tempfile import mkdtemp
from threading import Lock, Thread
from typing import IO

from camcue import storage
from camcue.corpus.processes import python_process
from camcue.corpus.tasks import Outcome, Settings, Task
from camcue.errors import ModelError


class Worker:
    """Starts when it is first needed, and again after a fault. For one thread, but any may `close` it."""

    def __init__(self, settings: Settings, threads: int | None = None) -> None:
        self.share = 0.0  # of the video in hand, that is done
        self._settings, self._threads = settings, threads
        self._process: _Process | None = None
        self._model = ""
        self._lock, self._closed = Lock(), False

    def model(self) -> str:
        """The fingerprint of the model, once it has loaded. Raises `ModelError`."""
        self._ready()
        return self._model

    def __call__(self, task: Task) -> Outcome:
        fault = "crashed the decoder, or ran out of memory"
        for _ in range(2):  # a process can also be killed through no fault of the video
            process = self._ready()
            try:
                process.send(task.encode())
                while not (line := process.receive(self._settings.patience_s)).startswith("{"):
                    self.share = float(line)
                return Outcome.decode(line)
            except BaseException as error:  # also Ctrl-C, or the next task would get this one's answer
                process.end()
                if isinstance(error, TimeoutError):
                    fault = f"hung: it made no progress in {self._settings.patience_s} s"
                    break
                if not isinstance(error, EOFError):
                    raise
            finally:
                self.share = 0.0
        return Outcome(task.source, self._model, error=f"{storage.name(task.source)} {fault}.")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._process:
                self._process.end()

    def start(self) -> "_Process":
        """Without waiting for the model to load."""
        with self._lock:
            if self._closed:
                raise ModelError("The worker has been closed.")
            if not (self._process and self._process.end.alive):
                self._process, self._model = _Process(self._settings, self._threads), ""
            return self._process

    def _ready(self) -> "_Process":
        process = self.start()
        try:
            self._model = self._model or process.receive(None)  # a download may take any time
        except BaseException as error:
            process.end()
            if isinstance(error, EOFError):
                raise ModelError(
                    "A worker died as it loaded the model; if memory is short, lower --jobs."
                ) from None
            raise
        return process


class _Process:
    """The pipes to `serve`."""

    def __init__(self, settings: Settings, threads: int | None) -> None:
        scratch = mkdtemp(prefix="camcue-")
        process = subprocess.Popen(
            **python_process("camcue.corpus.serve", settings.encode(), scratch, threads=threads),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,  # Ctrl-C is for the run alone, which then ends its workers
        )
        assert process.stdin and process.stdout
        self._tasks, self._lines = process.stdin, SimpleQueue[bytes]()
        self.end = weakref.finalize(self, _end, process, process.stdin, scratch)
        Thread(target=_relay, args=(process.stdout, self._lines), daemon=True).start()

    def send(self, line: str) -> None:
        with suppress(OSError, ValueError):  # it has ended, which `receive` will tell
            self._tasks.write(line.encode() + b"\n")
            self._tasks.flush()

    def receive(self, patience_s: int | None) -> str:
        """Raises `TimeoutError`, `ModelError`, or `EOFError` if the process has ended."""
        # A second at a time, so that hours suspended or asleep count as one.
        for _ in range(patience_s) if patience_s else count():
            with suppress(Empty):
                line = self._lines.get(timeout=1)
                if not line.endswith(b"\n"):
                    raise EOFError
                if line.startswith(b"!"):
                    raise ModelError(line[1:].decode().strip())
                return line.decode().strip()
        raise TimeoutError


def _relay(answers: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    with answers:
        for line in answers:
            lines.put(line)
    lines.put(b"")


def _end(process: subprocess.Popen[bytes], tasks: IO[bytes], scratch: str) -> None:
    process.kill()
    with suppress(OSError):
        tasks.close()
    with suppress(subprocess.TimeoutExpired):  # one that waits for a dead disk cannot be killed
        process.wait(5)
    shutil.rmtree(scratch, ignore_errors=True)
