"""Where tasks run: on this machine's cores, or on a Ray cluster. Outcomes come in any order."""

import logging
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from queue import LifoQueue
from typing import Protocol

from camcue.corpus.processes import cores
from camcue.corpus.tasks import Outcome, Settings, Task
from camcue.corpus.team import Team
from camcue.corpus.worker import Worker
from camcue.errors import CamcueError, ModelError

_MAX_BLOCKS = 10_000  # Ray schedules and retries whole blocks; each costs the driver a few milliseconds


class Engine(Protocol):
    def __call__(
        self, tasks: Iterator[Task], count: int, on_progress: Callable[[float], None]
    ) -> Generator[Outcome, None, None]:
        """`on_progress` may be told the sum of the shares done of the videos in hand."""


@dataclass(frozen=True)
class LocalEngine:
    settings: Settings
    jobs: int | None = None

    def __call__(
        self, tasks: Iterator[Task], count: int, on_progress: Callable[[float], None]
    ) -> Generator[Outcome, None, None]:
        on_cpu = self.settings.backbone == "tracks"  # one worker of another backbone fills a GPU
        most = self.jobs or (cores() if on_cpu else 1)
        jobs = min(count, most)
        threads = max(1, cores() // jobs) if jobs > 1 else None  # alone, a video has every core
        size = min(most // jobs, threads or cores()) if on_cpu else 1
        teams = [Team(self.settings, size, threads) for _ in range(jobs)]
        idle: LifoQueue[Team] = LifoQueue()
        for team in teams:
            idle.put(team)

        def work(task: Task) -> Outcome:
            team = idle.get()
            try:
                return team(task)
            finally:
                idle.put(team)

        pool = ThreadPoolExecutor(jobs)
        pending: set[Future[Outcome]] = set()
        try:
            # A few tasks wait for each worker, so that none idles while results are written.
            while pending := pending | {pool.submit(work, t) for t in islice(tasks, 4 * jobs - len(pending))}:
                done, pending = wait(pending, 1, FIRST_COMPLETED)
                yield from (future.result() for future in done)
                on_progress(sum(team.share for team in teams))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for team in teams:
                team.close()


@dataclass(frozen=True)
class RayEngine:
    settings: Settings
    jobs: int | None = None
    address: str = "auto"

    def __call__(
        self, tasks: Iterator[Task], count: int, on_progress: Callable[[float], None]
    ) -> Generator[Outcome, None, None]:
        import pyarrow as pa

        try:
            import ray.data
        except ImportError as error:
            raise CamcueError("Ray is not installed; install camcue with its `ray` extra.") from error
        try:
            ray.init(self.address, logging_level=logging.ERROR)
        except (OSError, ValueError, RuntimeError) as error:
            raise CamcueError(f"Cannot join a Ray cluster at {self.address}: {error}") from error
        try:
            logging.getLogger("ray.data").setLevel(logging.ERROR)
            context = ray.data.DataContext.get_current()
            context.enable_progress_bars = False
            context.execution_no_progress_timeout_s = -1  # each worker's own watchdog knows better
            on_gpus = self.settings.backbone != "tracks" and "GPU" in ray.cluster_resources()
            size = min(count, self.jobs or count)
            at_hand = int(ray.available_resources().get("GPU" if on_gpus else "CPU", 1))
            table = pa.table({"task": pa.array((task.encode() for task in tasks), pa.large_string())})
            outcomes = ray.data.from_arrow(table, override_num_blocks=min(count, _MAX_BLOCKS)).map(
                _Actor,
                fn_constructor_args=[self._portable_settings()],
                compute=ray.data.ActorPoolStrategy(max_size=size, initial_size=max(1, min(size, at_hand))),
                num_cpus=1,
                num_gpus=int(on_gpus),
            )
            for batch in outcomes.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
                for row in pa.table(batch).to_pylist():
                    if row["fault"]:
                        raise ModelError(row["fault"])
                    yield Outcome.decode(row["outcome"])
                on_progress(0)
        finally:
            ray.shutdown()

    def _portable_settings(self) -> Settings:
        """The nodes start in other folders."""
        checkpoint, weights = (
            str(Path(name).absolute()) if name and Path(name).exists() else name
            for name in (self.settings.checkpoint, self.settings.weights)
        )
        return replace(self.settings, checkpoint=checkpoint, weights=weights)


class _Actor:
    """Ray retries a dead actor's block without end, so a video that crashes must not crash the actor."""

    def __init__(self, settings: Settings) -> None:
        self._worker = Worker(settings, threads=1)

    def __call__(self, row: dict[str, str]) -> dict[str, str]:
        try:
            return {"outcome": self._worker(Task.decode(row["task"])).encode(), "fault": ""}
        except ModelError as error:  # as a value, or Ray would bury the sentence in tracebacks
            return {"outcome": "", "fault": str(error)}
