"""Scores a backbone on rendered, compressed one-second clips of random moves, which it was not trained on.

    python benchmarks/rendered.py runs/rendered

The clips are kept in the folder, so that a second run only labels them.
"""

import argparse
import json
from itertools import compress
from pathlib import Path

import numpy as np
from tqdm import trange

from camcue.cli.options import add_backbone_options, labeller
from camcue.data.moves import draw_moves
from camcue.data.render import make_scene, render
from camcue.evaluation.metrics import instance_accuracy, micro_f1
from camcue.motion.seconds import take
from camcue.motion.vocabulary import PRIMITIVES
from camcue.video.write import write_video

FPS = 10
SIZES_WH = [(480, 270), (400, 300), (480, 200), (270, 480)]


def write_random_clip(seed: int, target: Path) -> list[str]:
    rng = np.random.default_rng((3, seed))
    moves = draw_moves(rng, FPS + 1, np.ones(64))
    row = np.flatnonzero(np.isclose(moves.path.times_s[:, -1], 1.0))[0]
    path = take(moves.path, row)
    frames = render(make_scene(1000 + seed), path, SIZES_WH[seed % len(SIZES_WH)], grain=rng.uniform(0, 3))
    write_video(target, frames, FPS, quality=int(rng.integers(20, 32)))
    return list(compress(PRIMITIVES, moves.labels[row]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clips", type=int, default=300)
    add_backbone_options(parser)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    label, said, true = labeller(args), [], []
    for seed in trange(args.clips, disable=None):
        clip, truth = args.folder / f"{seed}.mp4", args.folder / f"{seed}.json"
        if not truth.exists():
            truth.write_text(json.dumps(write_random_clip(seed, clip)))
        true.append(json.loads(truth.read_text()))
        said.append(label(clip).segments[0].labels)
    print(
        f"{args.clips} clips: exact {instance_accuracy(said, true):.3f}, micro-F1 {micro_f1(said, true):.3f}"
    )


if __name__ == "__main__":
    main()
