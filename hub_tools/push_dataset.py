"""Upload a dataset and its questions to the Hugging Face Hub, or show what would be uploaded."""

from argparse import ArgumentParser
from pathlib import Path

from camcue.cli.tools import DEFAULT_DATASET, add_push_options, push_or_show, run_tool
from camcue.corpus import cores
from camcue.errors import CamcueError

SMALL_SEGMENTS = 120


def main() -> None:
    from camcue.dataset.build import Recipe, build
    from camcue.dataset.questions import add_questions
    from camcue.dataset.rendered import Renderer
    from camcue.dataset.schema import MANIFEST
    from camcue.dataset.store import WORK, Dataset
    from camcue.hub.dataset import dataset_upload
    from camcue.hub.upload import Upload

    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "dataset", nargs="?", type=Path, help=f"default: {DEFAULT_DATASET}, rendered now if it is not there"
    )
    parser.add_argument(
        "--license", metavar="ID", help="as the Hub names it; default: the source's, if known"
    )
    add_push_options(parser)
    args = parser.parse_args()

    def prepare(repo_id: str) -> Upload:
        folder = args.dataset or DEFAULT_DATASET
        if not args.dataset and not (folder / MANIFEST).exists():
            if (folder / WORK).exists():
                raise CamcueError(f"{folder} holds an unfinished build; finish it, or delete the folder.")
            build(Renderer(SMALL_SEGMENTS), Recipe(), folder, cores())
        elif not folder.is_dir():
            raise CamcueError(f"{folder} is not a folder.")
        dataset = Dataset(folder)
        if not dataset.questions():
            add_questions(dataset, seed=0)
        return dataset_upload(dataset, repo_id, args.license, args.credit)

    push_or_show(args, prepare)


if __name__ == "__main__":
    run_tool(main)
