"""Measure a classifier, a pipeline's cost or a VideoLLM, as the paper does."""

from argparse import ArgumentParser, Namespace

from camcue.cli.experiments import efficiency, scores
from camcue.cli.options import add_experiments

_EXPERIMENTS = {"classifier": scores, "efficiency": efficiency}


def add_arguments(parser: ArgumentParser) -> None:
    add_experiments(parser, _EXPERIMENTS)


def run(args: Namespace) -> int:
    return _EXPERIMENTS[args.experiment].run(args)
