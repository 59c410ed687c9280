"""Scores a backbone on hard rendered clips: accuracy by kind of move, flicker and calibration.

    python benchmarks/rendered.py runs/rendered --plot docs/reliability.png

The clips are kept in the folder, so that a second run only labels them.
"""

import argparse
from collections.abc import Iterator
from itertools import compress, pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from rendered_clips import GROUPS, Script, draw_script, write_shot
from tqdm import trange

from camcue.cli.options import add_backbone_options, labeller
from camcue.evaluation.metrics import instance_accuracy, micro_f1
from camcue.motion.pace import shake
from camcue.motion.timeline import Segment, labelled_rates
from camcue.motion.vocabulary import PRIMITIVES

Shot = list[tuple[Segment, Segment]]  # each second as it was labelled, and as it is


def true_seconds(script: Script) -> Iterator[Segment]:
    for second, (mask, steps) in enumerate(zip(script.masks, script.steps, strict=True)):
        labels, tremor = (
            tuple(compress(PRIMITIVES, mask)),
            float(shake(steps, np.arange(len(steps) + 1), np.array(script.focal))),
        )
        yield Segment(
            0, second, second + 1, labels, {}, labelled_rates(labels, steps.sum(axis=0).tolist()), tremor
        )


def report(name: str, shots: list[Shot]) -> None:
    said, true = zip(*((found.labels, real.labels) for shot in shots for found, real in shot), strict=True)
    flickers = [
        a.labels != b.labels
        for shot in shots
        for (a, was), (b, now) in pairwise(shot)
        if was.labels == now.labels
    ]
    figures = instance_accuracy(said, true), micro_f1(said, true), np.mean(flickers)
    print(f"| {name} | {len(said)} | {figures[0]:.3f} | {figures[1]:.3f} | {figures[2]:.1%} |")


def pace(shots: list[Shot]) -> None:
    seconds = [second for shot in shots for second in shot]
    speeds = [
        found.speeds[name] == real.speeds[name]
        for found, real in seconds
        for name in found.speeds.keys() & real.speeds
    ]
    holds = [found.steadiness == real.steadiness for found, real in seconds]
    print(f"Right words: {np.mean(speeds):.1%} of {len(speeds)} speeds, {np.mean(holds):.1%} for steadiness")


def calibration(shots: list[Shot], plot: Path | None) -> None:
    seconds = [second for shot in shots for second in shot]
    scores = np.array([segment.scores[name] for segment, _ in seconds for name in PRIMITIVES])
    true = np.array([name in real.labels for _, real in seconds for name in PRIMITIVES])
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
            clip, script = args.folder / f"{name}-{seed}.mp4", draw_script(name, seed)
            if not clip.exists():
                write_shot(script, clip)
            timeline = label(clip)
            groups[name].append(
                [
                    (next(s for s in timeline if s.end > real.start + 0.5), real)
                    for real in true_seconds(script)
                ]
            )

    print("| Moves | Seconds | Exact | Micro-F1 | Flicker |\n|---|---|---|---|---|")
    for name, shots in groups.items():
        report(name, shots)
    every = [shot for shots in groups.values() for shot in shots]
    pace(every)
    calibration(every, args.plot)


if __name__ == "__main__":
    main()
