"""Stage the demo as a self-contained folder and upload it as a Hugging Face Space."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import SpaceHardware

from camcue.cli.tools import run_tool
from camcue.hub.client import signed_in
from camcue.hub.space import push_space, stage_space

CHECKOUT = Path(__file__).resolve().parents[1]


def parse_arguments() -> Namespace:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("space", metavar="OWNER/NAME")
    parser.add_argument(
        "--hardware",
        choices=[hardware.value for hardware in SpaceHardware],
        metavar="NAME",
        help="%(choices)s; zero-a10g is ZeroGPU; default: as it is, or cpu-basic for a new Space",
    )
    parser.add_argument("--public", action="store_true", help="make a new Space public; default: private")
    parser.add_argument("--dry-run", action="store_true", help="stage and list the files, and send nothing")
    parser.add_argument(
        "--stage", type=Path, metavar="FOLDER", help="keep the staged files in this new folder"
    )
    return parser.parse_args()


def run(args: Namespace) -> None:
    hub = None if args.dry_run else signed_in()
    with TemporaryDirectory() as scratch:
        staged = args.stage or Path(scratch)
        stage_space(CHECKOUT, staged)
        if hub:
            hardware = args.hardware and SpaceHardware(args.hardware)
            print(push_space(hub, staged, args.space, hardware, args.public))
            return
        files = sorted(path for path in staged.rglob("*") if path.is_file())
        print(*(path.relative_to(staged).as_posix() for path in files), sep="\n")
        megabytes = sum(path.stat().st_size for path in files) / 1e6
        print(
            f"Would push {len(files)} files ({megabytes:.1f} MB) to {args.space}: "
            f"{'public' if args.public else 'private'} if new, on {args.hardware or 'unchanged hardware'}."
        )


if __name__ == "__main__":
    run_tool(lambda: run(parse_arguments()))
