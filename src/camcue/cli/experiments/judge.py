"""Compare the paper's three prompts and the guided text, by an LLM judge and by their faithfulness."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from camcue.cli.experiments.studies import add_dataset_options, show
from camcue.cli.options import add_backbone_options, labeller, positive_int


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_options(parser)
    parser.epilog = (
        "The dataset may also be a video or a folder of videos; their own timelines are then the truth."
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="for the results and the texts")
    parser.add_argument("--limit", type=positive_int, metavar="N", help="of clips; default: all")
    parser.add_argument("--model", help="the VideoLLM that describes; default: as `describe`")
    parser.add_argument("--server", metavar="URL", help="an OpenAI-compatible server that runs --model")
    parser.add_argument(
        "--judge", metavar="MODEL", help="any chat model's Hub id or folder; default: --model"
    )
    parser.add_argument("--judge-server", metavar="URL", help="an OpenAI-compatible server that runs --judge")
    add_backbone_options(parser)


def run(args: Namespace) -> int:
    from camcue.evaluation.judge_report import Judging, run_judging

    models = args.model, args.server, args.judge, args.judge_server
    judging = Judging(args.dataset, args.split, args.limit, *models)
    return show(run_judging(judging, labeller(args), args.cache, args.output))
