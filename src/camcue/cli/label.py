"""Label the camera's motion in each second of videos."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from camcue.cli.options import add_backbone_options, positive_int
from camcue.corpus.engines import Engine, LocalEngine, RayEngine
from camcue.corpus.inputs import Inputs, Shard
from camcue.corpus.media import locate
from camcue.corpus.run import label_corpus
from camcue.corpus.tasks import Settings
from camcue.errors import CamcueError
from camcue.motion.exports import Sequencing


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="videos, folders, patterns or manifests; local or fsspec URLs",
    )
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="a .jsonl, .parquet, .csv, .vtt or .otio file; a rerun resumes"
    )
    parser.add_argument("--jobs", type=positive_int, metavar="N", help="videos at once; default: one a core")
    add_backbone_options(parser)
    parser.add_argument("--start-timecode", metavar="TC", help="of an .otio sequence, as 01:00:00:00")
    corpus = parser.add_argument_group("large runs")
    corpus.add_argument(
        "--column", metavar="NAME", help="a manifest's column of videos; default: video, path..."
    )
    corpus.add_argument("--root", metavar="DIR", help="where a manifest's paths start; default: beside it")
    corpus.add_argument("--shard", type=_shard, metavar="K/N", help="label only part K of N, counting from 0")
    corpus.add_argument(
        "--timeout", type=positive_int, metavar="S", help="give up a video after S seconds without progress"
    )
    corpus.add_argument("--engine", choices=("local", "ray"), default="local", help="default: local")
    corpus.add_argument("--address", help="a running Ray cluster's; default: the one on this machine")


def run(args: Namespace) -> int:
    settings = Settings(args.backbone, args.checkpoint, args.weights, args.timeout)
    engine: Engine = LocalEngine(settings, args.jobs)
    if args.engine == "ray":
        engine = RayEngine(settings, args.jobs, args.address or "auto")
    elif args.address:
        raise CamcueError("--address is a Ray cluster's; add --engine ray.")
    inputs = Inputs(args.paths, args.column, args.root, args.shard)
    return 1 if label_corpus(inputs, engine, args.output, Sequencing(locate, args.start_timecode)) else 0


def _shard(text: str) -> Shard:
    if not (match := re.fullmatch(r"(\d+)/(\d+)", text)) or int(match[1]) >= int(match[2]):
        raise ArgumentTypeError(f"{text} is not K/N with K from 0 to N - 1")
    return Shard(int(match[1]), int(match[2]))
