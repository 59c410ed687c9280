"""Build a rebalanced dataset of labelled one-second segments. The same command resumes a stopped build."""

from argparse import ArgumentParser
from pathlib import Path

from camcue.cli.options import positive_int
from camcue.cli.tools import DEFAULT_DATASET, add_writing_options, run_tool
from camcue.corpus import cores
from camcue.motion.vocabulary import PAPER_PRIMITIVES, PRIMITIVES


def main() -> None:
    from camcue.dataset.augment import AUGMENTATIONS
    from camcue.dataset.balance import CAP
    from camcue.dataset.build import Recipe, build
    from camcue.dataset.footage import Footage
    from camcue.dataset.rendered import SEGMENTS, Renderer

    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "footage",
        nargs="?",
        type=Path,
        help="a MultiCamVideo tree, or a folder of videos with pose files; default: camcue's renderer",
    )
    parser.add_argument("-o", "--output", type=Path, default=DEFAULT_DATASET, help="default: %(default)s")
    parser.add_argument("--segments", type=positive_int, metavar="N", help=f"to render; default: {SEGMENTS}")
    parser.add_argument(
        "--cap", type=positive_int, default=CAP, metavar="N", help="of each combination; default: %(default)s"
    )
    parser.add_argument("--augment", nargs="*", choices=AUGMENTATIONS, help="of footage; default: all")
    parser.add_argument("--depth", type=float, metavar="D", help="of the footage's scenes, as `camcue poses`")
    parser.add_argument("--paper-labels", action="store_true", help="the paper's 15 primitives: no zoom")
    parser.add_argument("--jobs", type=positive_int, default=cores(), metavar="N", help="default: one a core")
    add_writing_options(parser)
    args = parser.parse_args()
    if args.footage and args.segments:
        parser.error("--segments is for the renderer; use --cap to keep less of footage")
    if not args.footage and (args.augment or args.depth is not None):
        parser.error("--augment and --depth are for footage, not for the renderer")

    primitives = PAPER_PRIMITIVES if args.paper_labels else PRIMITIVES
    augmentations = AUGMENTATIONS if args.footage and args.augment is None else tuple(args.augment or ())
    source = (
        Footage(args.footage, args.depth)
        if args.footage
        else Renderer(args.segments or SEGMENTS, args.seed, primitives)
    )
    recipe = Recipe(args.seed, args.cap, augmentations, primitives)
    print(build(source, recipe, args.output, args.jobs, args.overwrite))


if __name__ == "__main__":
    run_tool(main)
