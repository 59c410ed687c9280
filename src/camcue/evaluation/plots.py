"""The paper's three plots of its recognition experiments."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from camcue.evaluation.intervals import Interval
from camcue.evaluation.metrics import confusion
from camcue.evaluation.scores import Answers
from camcue.motion.vocabulary import PRIMITIVES

_DPI = 80


def plot_confusion(answers: Answers, target: Path) -> None:
    counts = confusion(answers.said[0], answers.true)
    figure = Figure((5.6, 5.4), layout="constrained")
    axes = figure.subplots()
    most = max(counts.max(), 1)
    axes.imshow(counts, cmap="Blues", vmin=0, vmax=most)
    for row, column in np.argwhere(counts):
        count = counts[row, column]
        axes.text(
            column, row, count, ha="center", va="center", color="white" if count > most / 2 else "black"
        )
    axes.set_xticks(range(len(PRIMITIVES)), PRIMITIVES, rotation=90)
    axes.set_yticks(range(len(PRIMITIVES)), PRIMITIVES)
    axes.set(xlabel="falsely said", ylabel="true")
    figure.savefig(target, dpi=_DPI)


def plot_curves(
    curves: Mapping[str, Sequence[tuple[float, Interval]]], target: Path, **axes_settings: object
) -> None:
    """Scores with their intervals, against depth or size."""
    figure = Figure((5.6, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        x, value, low, high = np.array(sorted((x, y.value, y.low, y.high) for x, y in points), float).T
        (line,) = axes.plot(x, value, "o-", label=name)
        axes.vlines(x, low, high, line.get_color(), alpha=0.4)
    axes.set(**axes_settings)
    axes.legend(frameon=False)
    figure.savefig(target, dpi=_DPI)
