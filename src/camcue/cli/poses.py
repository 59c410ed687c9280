"""Label the camera's motion in each second of a pose file, by rule."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from camcue import storage
from camcue.errors import CamcueError
from camcue.motion.exports import write_results


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="MultiCamVideo, TUM, KITTI, RealEstate10K, COLMAP (images.txt) or nerfstudio poses",
    )
    parser.add_argument("--camera", metavar="NAME", help="one of MultiCamVideo's, as cam01; default: all")
    parser.add_argument("--fps", type=float, metavar="N", help="poses a second; default: the file's times")
    parser.add_argument(
        "--depth",
        type=float,
        metavar="D",
        help="the scene's typical depth in the file's units; default: 4 m, or a guess if it has no scale",
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="a file to write, as `label` does")


def run(args: Namespace) -> int:
    from camcue.motion.seconds import label_file

    if args.output and storage.same(storage.place(args.output), str(args.file)):
        raise CamcueError(f"{args.output} is the pose file itself; name another output.")
    timelines = label_file(args.file, args.camera, args.fps, args.depth)
    if not args.output:
        print(*timelines, sep="\n")
    elif storage.suffix(args.output) == ".vtt" and len(timelines) > 1:
        raise CamcueError("A .vtt file holds the subtitles of one camera; choose it with --camera.")
    else:
        write_results(timelines, args.output)
    return 0
