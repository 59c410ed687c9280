"""Score a checkpoint, by default the shipped one, on a dataset's split."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from camcue.cli.experiments.studies import add_dataset_options, show
from camcue.cli.options import add_backbone_options


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_options(parser)
    add_backbone_options(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="for the results and the plot")


def run(args: Namespace) -> int:
    from camcue.dataset.store import Dataset
    from camcue.evaluation.classifiers import score_checkpoint
    from camcue.training.features import Split
    from camcue.training.tokens import TokenSource

    split = Split(Dataset(args.dataset), args.split, args.cache)
    source = TokenSource.of_checkpoint(args.backbone, args.checkpoint, args.weights)
    return show(score_checkpoint(source, split, args.output))
