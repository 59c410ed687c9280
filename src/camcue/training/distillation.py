"""The paper's three stages, which teach a student the camera tokens of any other backbone."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

from torch import Tensor, nn
from torch.nn import functional

from camcue.classifier.model import MotionClassifier
from camcue.cues.student.network import Student
from camcue.training.features import Rows, Split
from camcue.training.loop import Fitting, fit_epochs
from camcue.training.processes import processes
from camcue.training.supervised import forward, learn_labels, predict


@dataclass(frozen=True)
class Stages:
    """What gives logits after each stage: the first from the teacher's tokens, the rest from the tower's."""

    taught: nn.Module
    regressed: nn.Module
    tuned: nn.Module


def distil(
    student: Student,
    classifier: MotionClassifier,
    teacher_tokens: Tensor,
    visual: Rows,
    split: Split,
    fitting: Fitting,
    epochs: Sequence[int],
    folder: Path,
) -> Stages:
    """Trains `student` and `classifier` in place, for as many `epochs` as each stage has."""
    first, second, third = (replace(fitting, epochs=count) for count in epochs)
    device = processes().device
    projection = _Bottleneck(teacher_tokens.shape[2], len(student.queries), classifier.config.token_width)
    taught, joined = nn.Sequential(projection, classifier), nn.Sequential(student, classifier).to(device)

    learn_labels(taught, teacher_tokens, split, first, folder / "stage1.pt", constraints=True)
    taught, targets = deepcopy(taught), predict(projection, teacher_tokens)

    def regression_loss(rows: Tensor) -> Tensor:
        return functional.mse_loss(forward(student, visual[rows]), targets[rows].to(device))

    fit_epochs(student, regression_loss, len(visual), second, folder / "stage2.pt")
    regressed = deepcopy(joined).eval()

    learn_labels(joined, visual, split, third, folder / "stage3.pt", constraints=False)
    return Stages(taught, regressed, joined)


class _Bottleneck(nn.Module):
    """The teacher's tokens (B, T, C) as (B, steps, width): neighbours in time are averaged."""

    def __init__(self, token_width: int, steps: int, width: int) -> None:
        super().__init__()
        self.steps, self.linear = steps, nn.Linear(token_width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        projected = self.linear(functional.adaptive_avg_pool1d(tokens.mT, self.steps).mT)
        # So that the regression's scale does not depend on the teacher's.
        return functional.layer_norm(projected, projected.shape[-1:])
