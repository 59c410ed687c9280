"""Options that the experiments on a dataset share, and the settings that they stand for."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from camcue.cli.options import positive_int, whole_number

if TYPE_CHECKING:
    from camcue.evaluation.report import Report
    from camcue.evaluation.study import Study

DEFAULT = "default: %(default)s"


def add_dataset_options(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", help="a dataset's folder or Hub id")
    parser.add_argument("--split", default="test", help=f"the one to score; {DEFAULT}")
    parser.add_argument(
        "--cache", type=Path, default=Path("runs/cache"), metavar="FOLDER", help=f"of features; {DEFAULT}"
    )


def add_study_options(parser: ArgumentParser, epochs: bool = True) -> None:
    add_dataset_options(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--seed", type=whole_number, default=0, metavar="N", help=DEFAULT)
    if epochs:
        parser.add_argument("--epochs", type=positive_int, default=50, metavar="N", help=DEFAULT)
    parser.add_argument("--batch", type=positive_int, default=32, metavar="N", help=f"in all; {DEFAULT}")
    parser.add_argument("--learning-rate", type=_rate, default=1e-4, metavar="R", help=DEFAULT)
    parser.add_argument("--optimizer", choices=("adam", "muon"), default="adam", help=DEFAULT)
    parser.add_argument("--dropout", type=_share, default=0.1, metavar="P", help=DEFAULT)
    parser.set_defaults(layers=4, width=512, heads=8)


def add_size_options(parser: ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(f"--{name}", type=positive_int, default=parser.get_default(name), help=DEFAULT)


def add_tower_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--tower", required=True, metavar="MODEL", help="Qwen2.5-VL's or SmolVLM2's id or folder"
    )
    parser.add_argument(
        "--side", type=positive_int, metavar="PX", help="of the tower's pictures; default: 336"
    )
    parser.add_argument("--grid", type=positive_int, metavar="N", help="average the patches down to N x N")
    parser.add_argument(
        "--matches", action="store_true", help="read how patches match between frames, not their features"
    )


def study(args: Namespace) -> Study:
    from camcue.classifier.model import ClassifierConfig
    from camcue.dataset.store import Dataset
    from camcue.evaluation.study import Study
    from camcue.training.features import Split
    from camcue.training.loop import Fitting
    from camcue.training.processes import processes

    processes()  # chooses this process's GPU, before any network is loaded
    dataset = Dataset(args.dataset)
    train, scored = (Split(dataset, name, args.cache) for name in ("train", args.split))
    fitting = Fitting(args.epochs, args.batch, args.learning_rate, args.optimizer, args.seed)
    paper_sized = Study(train, scored, args.output, ClassifierConfig(dropout=args.dropout), fitting)
    return paper_sized.resized(args.layers, args.width, args.heads)


def show(report: Report) -> int:
    from camcue.training.processes import processes

    processes().print(report)
    return 0


def _share(text: str) -> float:
    if not 0 <= float(text) < 1:
        raise ArgumentTypeError(f"{text} is not from 0 to below 1")
    return float(text)


def _rate(text: str) -> float:
    if not 0 < float(text) < 1:
        raise ArgumentTypeError(f"{text} is not between 0 and 1")
    return float(text)
