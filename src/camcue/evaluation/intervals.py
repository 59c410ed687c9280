"""Confidence intervals for scores whose rows are not independent: segments of one scene err together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

_RESAMPLES = 2000


@dataclass(frozen=True)
class Interval:
    """A score and the ends of its 95% interval, which a single scene does not have."""

    value: float
    low: float | None
    high: float | None

    def __format__(self, spec: str) -> str:
        """`f"{interval:.2f}"` is `0.74 (0.68 to 0.80)`."""
        if self.low is None:
            return f"{self.value:{spec}}"
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def bootstrap(
    statistic: Callable[[np.ndarray], float], scenes: Sequence[Hashable], seed: int = 0
) -> Interval:
    """The percentile bootstrap over whole scenes.

    `scenes` names each row's scene. `statistic` is given row numbers (N,), with repeats. The interval has no
    width where every scene scores the same, and is too narrow where there are few scenes.
    """
    rows_of = defaultdict(list)
    for row, scene in enumerate(scenes):
        rows_of[scene].append(row)
    clusters = [np.array(rows) for rows in rows_of.values()]
    value = float(statistic(np.arange(len(scenes))))
    if len(clusters) == 1:
        return Interval(value, None, None)
    draws = np.random.default_rng(seed).integers(len(clusters), size=(_RESAMPLES, len(clusters)))
    scores = [statistic(np.concatenate([clusters[index] for index in draw])) for draw in draws]
    low, high = np.quantile(scores, [0.025, 0.975]).tolist()
    return Interval(value, low, high)


def mean_interval(values: Sequence[float], scenes: Sequence[Hashable], seed: int = 0) -> Interval:
    """The mean of one value a row, such as whether each answer was right."""
    array = np.array(values, float)
    return bootstrap(lambda rows: array[rows].mean(), scenes, seed)
