"""What every backbone takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from camcue.video.segments import Sampling, Window


@dataclass(frozen=True)
class Cues:
    """What a backbone measured in B segments."""

    tokens: Tensor  # (B, T, C) float32, the classifier's input
    rates: Tensor  # (B, 7), motion per second along `AXES`
    measured: Tensor  # (B,) bool; False where the frames give nothing to go on
    shake: Tensor | None = None  # (B,) as `motion.pace.shake`, from a backbone that is exact enough
    views: Tensor | None = None  # (B, V, T, C) the tokens in each of `VIEWS`, where it gives them


class Backbone(Protocol):
    """Turns segments of one clip into camera tokens. Safe to call from several threads."""

    sampling: Sampling
    batch_size: int  # how many segments it likes at once

    def __call__(self, windows: Sequence[Window]) -> Cues: ...
