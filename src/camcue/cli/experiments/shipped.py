"""Make a shipped checkpoint again, from simulated data. The same command resumes a stopped run."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from camcue.cli.options import positive_int

_SIZES = {
    "reader_steps": "batches for the tracks backbone's network",
    "shards": "lots of 256 segments for the classifier to learn from",
    "classifier_steps": "batches for the classifier",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--seed", type=int)
    for name, meaning in _SIZES.items():
        parser.add_argument("--" + name.replace("_", "-"), type=positive_int, metavar="N", help=meaning)


def run(args: Namespace) -> int:
    from camcue.training.recipes import RECIPES, train

    changes = {name: getattr(args, name) for name in (*_SIZES, "seed") if getattr(args, name) is not None}
    train(replace(RECIPES[args.experiment], **changes), args.output)
    print(f"Use it with: camcue label VIDEO --backbone {args.experiment} --checkpoint {args.output}")
    return 0
