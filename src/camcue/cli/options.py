"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from types import ModuleType

import camcue
from camcue.cues import BACKBONES, check_choice


def add_backbone_options(parser: ArgumentParser) -> None:
    parser.add_argument("--backbone", choices=BACKBONES, default="tracks", help="default: tracks")
    parser.add_argument("--checkpoint", help="a classifier's folder or Hub id, instead of the shipped one")
    parser.add_argument(
        "--weights",
        help="VGGT's file or Hub id; default: facebook/VGGT-1B (non-commercial). For a student, its VideoLLM",
    )


def labeller(args: Namespace) -> Callable[[Path], camcue.Timeline]:
    check_choice(args.backbone, args.checkpoint, args.weights)
    return partial(camcue.label, backbone=args.backbone, checkpoint=args.checkpoint, weights=args.weights)


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="a VideoLLM's Hub id or folder; default: SmolVLM2, or Qwen2.5-VL on a GPU"
    )
    parser.add_argument("--server", metavar="URL", help="an OpenAI-compatible server that runs --model")
    parser.add_argument(
        "--guidance",
        choices=("on", "off"),
        default="on",
        help="off gives the paper's prompt alone; default: on",
    )


def add_experiments(parser: ArgumentParser, modules: Mapping[str, ModuleType]) -> None:
    """A subcommand for each module, which has `add_arguments(parser)` and `run(args)`."""
    experiments = parser.add_subparsers(dest="experiment", required=True)
    for name, module in modules.items():
        module.add_arguments(experiments.add_parser(name, help=module.__doc__, description=module.__doc__))


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text} is not a whole number from 0 up")
    return int(text)
