"""A vision tower's features of a split, which the probe and the student share."""

from collections.abc import Sequence

import torch
from torch import Tensor

from camcue.cues.student.tower import Tower
from camcue.dataset.sample import Sample
from camcue.training.features import Rows, Split

_AT_ONCE = 4  # segments


def tower_features(tower: Tower, split: Split) -> list[Rows]:
    """(N, S, rows, columns, C) for each of the tower's blocks, all from one pass."""

    def make(samples: Sequence[Sample]) -> list[Tensor]:
        clips = [split.dataset.frames(sample.id) for sample in samples]
        parts = [tower(clips[start : start + _AT_ONCE]) for start in range(0, len(clips), _AT_ONCE)]
        return [torch.cat(block) for block in zip(*parts, strict=True)]

    maker = {"tower": tower.sha256, "side_px": tower.side_px, "dtype": str(tower.network.dtype)}
    return split.features(maker, [f"block{block}" for block in tower.blocks], make)
