"""Many videos: finding them, and labelling them on every core."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from camcue.errors import CamcueError, VideoError
from camcue.motion.exports import Failure, Result
from camcue.motion.timeline import Timeline

VIDEO_SUFFIXES = {
    ".3gp", ".avi", ".dv", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4",
    ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv", ".y4m",
}  # fmt: skip


def find_videos(paths: Iterable[Path]) -> list[Path]:
    """The files among `paths`, and the videos in and below its folders, other than hidden ones."""
    videos = []
    for path in paths:
        found = [path]
        if path.is_dir():
            found = sorted(
                file
                for file in path.rglob("*")
                if file.suffix.lower() in VIDEO_SUFFIXES
                and not file.is_dir()
                and not any(name.startswith(".") for name in file.relative_to(path).parts)
            )
        if not found:
            raise CamcueError(f"There are no videos in {path}.")
        videos += found
    return list(dict.fromkeys(videos))


def label_all(label: Callable[[Path], Timeline], videos: Sequence[Path], jobs: int) -> Iterator[Result]:
    """One result for each video, in order, from `jobs` processes. `label` must be picklable."""
    attempt = partial(_attempt, label)
    if min(jobs, len(videos)) <= 1:
        yield from map(attempt, videos)
        return
    with worker_pool(min(jobs, len(videos))) as pool:
        yield from pool.map(attempt, videos)


def worker_pool(jobs: int) -> ProcessPoolExecutor:
    # Spawned, since a forked child can hang in a thread pool that its parent started.
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), initializer=_start_worker)


def cores() -> int:
    """How many this process may use, which a container or a scheduler may limit."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _attempt(label: Callable[[Path], Timeline], video: Path) -> Result:
    try:
        return label(video)
    except VideoError as error:
        return Failure(str(video), str(error))


def _start_worker() -> None:
    # Every core already has a process. The libraries read these when they load, which is later.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, without a traceback
