"""The one training loop: seeded, and resumable after a kill."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

_SAVE_EVERY = 250


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    weight_decay: float = 0.05

    def rate_at(self, step: int) -> float:
        """A short warm-up, a plateau, and a straight line down to zero over the last two thirds."""
        return self.learning_rate * min((step + 1) / 100, 1.0, 1.5 * (1 - step / self.steps))


def fit(model: nn.Module, loss_at: Callable[[int], Tensor], schedule: Schedule, state_file: Path) -> None:
    """Train `model` in place, carrying on from `state_file` if it exists.

    `loss_at(step)` must draw its batch from the step alone; a resumed run then equals an unbroken one.
    """
    optimizers = _optimizers(model, schedule)
    parts: list[nn.Module | torch.optim.Optimizer] = [model, *optimizers]
    done = 0
    if state_file.exists():
        done, states = torch.load(state_file, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    model.train()
    losses = []
    bar = tqdm(range(done, schedule.steps), state_file.stem, schedule.steps, initial=done, mininterval=5)
    for step in bar:
        loss = loss_at(step)
        model.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, error_if_nonfinite=True)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = schedule.rate_at(step)
            optimizer.step()
        losses.append(loss.item())
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == schedule.steps:
            bar.set_postfix(loss=f"{sum(losses) / len(losses):.4f}")
            losses.clear()
            save_whole((step + 1, [part.state_dict() for part in parts]), state_file)
    model.eval()


def save_whole(value: object, file: Path) -> None:
    """Save so that a kill leaves the old file or the new one, never half of either."""
    partial = file.with_suffix(".partial")
    torch.save(value, partial)
    partial.replace(file)


def _optimizers(model: nn.Module, schedule: Schedule) -> list[torch.optim.Optimizer]:
    """Muon for the weight matrices, which it trains in far fewer steps, and Adam for the rest."""
    matrices = [weight for weight in model.parameters() if weight.ndim == 2 and min(weight.shape) >= 32]
    others = [weight for weight in model.parameters() if all(weight is not matrix for matrix in matrices)]
    return [
        torch.optim.Muon(matrices, weight_decay=schedule.weight_decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(others, betas=(0.9, 0.98), fused=True),
    ]
