"""Upload a classifier's checkpoint or a LoRA adapter to the Hub, or show what would be uploaded."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from camcue.cli.tools import add_push_options, push_or_show, run_tool
from camcue.hub.upload import Upload


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", nargs="?", type=Path, help="a folder; default: the shipped tracks one")
    parser.add_argument("--dataset", help="a folder or Hub id, whose test split gives the card's scores")
    parser.add_argument("--license", default="apache-2.0", metavar="ID", help="default: %(default)s")
    add_push_options(parser)
    args = parser.parse_args()
    push_or_show(args, partial(prepare, args))


def prepare(args: Namespace, repo_id: str) -> Upload:
    from camcue.classifier.model import SHIPPED
    from camcue.hub.model import model_upload

    folder, make = args.checkpoint or SHIPPED / "tracks", model_upload
    if (folder / "adapter_config.json").exists():
        from camcue.hub.adapter import adapter_upload  # only now, since it needs the `train` extra

        make = adapter_upload
    return make(folder, repo_id, args.license, args.credit, args.dataset)


if __name__ == "__main__":
    run_tool(main)
