"""Ask VideoLLMs a dataset's questions, with and without the motion header. The same command resumes."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from camcue.cli.experiments.studies import DEFAULT, add_dataset_options, show
from camcue.cli.options import add_backbone_options, positive_int, whole_number
from camcue.cues import check_choice

_CONDITIONS = "blind", "video", "shuffled", "predicted", "true", "alone"


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_options(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="for the results and the chart")
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        help="a VideoLLM's or an adapter's Hub id or folder; may be repeated; default: as `describe`",
    )
    parser.add_argument("--server", metavar="URL", help="an OpenAI-compatible server that runs --model")
    parser.add_argument(
        "--conditions",
        nargs="+",
        choices=_CONDITIONS,
        default=_CONDITIONS,
        help="no video; the video alone; the video and a header of shuffled, predicted or true labels; "
        "the classifier without a VideoLLM; default: all",
    )
    parser.add_argument(
        "--max-tokens", type=positive_int, default=16, metavar="N", help=f"a reply; {DEFAULT}"
    )
    parser.add_argument("--limit", type=positive_int, metavar="N", help="of questions; default: all")
    parser.add_argument("--seed", type=whole_number, default=0, metavar="N", help=DEFAULT)
    add_frames_option(parser)
    add_backbone_options(parser)


def add_frames_option(parser: ArgumentParser) -> None:
    parser.add_argument("--frames", type=positive_int, default=8, metavar="N", help=f"a question; {DEFAULT}")


def run(args: Namespace) -> int:
    from camcue.dataset.quiz import Quiz
    from camcue.dataset.store import Dataset
    from camcue.evaluation.vqa_report import Benchmark, run_benchmark
    from camcue.labelling import Labeller

    check_choice(args.backbone, args.checkpoint, args.weights)
    quiz = Quiz(Dataset(args.dataset), args.split, args.frames, args.limit)
    benchmark = Benchmark(args.model, args.server, args.conditions, args.max_tokens, args.seed)
    classifier = partial(Labeller, args.backbone, args.checkpoint, args.weights)
    return show(run_benchmark(benchmark, quiz, classifier, args.cache, args.output))
