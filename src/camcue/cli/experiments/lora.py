"""Fine-tune a VideoLLM on a dataset's training questions with LoRA, and score it without a header."""

from argparse import ArgumentParser, Namespace

from camcue.cli.experiments.studies import DEFAULT, add_study_options, show
from camcue.cli.experiments.vqa import add_frames_option
from camcue.cli.options import positive_int


def add_arguments(parser: ArgumentParser) -> None:
    add_study_options(parser)
    parser.set_defaults(epochs=1, batch=8)
    parser.add_argument("--model", help="a VideoLLM's Hub id or folder; default: as `describe`")
    parser.add_argument("--rank", type=positive_int, default=16, metavar="N", help=DEFAULT)
    parser.add_argument("--limit", type=positive_int, metavar="N", help="of training questions; default: all")
    parser.add_argument("--scored", type=positive_int, metavar="N", help="questions to score; default: all")
    add_frames_option(parser)


def run(args: Namespace) -> int:
    from camcue.dataset.quiz import Quiz
    from camcue.dataset.store import Dataset
    from camcue.evaluation.vqa_report import score_alone
    from camcue.language.models import default_model
    from camcue.training.loop import Fitting
    from camcue.training.lora import Lora, train_adapter
    from camcue.training.processes import processes

    dataset = Dataset(args.dataset)
    train = Quiz(dataset, "train", args.frames, args.limit)
    scored = Quiz(dataset, args.split, args.frames, args.scored)
    fitting = Fitting(args.epochs, args.batch, args.learning_rate, args.optimizer, args.seed)
    lora = Lora(args.model or default_model(), args.rank, args.dropout)
    train_adapter(lora, train, fitting, args.cache, args.output)
    if not processes().is_main_process:
        return 0
    report = score_alone(str(args.output), scored, args.cache)
    report.save(args.output, args.split)
    return show(report)
