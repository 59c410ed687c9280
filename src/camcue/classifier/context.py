"""Classifies each segment among its neighbours: a slow move shows only over several seconds."""

import torch
from torch import Tensor

from camcue.classifier.model import MotionClassifier
from camcue.classifier.views import VIEWS


def neighbours(summaries: Tensor, shots: Tensor, rows: Tensor, reach: int) -> Tensor:
    """The `summaries` (N, V, C) of the `reach` segments before and after each of `rows` (B,).

    Gives (B, V, 2 reach, C), in each view's own order of time. Zeros stand for a segment that is missing
    or in another of `shots` (N,).
    """
    offsets = torch.cat([torch.arange(-reach, 0), torch.arange(1, reach + 1)])
    wanted = rows[:, None] + offsets
    found = wanted.clamp(0, len(shots) - 1)
    around = summaries[found] * ((found == wanted) & (shots[found] == shots[rows, None]))[..., None, None]
    return torch.stack([view.in_time(part) for view, part in zip(VIEWS, around.unbind(2), strict=False)], 1)


def classify(model: MotionClassifier, tokens: Tensor, shots: Tensor, rows: Tensor) -> Tensor:
    """Logits (B, K) of `rows` (B,) among consecutive segments' tokens (N, V, T, C), over all V views."""
    around = neighbours(tokens.mean(2), shots, rows, model.config.context)
    logits = model(tokens[rows].flatten(0, 1), around.flatten(0, 1)).unflatten(0, around.shape[:2])
    seen = zip(VIEWS, logits.unbind(1), strict=False)
    return torch.stack([view.labels(part, model.config.primitives) for view, part in seen]).mean(0)
