"""A worker's own process: it loads the model, then answers one line of `Task` with one of `Outcome`.

Its first line is the model's fingerprint. Between answers, a bare number tells that it is alive, and what
share of the video is done. A line that starts with `!` is a fault of the model, which ends the run.
"""

import gc
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

from camcue.corpus.tasks import Settings, Task
from camcue.errors import ModelError


def serve(settings: Settings, scratch: str) -> None:
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace", buffering=1)
    os.dup2(2, 1)  # what a library prints must not pass for an answer
    tempfile.tempdir = scratch
    tasks: SimpleQueue[Task] = SimpleQueue()
    Thread(target=_listen, args=(tasks.put, scratch), daemon=True).start()

    def say(line: object) -> None:
        try:
            answers.write(f"{line}\n")
        except BrokenPipeError:
            _leave(scratch)

    try:
        # Only now, since torch takes seconds. A tenth of them would go to looking for garbage.
        gc.disable()
        import cv2
        import torch

        from camcue.corpus.attempts import WatchedLabeller

        gc.freeze()
        gc.enable()
        if settings.backbone == "tracks":
            # Its arrays are small, and idle threads would spin on the decoder's cores.
            torch.set_num_threads(1)
            cv2.setNumThreads(1)
        labeller = WatchedLabeller(settings, say)
        say(labeller.fingerprint)
        while True:
            say(labeller.attempt(tasks.get()).encode())
    except ModelError as error:
        say("!" + " ".join(str(error).splitlines()))


def _listen(take: Callable[[Task], None], scratch: str) -> None:
    # Not `sys.stdin`, whose lock this thread would still hold as the interpreter exits.
    for line in os.fdopen(os.dup(0), "rb"):
        take(Task.decode(line))
    _leave(scratch)


def _leave(scratch: str) -> None:
    """The run has gone, however it ended."""
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    serve(Settings.decode(sys.argv[1]), sys.argv[2])
