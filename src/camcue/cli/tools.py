"""What the scripts in hub_tools share."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from camcue.cli.options import whole_number
from camcue.errors import CamcueError

if TYPE_CHECKING:
    from camcue.hub.upload import Upload

DEFAULT_DATASET = Path("runs", "dataset")


def run_tool(main: Callable[[], None]) -> None:
    """Faults end it with one sentence; so does a missing extra, if `main` does the importing."""
    try:
        main()
    except (CamcueError, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).stem}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def add_writing_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number, default=0, help="default: 0")
    parser.add_argument("--overwrite", action="store_true", help="replace output that exists")


def add_push_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--repo-id", metavar="OWNER/NAME", help="without it, only show the card and the files"
    )
    parser.add_argument(
        "--public", action="store_true", help="make a new repository public; default: private"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace files that camcue did not write")
    parser.add_argument("--credit", metavar="TEXT", help="for the card: whose data it comes from")


def push_or_show(args: Namespace, prepare: Callable[[str], Upload]) -> None:
    """Act on the push options. `prepare` is given the repository's id, after the token is checked."""
    from huggingface_hub.utils import validate_repo_id

    from camcue.hub.client import plain_errors, signed_in
    from camcue.hub.upload import push

    if args.repo_id is None:
        upload = prepare("OWNER/NAME")
        print(upload.card, upload, "\nNothing was sent. Add --repo-id OWNER/NAME to upload these.", sep="\n")
        return
    hub = signed_in()
    if "/" not in args.repo_id:  # the card's examples need the owner
        raise CamcueError(f"Name the repository with its owner, such as you/{args.repo_id or 'camcue'}.")
    with plain_errors(args.repo_id):
        validate_repo_id(args.repo_id)
    print(push(hub, prepare(args.repo_id), args.repo_id, args.public, args.overwrite))
