"""Find a move in results: every dolly_in of 2 s or more, say."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from camcue import storage
from camcue.corpus.media import locate
from camcue.corpus.search import Query, hit_line, parse_labels, search
from camcue.corpus.stored import Stored
from camcue.motion.exports import Sequencing, check_target, write_results


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("move", metavar="MOVE", help="a primitive, or several at once: dolly_in+tilt_up")
    parser.add_argument("results", nargs="+", metavar="RESULTS", help=".jsonl, .parquet or .csv from `label`")
    parser.add_argument("--min-seconds", type=float, default=0, metavar="S", help="held at least this long")
    parser.add_argument("--min-score", type=_score, default=0, metavar="P", help="its mean score, 0 to 1")
    parser.add_argument("--speed", choices=("slow", "medium", "fast"))
    parser.add_argument("--steadiness", choices=("steady", "handheld", "shaky"))
    parser.add_argument(
        "--threshold", type=_score, metavar="P", help="take each second that scores P, whatever its labels"
    )
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="a row for each hit; .otio gives a reel of them"
    )


def run(args: Namespace) -> int:
    labels, stored = parse_labels(args.move), Stored(args.results)
    query = Query(labels, args.min_seconds, args.min_score, args.speed, args.steadiness, args.threshold)
    if args.output:
        check_target(storage.place(args.output), stored.files())
        columns = (record.columns for record in stored)
        write_results(search(stored, query), args.output, columns=columns, sequencing=Sequencing(locate))
        return 0
    hit = None
    for hit in search(stored, query):
        print(hit_line(hit))
    if not hit:
        print("camcue: Nothing matches.", file=sys.stderr)
    return 0


def _score(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError(f"{text} is not from 0 to 1")
    return float(text)
