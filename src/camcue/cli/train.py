"""Train a shipped checkpoint again, or one of the paper's models. The same command resumes a stopped run."""

from argparse import ArgumentParser, Namespace

from camcue.cli.experiments import capacity, classifier, constraints, probe, shipped, student
from camcue.cli.options import add_experiments

_EXPERIMENTS = {
    "tracks": shipped,
    "vggt": shipped,
    "classifier": classifier,
    "constraints": constraints,
    "capacity": capacity,
    "probe": probe,
    "student": student,
}


def add_arguments(parser: ArgumentParser) -> None:
    add_experiments(parser, _EXPERIMENTS)


def run(args: Namespace) -> int:
    return _EXPERIMENTS[args.experiment].run(args)
