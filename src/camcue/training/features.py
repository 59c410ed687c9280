"""What frozen networks make of a dataset's segments, cached on disk under a digest of all that made it."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from camcue.dataset.sample import Sample, digest
from camcue.dataset.schema import SEGMENTS
from camcue.dataset.store import Dataset
from camcue.errors import CamcueError
from camcue.storage import files_sha256
from camcue.training.folders import save_whole
from camcue.training.processes import own_jobs

_SHARD = 32  # segments


@dataclass(frozen=True)
class Rows:
    """A value for each segment, in shards that are mapped from disk: a tower's do not fit in memory."""

    shards: Sequence[Tensor]

    def __getitem__(self, rows: Tensor) -> Tensor:
        return torch.stack([self.shards[row // _SHARD][row % _SHARD] for row in rows.tolist()])

    def __len__(self) -> int:
        return sum(map(len, self.shards))

    def map(self, change: Callable[[Tensor], Tensor]) -> "Rows":
        return Rows([change(shard) for shard in self.shards])

    def whole(self) -> Tensor:
        return torch.cat(list(self.shards))


@dataclass(frozen=True)
class Split:
    """One split of a dataset, and the folder that caches its features."""

    dataset: Dataset
    name: str
    cache: Path

    def __post_init__(self) -> None:
        if not self.samples:
            raise CamcueError(f"{self.dataset.folder} has no segments in its {self.name} split.")

    @cached_property
    def samples(self) -> list[Sample]:
        return self.dataset.samples(self.name)

    @cached_property
    def labels(self) -> Tensor:
        """(N, K), 1 for each of the dataset's primitives that a segment has."""
        primitives = self.dataset.manifest.primitives
        return torch.tensor([[name in s.labels for name in primitives] for s in self.samples]).float()

    @cached_property
    def sha256(self) -> str:
        return files_sha256(self.dataset.shards(SEGMENTS, self.name))

    def features(
        self,
        maker: Mapping[str, object],
        names: Sequence[str],
        make: Callable[[Sequence[Sample]], Sequence[Tensor]],
    ) -> list[Rows]:
        """`make` gives a tensor for each of `names`; it is called only for segments that the cache lacks.

        `maker` (JSON) must hold everything but the segments on which those tensors depend.
        """
        folder = self.cache / digest(json.dumps(maker, sort_keys=True), self.sha256, _SHARD)
        folder.mkdir(parents=True, exist_ok=True)
        starts = range(0, len(self.samples), _SHARD)
        files = [[folder / f"{name}-{start:07}.pt" for name in names] for start in starts]
        for index in own_jobs(len(starts), f"{self.name} features"):
            if not all(file.exists() for file in files[index]):
                made = make(self.samples[starts[index] :][:_SHARD])
                for values, file in zip(made, files[index], strict=True):
                    save_whole(values.cpu().clone(), file)
        return [Rows([_load(file) for file in shards]) for shards in zip(*files, strict=True)]


def _load(file: Path) -> Tensor:
    try:
        return torch.load(file, weights_only=True, mmap=True)
    except Exception as error:  # a damaged file makes torch raise every kind
        raise CamcueError(f"{file} is damaged; remove it, and it will be made again.") from error
