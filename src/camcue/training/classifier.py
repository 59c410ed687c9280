"""Trains the temporal classifier on camera tokens."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from camcue.classifier.constraints import constrained_loss
from camcue.classifier.model import ClassifierConfig, MotionClassifier
from camcue.training.loop import Schedule, fit, save_whole

_BATCH = 256


def cache_tokens(
    make_shard: Callable[[int], tuple[Tensor, Tensor]], shards: int, folder: Path
) -> list[Tensor]:
    """Tokens (n, T, C) and labels (n, K) of all shards, making only those that `folder` lacks."""
    folder.mkdir(exist_ok=True)
    parts = []
    for index in trange(shards, desc="tokens", mininterval=5):
        file = folder / f"{index:05}.pt"
        if not file.exists():
            save_whole([values.half() for values in make_shard(index)], file)
        parts.append(torch.load(file, weights_only=True))
    return [torch.cat(values) for values in zip(*parts, strict=True)]


def train_classifier(
    config: ClassifierConfig, tokens: Tensor, labels: Tensor, folder: Path, steps: int, seed: int
) -> MotionClassifier:
    torch.manual_seed(seed)
    model = MotionClassifier(config)

    def loss_at(step: int) -> Tensor:
        rng = np.random.default_rng((seed, step))
        torch.manual_seed(rng.integers(2**63))  # for dropout
        rows = torch.from_numpy(rng.integers(len(tokens), size=_BATCH))
        with torch.autocast("cpu"):
            logits = model(tokens[rows].float())
        return constrained_loss(logits.float(), labels[rows].float(), config.primitives)

    fit(model, loss_at, Schedule(steps, learning_rate=2e-3, weight_decay=0.1), folder / "classifier.pt")
    return model
