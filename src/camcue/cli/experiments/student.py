"""Distil a backbone, the teacher, into a student over a VideoLLM's frozen vision tower."""

from argparse import ArgumentParser, Namespace

from camcue.cli.experiments import studies
from camcue.cli.options import add_backbone_options, whole_number


def add_arguments(parser: ArgumentParser) -> None:
    studies.add_study_options(parser, epochs=False)
    add_backbone_options(parser)
    studies.add_tower_options(parser)
    studies.add_size_options(parser, "layers", "width", "heads")
    parser.add_argument("--block", type=whole_number, required=True, metavar="N", help="counted from 0")
    parser.add_argument(
        "--epochs",
        nargs=3,
        type=whole_number,
        default=[50, 100, 30],
        dest="stage_epochs",
        metavar=("CLASSIFIER", "REGRESSION", "JOINT"),
        help="of each stage; default: 50 100 30. With 0 0 N it learns from the labels alone",
    )
    parser.set_defaults(epochs=0)  # each stage has its own


def run(args: Namespace) -> int:
    from camcue.cues.student.network import View
    from camcue.cues.student.tower import Tower
    from camcue.evaluation.towers import distil_student
    from camcue.training.tokens import TokenSource

    plan = studies.study(args)
    tower, view = Tower(args.tower, args.side, [args.block]), View(args.grid, args.matches)
    teacher = TokenSource.to_learn_from(args.backbone, args.checkpoint, args.weights)
    return studies.show(distil_student(plan, teacher, tower, view, args.stage_epochs))
