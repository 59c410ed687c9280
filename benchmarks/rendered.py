"""Scores a backbone on hard rendered clips: accuracy by kind of move, flicker and calibration.

    python benchmarks/rendered.py runs/rendered --plot docs/reliability.png

The clips are kept in the folder, so that a second run only labels them.
"""

import argparse
import json
from itertools import compress, pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from rendered_clips import GROUPS, write_shot
from tqdm import trange

from camcue.cli.options import add_backbone_options, labeller
from camcue.evaluation.metrics import instance_accuracy, micro_f1
from camcue.motion.timeline import Segment
from camcue.motion.vocabulary import PRIMITIVES

Shot = list[tuple[Segment, list[str]]]  # each second as it was labelled, and its true labels


def report(name: str, shots: list[Shot]) -> None:
    said, true = zip(*((segment.labels, labels) for shot in shots for segment, labels in shot), strict=True)
    flickers = [a.labels != b.labels for shot in shots for (a, was), (b, now) in pairwise(shot) if was == now]
    figures = instance_accuracy(said, true), micro_f1(said, true), np.mean(flickers)
    print(f"| {name} | {len(said)} | {figures[0]:.3f} | {figures[1]:.3f} | {figures[2]:.1%} |")


def calibration(shots: list[Shot], plot: Path | None) -> None:
    seconds = [second for shot in shots for second in shot]
    scores = np.array([segment.scores[name] for segment, _ in seconds for name in PRIMITIVES])
    true = np.array([name in labels for _, labels in seconds for name in PRIMITIVES])
    bins = [(scores * 10).astype(int).clip(max=9) == k for k in range(10)]
    counts, said, found = np.transpose([(b.sum(), scores[b].mean(), true[b].mean()) for b in bins if b.any()])
    gap = np.average(np.abs(said - found)[1:], weights=counts[1:])
    print(f"Mean gap between a score of 0.1 or more and how often it is right: {gap:.3f}")
    print(f"Right among scores of 0.9 or more: {found[-1]:.3f}")
    if plot:
        axes = (figure := Figure((4, 4), layout="constrained")).subplots()
        axes.plot([0, 1], [0, 1], ":", color="grey")
        axes.plot(said, found, "o-")
        for count, x, y in zip(counts, said, found, strict=True):
            axes.annotate(f"{count:,.0f}", (x, y), (5, -10), textcoords="offset points", fontsize=7)
        axes.set(xlabel="Score", ylabel="Share that are true", title="Reliability (with counts)")
        figure.savefig(plot, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--plot", type=Path, help="where to draw the reliability plot")
    add_backbone_options(parser)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    label, groups = labeller(args), {name: list[Shot]() for name in GROUPS}
    for name, count in GROUPS.items():
        for seed in trange(count, desc=name, disable=None):
            clip, truth = (args.folder / f"{name}-{seed}{suffix}" for suffix in (".mp4", ".json"))
            if not truth.exists():
                masks = write_shot(name, seed, clip)
                truth.write_text(json.dumps([list(compress(PRIMITIVES, mask)) for mask in masks]))
            timeline = label(clip)
            middles_s = enumerate(json.loads(truth.read_text()))
            groups[name].append([(next(s for s in timeline if s.end > k + 0.5), t) for k, t in middles_s])

    print("| Moves | Seconds | Exact | Micro-F1 | Flicker |\n|---|---|---|---|---|")
    for name, shots in groups.items():
        report(name, shots)
    calibration([shot for shots in groups.values() for shot in shots], args.plot)


if __name__ == "__main__":
    main()
