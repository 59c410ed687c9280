"""Probe blocks of a VideoLLM's frozen vision tower for camera motion, and plot accuracy against depth."""

from argparse import ArgumentParser, Namespace

from camcue.cli.experiments import studies
from camcue.cli.options import whole_number


def add_arguments(parser: ArgumentParser) -> None:
    studies.add_study_options(parser)
    studies.add_tower_options(parser)
    studies.add_size_options(parser, "width", "heads")
    parser.add_argument(
        "--blocks",
        nargs="+",
        type=whole_number,
        default=(),
        metavar="N",
        help="counted from 0; default: the last of each quarter, which for Qwen2.5-VL is 7 15 23 31",
    )


def run(args: Namespace) -> int:
    from camcue.cues.student.network import View
    from camcue.cues.student.tower import Tower
    from camcue.evaluation.towers import probe_blocks

    plan = studies.study(args)
    tower = Tower(args.tower, args.side, args.blocks)
    return studies.show(probe_blocks(plan, tower, View(args.grid, args.matches)))
