"""Train classifiers with and without the constraint losses, and score each under every decoding."""

from argparse import ArgumentParser, Namespace

from camcue.cli.experiments.studies import DEFAULT, add_size_options, add_study_options, show, study
from camcue.cli.options import add_backbone_options, positive_int


def add_arguments(parser: ArgumentParser) -> None:
    add_study_options(parser)
    add_backbone_options(parser)
    add_size_options(parser, "layers", "width", "heads")
    parser.add_argument("--seeds", type=positive_int, default=3, metavar="N", help=f"runs of each; {DEFAULT}")


def run(args: Namespace) -> int:
    from camcue.evaluation.classifiers import ablate_constraints
    from camcue.training.tokens import TokenSource

    plan = study(args)
    source = TokenSource.to_learn_from(args.backbone, args.checkpoint, args.weights)
    return show(ablate_constraints(plan, source, args.seeds))
