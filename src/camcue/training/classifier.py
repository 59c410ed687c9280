"""Trains the temporal classifier on camera tokens."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from camcue.classifier.constraints import constrained_loss
from camcue.classifier.model import ClassifierConfig, MotionClassifier
from camcue.training.folders import save_whole
from camcue.training.loop import Schedule, fit
from camcue.training.processes import mixed_precision, own_jobs, processes, share

_BATCH = 256


def cache_tokens(
    make_shard: Callable[[int], tuple[Tensor, Tensor]], shards: int, folder: Path
) -> list[Tensor]:
    """Tokens (n, T, C) and labels (n, K) of all shards, making only those that `folder` lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{index:05}.pt" for index in range(shards)]
    for index in own_jobs(shards, "tokens"):
        if not files[index].exists():
            save_whole([values.half() for values in make_shard(index)], files[index])
    parts = [torch.load(file, weights_only=True) for file in files]
    return [torch.cat(values) for values in zip(*parts, strict=True)]


def train_classifier(
    config: ClassifierConfig, tokens: Tensor, labels: Tensor, folder: Path, steps: int, seed: int
) -> MotionClassifier:
    torch.manual_seed(seed)
    device = processes().device
    model = MotionClassifier(config).to(device)

    def loss_at(step: int) -> Tensor:
        rng = np.random.default_rng((seed, step))
        torch.manual_seed(rng.integers(2**63))  # for dropout
        rows = share(torch.from_numpy(rng.integers(len(tokens), size=_BATCH)))
        with mixed_precision():
            logits = model(tokens[rows].to(device).float())
        return constrained_loss(logits.float(), labels[rows].to(device).float(), config.primitives)

    fit(model, loss_at, Schedule(steps, learning_rate=2e-3, weight_decay=0.1), folder / "classifier.pt")
    return model.cpu()
