"""Teaches any network a dataset's labels, and asks it for its logits."""

from pathlib import Path

import torch
from torch import Tensor, nn

from camcue.classifier.constraints import label_loss
from camcue.training.features import Rows, Split
from camcue.training.loop import Fitting, fit_epochs
from camcue.training.processes import mixed_precision, processes

_AT_ONCE = 16  # segments


def learn_labels(
    model: nn.Module,
    inputs: Tensor | Rows,
    split: Split,
    fitting: Fitting,
    state_file: Path,
    constraints: bool,
) -> list[float]:
    """With the paper's whole loss or, without `constraints`, its binary cross-entropy alone."""
    device, primitives = processes().device, split.dataset.manifest.primitives
    model.to(device)

    def loss_of(rows: Tensor) -> Tensor:
        logits, labels = forward(model, inputs[rows]), split.labels[rows].to(device)
        return label_loss(logits, labels, primitives, constraints)

    return fit_epochs(model, loss_of, len(inputs), fitting, state_file)


def forward(model: nn.Module, inputs: Tensor) -> Tensor:
    """A training pass, in the device's fastest precision; the result is float32."""
    with mixed_precision():
        return model(inputs.to(processes().device).float()).float()


@torch.no_grad()
def predict(model: nn.Module, inputs: Tensor | Rows) -> Tensor:
    """The model's outputs for all rows, on the CPU, computed in float32 as `camcue label` computes them."""
    device = next(model.parameters()).device
    batches = torch.arange(len(inputs)).split(_AT_ONCE)
    return torch.cat([model(inputs[rows].to(device).float()).cpu() for rows in batches])
