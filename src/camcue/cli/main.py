"""The `camcue` command."""

import argparse
import sys
from collections.abc import Sequence

from camcue.cli import check, describe, evaluate, label, poses, search, summary, train
from camcue.errors import CamcueError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="camcue", description="Say what the camera does in each second of a video."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (label, search, summary, describe, poses, check, train, evaluate):
        name = command.__name__.rpartition(".")[2]
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    args = parser.parse_args(argv)
    try:
        return args.run(args)
    except (CamcueError, OSError) as error:
        print(f"camcue: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
