"""Trains the temporal classifier on camera tokens."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from camcue.classifier.constraints import label_loss
from camcue.classifier.context import neighbours
from camcue.classifier.model import ClassifierConfig, MotionClassifier
from camcue.classifier.views import VIEWS
from camcue.training.folders import save_whole
from camcue.training.loop import Schedule, fit
from camcue.training.processes import mixed_precision, own_jobs, processes, share

_BATCH = 256
_ALONE = 0.15  # of the segments are shown without their neighbours, as a clip of one second is


class Shard(NamedTuple):
    """Consecutive segments."""

    tokens: Tensor  # (N, V, T, C) in the first V of `VIEWS`
    labels: Tensor  # (N, K) 0 or 1
    starts: Tensor  # (N,) 1 where a shot starts


def cache_tokens(make_shard: Callable[[int], Shard], shards: int, folder: Path) -> Shard:
    """All the shards, joined. Only those that `folder` lacks are made."""
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{index:05}.pt" for index in range(shards)]
    for index in own_jobs(shards, "tokens"):
        if not files[index].exists():
            save_whole([values.half() for values in make_shard(index)], files[index])
    parts = [torch.load(file, weights_only=True, mmap=True) for file in files]
    return Shard(*map(torch.cat, zip(*parts, strict=True)))


def train_classifier(
    config: ClassifierConfig, examples: Shard, folder: Path, steps: int, seed: int, constraints: bool = False
) -> MotionClassifier:
    tokens, labels, starts = examples
    torch.manual_seed(seed)
    device = processes().device
    model = MotionClassifier(config).to(device)
    summaries, shots = tokens.mean(2), starts.long().cumsum(0)
    targets = torch.stack(
        [view.labels(labels, config.primitives) for view in VIEWS[: tokens.shape[1]]], dim=1
    )

    def loss_at(step: int) -> Tensor:
        rng = np.random.default_rng((seed, step))
        torch.manual_seed(rng.integers(2**63))  # for dropout
        rows, views = (share(torch.from_numpy(rng.integers(size, size=_BATCH))) for size in tokens.shape[:2])
        around = neighbours(summaries, shots, rows, config.context)[range(len(rows)), views]
        around *= share(torch.from_numpy(rng.random((_BATCH, 1, 1)) > _ALONE))
        with mixed_precision():
            logits = model(tokens[rows, views].to(device).float(), around.to(device).float())
        wanted = targets[rows, views].to(device).float()
        return label_loss(logits.float(), wanted, config.primitives, constraints)

    fit(model, loss_at, Schedule(steps, learning_rate=2e-3, weight_decay=0.1), folder / "classifier.pt")
    return model.cpu()
