"""Seeded random tensors for a batch of simulated segments."""

import math

import torch
from torch import Tensor

from camcue.cues.tracks.tracker import MAX_TRACKS
from camcue.data.moves import last_of


class Dice:
    """Draws (B, steps, channels, tracks) tensors: by default one number for each segment.

    Segments that follow one another in a shot mostly get the same draws, other than those for each step.
    """

    def __init__(self, seed: int, batch: int, churn: Tensor | None = None) -> None:
        """`churn` (B, 2) is each segment's chance of a fresh draw: about the scene, and about each track."""
        self._generator = torch.Generator().manual_seed(seed)
        self._batch, self._churn = batch, churn

    def uniform(self, low: float = 0.0, high: float = 1.0, **sizes: int) -> Tensor:
        return self._held(torch.empty(self._shape(**sizes)).uniform_(low, high, generator=self._generator))

    def log_uniform(self, low: float, high: float, **sizes: int) -> Tensor:
        return self.uniform(math.log(low), math.log(high), **sizes).exp()

    def chance(self, probability: float | Tensor, **sizes: int) -> Tensor:
        return self.uniform(**sizes) < probability

    def normal(self, **sizes: int) -> Tensor:
        return self._held(torch.randn(self._shape(**sizes), generator=self._generator))

    def noise(self, like: Tensor) -> Tensor:
        return torch.randn(like.shape, generator=self._generator)

    def pick(self, odds: dict[float, float]) -> Tensor:
        """One of the keys for each segment, as often as its value says."""
        chosen = torch.multinomial(
            torch.tensor([*odds.values()]), self._batch, True, generator=self._generator
        )
        return self._held(torch.tensor([*odds])[chosen].view(self._shape()))

    def _held(self, values: Tensor) -> Tensor:
        if self._churn is None or values.shape[1] > 1:
            return values
        churn = self._churn[:, int(values.shape[3] >= MAX_TRACKS)]
        fresh = torch.rand(self._batch, generator=self._generator) < churn
        return values[last_of(fresh.numpy())]

    def _shape(self, steps: int = 1, channels: int = 1, tracks: int = 1) -> tuple[int, int, int, int]:
        return self._batch, steps, channels, tracks
