"""Sharing this machine's cores between processes."""

import multiprocessing
import os
import signal
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import Any


def cores() -> int:
    """How many this process may use, which a container or a scheduler may limit."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _thread_limits(threads: int) -> dict[str, str]:
    """Environment variables that the libraries read when they load."""
    return dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), str(threads))


def python_process(module: str, *arguments: str, threads: int | None) -> dict[str, Any]:
    """What `subprocess` needs to run one of this camcue's modules, installed or not."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    # NumPy's threads get no work, but spin as it loads.
    environment |= _thread_limits(threads) if threads else {"OPENBLAS_NUM_THREADS": "1"}
    return {"args": [sys.executable, "-P", "-m", module, *arguments], "env": environment}


def worker_pool(jobs: int) -> ProcessPoolExecutor:
    # Spawned, since a forked child can hang in a thread pool that its parent started.
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), initializer=_start_worker)


def _start_worker() -> None:
    os.environ.update(_thread_limits(1))  # every core already has a process
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, without a traceback
