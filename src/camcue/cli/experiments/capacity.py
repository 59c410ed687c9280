"""Train classifiers of several sizes, and plot their accuracy against their size."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from camcue.cli.experiments.studies import DEFAULT, add_study_options, show, study
from camcue.cli.options import add_backbone_options, positive_int

_GRID = [
    (layers, width, heads) for layers, width in ((1, 64), (2, 128), (4, 256), (4, 512)) for heads in (4, 8)
]


def add_arguments(parser: ArgumentParser) -> None:
    add_study_options(parser)
    add_backbone_options(parser)
    parser.add_argument(
        "--sizes",
        nargs="+",
        type=_size,
        default=_GRID,
        metavar="LxWxH",
        help="layers, width and heads; default: eight, from 1x64x4 to the paper's 4x512x8",
    )
    parser.add_argument("--seeds", type=positive_int, default=1, metavar="N", help=f"runs of each; {DEFAULT}")


def run(args: Namespace) -> int:
    from camcue.evaluation.classifiers import ablate_capacity
    from camcue.training.tokens import TokenSource

    plan = study(args)
    source = TokenSource.to_learn_from(args.backbone, args.checkpoint, args.weights)
    return show(ablate_capacity(plan, source, args.sizes, args.seeds))


def _size(text: str) -> tuple[int, ...]:
    if text.count("x") != 2:
        raise ArgumentTypeError(f"{text} is not layers, width and heads, such as 4x512x8")
    return tuple(map(positive_int, text.split("x")))
