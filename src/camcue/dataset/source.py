"""What a dataset is built from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
from tqdm import tqdm

from camcue.corpus import worker_pool
from camcue.dataset.sample import Sample
from camcue.motion.exports import Failure

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Clip:
    sample: Sample
    frames: list[np.ndarray]  # each (size, size, 3) RGB
    quality: int  # x264's CRF


class Source(Protocol):
    """Labels come first and are cheap; pictures are made only for the samples that are kept."""

    @property
    def kind(self) -> str:
        """`renderer`, `multicamvideo` or `footage`."""

    def samples(self, jobs: int) -> Iterator[Sample | Failure]: ...

    def film(self, samples: Sequence[Sample], size_px: int) -> Iterator[Clip | Failure]:
        """The clips of samples of one `Sample.source`. Raises `CamcueError` if none is to be trusted."""

    def version(self, source: str) -> object:
        """Anything that changes when the pictures of that `Sample.source` do."""


def each(
    work: Callable[[_Task], _Result], tasks: Sequence[_Task], jobs: int, title: str, chunk: int = 1
) -> Iterator[_Result]:
    """`map` over `jobs` processes, with a progress bar."""

    def results() -> Iterator[_Result]:
        if jobs == 1 or len(tasks) <= chunk:
            yield from map(work, tasks)
            return
        with worker_pool(min(jobs, len(tasks))) as pool:
            yield from pool.map(work, tasks, chunksize=chunk)

    yield from tqdm(results(), title, len(tasks), leave=False, disable=None)
