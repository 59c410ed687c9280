"""The plot of what rebalancing did."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

_COLOURS = {"before": "#b8bec8", "after": "#2b6cb0"}


def plot_balance(
    before: Mapping[str, int], after: Mapping[str, int], primitives: Sequence[str], target: Path
) -> None:
    """`before` and `after` count the segments of each combination."""
    figure = Figure((10, 6.5), layout="constrained")
    by_combination, by_primitive = figure.subplots(2)
    order = sorted({*before, *after}, key=lambda name: (-before.get(name, 0), -after.get(name, 0), name))
    for side, (title, counts) in enumerate({"before": before, "after": after}.items()):
        label, colour = f"{title}: {sum(counts.values()):,} in {len(counts)} combinations", _COLOURS[title]
        heights = [counts.get(name, 0) for name in order]
        by_combination.stairs(heights, fill=not side, linewidth=1.5, color=colour, label=label)
        uses = Counter[str]()
        for name, count in counts.items():
            uses.update(dict.fromkeys(name.split("+"), count))
        shares = [100 * uses[name] / sum(counts.values()) for name in primitives]
        by_primitive.bar(np.arange(len(primitives)) + 0.4 * side - 0.2, shares, 0.4, color=colour)
    by_combination.set(xlabel="combinations of labels, the commonest first", ylabel="segments")
    by_combination.set(yscale="log", ylim=(0.7, None), xlim=(0, len(order)))
    by_combination.legend(frameon=False)
    by_primitive.set_xticks(range(len(primitives)), primitives, rotation=40, ha="right")
    by_primitive.set_ylabel("% of segments")
    figure.savefig(target, dpi=100)
