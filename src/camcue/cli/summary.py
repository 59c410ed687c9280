"""Summarise results: how much of each move they hold."""

from argparse import ArgumentParser, Namespace

from camcue.corpus.stored import Stored
from camcue.corpus.summary import Summary


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", metavar="RESULTS", help=".jsonl, .parquet or .csv from `label`")
    parser.add_argument("--plot", metavar="FILE", help="a .png, .svg or .pdf file to draw")


def run(args: Namespace) -> int:
    summary = Summary(Stored(args.results))
    print(summary)
    if args.plot:
        summary.plot(args.plot)
    return 0
