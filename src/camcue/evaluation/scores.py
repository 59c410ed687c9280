"""A network's answers for a split, scored as the paper scores them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from torch import Tensor

from camcue.evaluation.decoding import DECODINGS, OURS
from camcue.evaluation.intervals import Interval, bootstrap, mean_interval
from camcue.evaluation.metrics import label_f1, macro_f1, weighted_f1
from camcue.evaluation.report import Table
from camcue.motion.vocabulary import PRIMITIVES, is_legal
from camcue.training.features import Split

SCORES = "Instance accuracy", "Macro-F1", "Weighted F1"


@dataclass(frozen=True)
class Answers:
    """Masks over all `PRIMITIVES`, since a checkpoint's and a dataset's may differ."""

    said: np.ndarray  # (R, N, K), from R runs that differ in their seed; scores are their mean
    true: np.ndarray  # (N, K)
    scenes: Sequence[str]

    @classmethod
    def of(
        cls,
        runs: Sequence[Tensor],
        primitives: tuple[str, ...],
        split: Split,
        decoding: str = OURS,
        measured: Tensor | None = None,
    ) -> Self:
        """`runs` are logits (N, primitives). Nothing is said of a segment that was not `measured` (N,)."""
        true = np.array([np.isin(PRIMITIVES, sample.labels) for sample in split.samples])
        said = np.zeros((len(runs), *true.shape), bool)
        said[..., list(map(PRIMITIVES.index, primitives))] = [
            DECODINGS[decoding](run, primitives) for run in runs
        ]
        if measured is not None:
            said &= measured.numpy()[:, None]
        return cls(said, true, [sample.scene for sample in split.samples])

    @property
    def exact(self) -> np.ndarray:
        """(N,) the share of runs that gave each segment exactly its labels."""
        return (self.said == self.true).all(2).mean(0)

    @property
    def illegal(self) -> float:
        """The share of answers that are empty, too long or at odds with themselves."""
        answers = self.said.reshape(-1, len(PRIMITIVES))
        return float(np.mean([not is_legal(np.compress(mask, PRIMITIVES).tolist()) for mask in answers]))

    @cached_property
    def scores(self) -> tuple[Interval, Interval, Interval]:
        """In the order of `SCORES`."""
        return (
            mean_interval(self.exact.tolist(), self.scenes),
            bootstrap(lambda rows: macro_f1(self.said[:, rows], self.true[rows]), self.scenes),
            bootstrap(lambda rows: weighted_f1(self.said[:, rows], self.true[rows]), self.scenes),
        )


def about(split: Split) -> str:
    scenes = len({sample.scene for sample in split.samples})
    return f"{len(split.samples):,} {split.name} segments of {scenes:,} scenes; 95% intervals by scene"


def score_table(heading: str, answers: Mapping[str, Answers], split: Split) -> Table:
    return Table(about(split), [heading, *SCORES], [[name, *said.scores] for name, said in answers.items()])


def primitive_table(answers: Mapping[str, Answers]) -> Table:
    """A column for each of `answers`, which are all for one split."""
    counts = next(iter(answers.values())).true.sum(0).tolist()
    columns = [label_f1(said.said, said.true).mean(0).tolist() for said in answers.values()]
    rows = [list(row) for row in zip(PRIMITIVES, counts, *columns, strict=True) if row[1]]
    return Table("F1 of each primitive", ["Primitive", "Segments", *answers], rows)
