"""The one training loop: seeded, resumable after a kill, on one device or several.

claim(folder, settings)                  # training.folders
torch.manual_seed(seed)
model = Model().to(processes().device)   # training.processes; freeze what is not to be trained

def loss_at(step):
    rows = batch_rows(len(examples), batch, seed, step)  # this process's share
    return mean_loss(model, examples[rows].to(processes().device))

fit(model, loss_at, Schedule(steps, 1e-4, optimizer="adam"), folder / "state.pt")
if processes().is_main_process:
    model.save_pretrained(folder)
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch
from accelerate.utils import broadcast, reduce
from torch import Tensor, nn
from tqdm import tqdm

from camcue.errors import CamcueError
from camcue.precision import no_emulation
from camcue.training.folders import save_whole
from camcue.training.processes import batch_rows, processes

_SAVE_EVERY = 250


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    weight_decay: float = 0.05  # Muon's; Adam has none
    optimizer: Literal["muon", "adam"] = "muon"
    warmup_steps: int = 100
    save_every: int | None = None  # steps; `_SAVE_EVERY` if not given

    def rate_at(self, step: int) -> float:
        """A warm-up, a plateau, and a straight line down to zero over the last two thirds."""
        warmth = (step + 1) / max(self.warmup_steps, 1)
        return self.learning_rate * min(warmth, 1.0, 1.5 * (1 - step / self.steps))


def fit(
    model: nn.Module,
    loss_at: Callable[[int], Tensor | Iterator[Tensor]],
    schedule: Schedule,
    state_file: Path,
) -> list[float]:
    """Train `model` in place and where it lies, carrying on from `state_file` if it exists.

    `loss_at(step)` gives the mean loss of this process's share of a batch. Where that does not fit in
    memory it may yield parts that add up to it. It must draw the batch from the step alone; a resumed run
    then equals an unbroken one. Frozen parameters are neither optimised nor saved.
    Returns the loss of each step that this call ran.
    """
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizers = _optimizers(weights, schedule)
    done = _resume(model, optimizers, state_file) if state_file.exists() else 0
    _across_processes(broadcast, [weight.data for weight in weights])

    model.train()
    losses: list[float] = []
    save_every, is_main = schedule.save_every or _SAVE_EVERY, processes().is_main_process
    steps = range(done, schedule.steps)
    bar = tqdm(steps, state_file.stem, schedule.steps, initial=done, mininterval=5, disable=not is_main)
    for step in bar:
        model.zero_grad()
        loss = _backward(loss_at(step))
        # `loss_at` calls the model itself, so no wrapper could average the gradients.
        _across_processes(reduce, [loss, *(weight.grad for weight in weights if weight.grad is not None)])
        if not nn.utils.clip_grad_norm_(weights, 1.0).isfinite():
            raise CamcueError(f"Training diverged at step {step}; try a lower learning rate.")
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = schedule.rate_at(step)
            with no_emulation(weights[0].device):
                optimizer.step()
        losses.append(loss.item())
        if is_main and ((step + 1) % save_every == 0 or step + 1 == schedule.steps):
            bar.set_postfix(loss=f"{torch.tensor(losses[-save_every:]).mean():.4f}", refresh=False)
            states = [_learned_state(model), *(optimizer.state_dict() for optimizer in optimizers)]
            save_whole((step + 1, states), state_file)
    model.eval()
    processes().wait_for_everyone()
    return losses


@dataclass(frozen=True)
class Fitting:
    """How to pass over a fixed set of examples. The optimizer and its rate are the paper's."""

    epochs: int = 50
    batch: int = 32
    learning_rate: float = 1e-4
    optimizer: Literal["muon", "adam"] = "adam"
    seed: int = 0


def fit_epochs(
    model: nn.Module, loss_of: Callable[[Tensor], Tensor], count: int, fitting: Fitting, state_file: Path
) -> list[float]:
    """`fit`, where `loss_of(rows)` gives the mean loss of those among `count` examples."""
    steps = -(-fitting.epochs * count // fitting.batch)
    schedule = Schedule(
        steps, fitting.learning_rate, optimizer=fitting.optimizer, warmup_steps=min(100, steps // 10)
    )
    return fit(
        model,
        lambda step: loss_of(batch_rows(count, fitting.batch, fitting.seed, step)),
        schedule,
        state_file,
    )


def _backward(loss: Tensor | Iterator[Tensor]) -> Tensor:
    parts = []
    for part in [loss] if isinstance(loss, Tensor) else loss:
        part.backward()
        parts.append(part.detach())
    return torch.stack(parts).sum()


def _across_processes(operation: Callable[[Tensor], Tensor], tensors: list[Tensor]) -> None:
    """Broadcast or average `tensors` in place, as one message."""
    if processes().num_processes > 1:
        joined = torch.cat([tensor.flatten().to(processes().device, torch.float32) for tensor in tensors])
        parts = operation(joined).split([tensor.numel() for tensor in tensors])
        for tensor, part in zip(tensors, parts, strict=True):
            tensor.copy_(part.view_as(tensor))


def _learned_state(model: nn.Module) -> dict[str, Tensor]:
    named = model.named_parameters(remove_duplicate=False)
    frozen = {name for name, weight in named if not weight.requires_grad}
    return {name: value for name, value in model.state_dict().items() if name not in frozen}


def _resume(model: nn.Module, optimizers: list[torch.optim.Optimizer], state_file: Path) -> int:
    """Returns the number of steps done."""
    try:
        done, (learned, *states) = torch.load(state_file, map_location="cpu", weights_only=True)
        if learned.keys() != _learned_state(model).keys():
            raise ValueError("other parameters")
        model.load_state_dict(learned, strict=False)
        for optimizer, state in zip(optimizers, states, strict=True):
            optimizer.load_state_dict(state)
    except Exception as error:  # a damaged file makes torch raise every kind
        raise CamcueError(f"{state_file} is damaged or another model's; remove it to start anew.") from error
    return done


def _optimizers(weights: list[nn.Parameter], schedule: Schedule) -> list[torch.optim.Optimizer]:
    """Muon trains weight matrices in far fewer steps than Adam, which is left with the rest."""
    matrices = [weight for weight in weights if weight.ndim == 2 and min(weight.shape) >= 32]
    if schedule.optimizer == "adam" or not matrices:
        return [torch.optim.Adam(weights, fused=True)]
    others = [weight for weight in weights if all(weight is not matrix for matrix in matrices)]
    return [
        torch.optim.Muon(matrices, weight_decay=schedule.weight_decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam([{"params": others}], betas=(0.9, 0.98), fused=True),
    ]
