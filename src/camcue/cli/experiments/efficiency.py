"""Measure the parameters, peak memory and throughput of each pipeline."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from camcue.cli.experiments.studies import DEFAULT
from camcue.cli.options import positive_int


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", help="a dataset's folder or Hub id")
    parser.add_argument(
        "pipelines", nargs="+", metavar="PIPELINE", help="tracks, vggt, a checkpoint, or one probe's folder"
    )
    parser.add_argument("--weights", help="VGGT's file or Hub id")
    parser.add_argument("--batch", type=positive_int, default=16, metavar="N", help=DEFAULT)
    parser.add_argument("--batches", type=positive_int, default=4, metavar="N", help=f"to time; {DEFAULT}")
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="for the results")


def run(args: Namespace) -> int:
    from camcue.evaluation.efficiency import efficiency

    print(efficiency(args.pipelines, args.dataset, args.weights, args.batch, args.batches, args.output))
    return 0
