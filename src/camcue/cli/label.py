"""Label the camera's motion in each second of videos."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from camcue.cli.options import add_backbone_options, labeller, positive_int
from camcue.corpus import cores, find_videos, label_all
from camcue.errors import CamcueError
from camcue.motion.exports import Failure, Result, write_results


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="video files or folders of them")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="a .jsonl, .csv or .vtt file to write"
    )
    parser.add_argument("--jobs", type=positive_int, metavar="N", help="videos at once; default: one a core")
    add_backbone_options(parser)


def run(args: Namespace) -> int:
    videos = find_videos(args.paths)
    if args.output and args.output.suffix.lower() == ".vtt" and len(videos) > 1:
        raise CamcueError(f"A .vtt file holds the subtitles of one video, but there are {len(videos)}.")
    jobs = args.jobs or (cores() if args.backbone == "tracks" else 1)  # one VGGT fills a GPU
    failures = []

    def reported() -> Iterator[Result]:
        results = label_all(labeller(args), videos, jobs)
        for result in tqdm(results, total=len(videos), unit="video", leave=False, disable=None):
            if isinstance(result, Failure):
                failures.append(result)
                tqdm.write(f"camcue: {result.error}", file=sys.stderr)
            yield result

    if args.output:
        write_results(reported(), args.output)
    else:
        for result in reported():
            if not isinstance(result, Failure):
                tqdm.write(str(result))
    return 1 if failures else 0
