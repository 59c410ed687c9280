"""Describe a clip three ways: plainly, as a filmmaker, and with the camera's motion injected."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

import camcue
from camcue.cli.options import add_backbone_options, add_model_options, labeller


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("clip", type=Path, metavar="CLIP")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_model_options(parser)
    add_backbone_options(parser)


def run(args: Namespace) -> int:
    timeline = labeller(args)(args.clip)
    if not args.json:
        print(timeline, flush=True)
    result = camcue.describe(
        args.clip, model=args.model, server=args.server, guidance=args.guidance == "on", timeline=timeline
    )
    if args.json:
        print(json.dumps(vars(result) | {"timeline": timeline.rows()}, indent=2))
        return 0
    for column, text in result.descriptions.items():
        note = f" (guidance: {result.guidance})" if column == "injected" else ""
        print(f"\n{column.capitalize()}{note}\n{text}")
    return 0
