"""Train the paper's classifier on a backbone's camera tokens of a dataset, and score it."""

from argparse import ArgumentParser, Namespace

from camcue.cli.experiments.studies import add_size_options, add_study_options, show, study
from camcue.cli.options import add_backbone_options


def add_arguments(parser: ArgumentParser) -> None:
    add_study_options(parser)
    add_backbone_options(parser)
    add_size_options(parser, "layers", "width", "heads")
    parser.add_argument(
        "--no-constraints", action="store_true", help="binary cross-entropy is the whole loss"
    )


def run(args: Namespace) -> int:
    from camcue.evaluation.classifiers import train_one
    from camcue.training.tokens import TokenSource

    plan = study(args)
    source = TokenSource.to_learn_from(args.backbone, args.checkpoint, args.weights)
    return show(train_one(plan, source, constraints=not args.no_constraints))
