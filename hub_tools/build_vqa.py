"""Add four-option questions to a dataset, and export them for lmms-eval and LLaVA."""

from argparse import ArgumentParser
from pathlib import Path

from camcue.cli.tools import DEFAULT_DATASET, add_writing_options, run_tool
from camcue.errors import CamcueError


def main() -> None:
    from camcue.dataset.exports import TASK, export_questions
    from camcue.dataset.questions import add_questions, blind_accuracies
    from camcue.dataset.store import Dataset

    parser = ArgumentParser(description=__doc__)
    parser.add_argument("dataset", nargs="?", type=Path, default=DEFAULT_DATASET, help="default: %(default)s")
    parser.add_argument(
        "--export", type=Path, metavar="FOLDER", help="also write videos and both exports here"
    )
    add_writing_options(parser)
    args = parser.parse_args()
    if not args.dataset.is_dir():
        raise CamcueError(f"{args.dataset} is not a folder; make a dataset with build_dataset.py first.")
    if args.export and args.export.exists() and any(args.export.iterdir()) and not args.overwrite:
        raise CamcueError(f"{args.export} is not empty; pass --overwrite to export into it.")

    dataset = Dataset(args.dataset)
    if args.overwrite or not dataset.questions():
        add_questions(dataset, args.seed)
    elif not args.export:
        raise CamcueError(f"{args.dataset} already has questions; pass --overwrite to replace them.")
    print(dataset)
    if test := dataset.questions("test"):
        print("Guessing the test questions from their options alone:")
        for name, score in blind_accuracies(dataset.questions("train"), test).items():
            print(f"{score:8.1%}  {name}")
    if args.export:
        export_questions(dataset, args.export)
        print(f"Exported to {args.export}. The lmms-eval task is {TASK}, in {args.export / 'lmms_eval'}.")


if __name__ == "__main__":
    run_tool(main)
