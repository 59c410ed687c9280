"""Copy a dataset with fewer segments of each combination of labels, and plot before against after."""

from argparse import ArgumentParser
from pathlib import Path

from camcue.cli.options import positive_int
from camcue.cli.tools import DEFAULT_DATASET, add_writing_options, run_tool


def main() -> None:
    from camcue.dataset.balance import CAP
    from camcue.dataset.build import thin
    from camcue.dataset.store import Dataset

    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "dataset", nargs="?", default=DEFAULT_DATASET, help="a folder or Hub id; default: %(default)s"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--cap", type=positive_int, default=CAP, metavar="N", help="default: %(default)s")
    add_writing_options(parser)
    args = parser.parse_args()
    print(thin(Dataset(args.dataset), args.cap, args.seed, args.output, args.overwrite))


if __name__ == "__main__":
    run_tool(main)
