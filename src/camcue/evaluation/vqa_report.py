"""The paper's benchmark as one run: its table, its bar chart, and every prompt and reply."""

import gc
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from camcue.dataset.questions import LETTERS
from camcue.dataset.quiz import Quiz
from camcue.evaluation.answers import remembering_videollm
from camcue.evaluation.intervals import Interval, mean_interval
from camcue.evaluation.report import Report, Table
from camcue.evaluation.vqa import Answer, ask_all, classify, known_labels
from camcue.labelling import Labeller
from camcue.language.revisions import model_record
from camcue.training.folders import claim

CHANCE = 1 / len(LETTERS)

_CAPTIONS = {
    "blind": "no video",
    "video": "video alone",
    "shuffled": "video + shuffled header",
    "predicted": "video + predicted header",
    "true": "video + true header",
    "alone": "no VideoLLM",
}


@dataclass(frozen=True)
class Benchmark:
    models: Sequence[str] = ()  # none stands for the default, or for a server's only one
    server: str | None = None
    conditions: Sequence[str] = ("video",)
    max_tokens: int = 16
    seed: int = 0


def run_benchmark(
    benchmark: Benchmark, quiz: Quiz, classifier: Callable[[], Labeller], cache: Path, folder: Path | None
) -> Report:
    """`classifier` is loaded only for the conditions `predicted` and `alone`."""
    conditions = [name for name in _CAPTIONS if name in benchmark.conditions]
    asked = [name for name in conditions if name != "alone"]
    names: Sequence[str | None] = [*dict.fromkeys(benchmark.models)] or [None]
    settings = {"experiment": "vqa", **quiz.record, "models": names, "conditions": conditions}
    settings |= {"max_tokens": benchmark.max_tokens, "seed": benchmark.seed, "decoding": "greedy"}
    for later in () if benchmark.server else benchmark.models[1:]:
        model_record(later)  # so that a wrong name is not found out only after hours
    if folder:
        claim(folder, settings)

    labels = known_labels(quiz, benchmark.seed)
    alone: list[Answer] = []
    if {"predicted", "alone"} & set(conditions):
        labeller = classifier()
        labels["predicted"], alone = classify(labeller, quiz)
        settings["classifier"] = {"backbone": labeller.name, "digest": labeller.classifier.weights_sha256()}
        del labeller
    answers: list[Answer] = []
    records = []
    for name in names if asked else ():
        model = remembering_videollm(name, benchmark.server, cache)
        records.append(model.record)
        answers += ask_all(model, quiz, asked, labels, benchmark.max_tokens)
        del model
        gc.collect()  # two may not fit in memory
    answers += alone if "alone" in conditions else []

    groups = defaultdict(list)
    for answer in answers:
        groups[answer.model, answer.condition].append(answer)
    report = Report(settings | {"models": records}, [_table(groups, quiz, benchmark.seed)])
    if folder:
        report.save(folder, quiz.split)
        (folder / f"{quiz.split}-replies.jsonl").write_text("".join(map(_line, answers)))
        _plot(
            {key: _accuracy(said, benchmark.seed) for key, said in groups.items()},
            folder / f"{quiz.split}.png",
        )
    return report


def score_alone(model: str, quiz: Quiz, cache: Path) -> Report:
    """One model on the video alone."""
    return run_benchmark(Benchmark([model]), quiz, Labeller, cache, None)


def _accuracy(answers: Sequence[Answer], seed: int) -> Interval:
    """A reply that cannot be read is wrong."""
    return mean_interval([a.is_right for a in answers], [a.question.scene for a in answers], seed)


def _table(groups: Mapping[tuple[str, str], Sequence[Answer]], quiz: Quiz, seed: int) -> Table:
    scenes = [question.scene for question in quiz.questions]
    rows = []
    for (model, condition), answers in groups.items():
        gain: Interval | str = ""
        if condition != "video" and (video := groups.get((model, "video"))):
            changes = [new.is_right - old.is_right for new, old in zip(answers, video, strict=True)]
            gain = mean_interval(changes, scenes, seed)
        letters = Counter(answer.letter for answer in answers)
        spread = " / ".join(str(letters[letter]) for letter in LETTERS)
        rows.append([model, _CAPTIONS[condition], _accuracy(answers, seed), gain, letters[None], spread])
    title = (
        f"{len(scenes):,} {quiz.split} questions of {len(set(scenes)):,} scenes, {quiz.frames} frames each "
        f"for a VideoLLM; chance is {CHANCE}; 95% intervals by scene"
    )
    return Table(
        title, ["Model", "Given", "Accuracy", "Gain on video alone", "Unparsed", " / ".join(LETTERS)], rows
    )


def _line(answer: Answer) -> str:
    return (
        json.dumps(asdict(answer) | {"question": answer.question.id, "right": answer.question.answer}) + "\n"
    )


def _plot(scores: Mapping[tuple[str, str], Interval], target: Path) -> None:
    figure = Figure((7, 1.1 + 0.36 * len(scores)), layout="constrained")
    axes = figure.subplots()
    models = list(dict.fromkeys(model for model, _ in scores))
    values, lows, highs = 100 * np.array(list(map(astuple, scores.values())), float).T
    rows = np.arange(len(scores))
    for colour, model in enumerate(models):
        own = [name == model for name, _ in scores]
        axes.barh(rows[own], values[own], color=f"C{colour}", label=model.replace("$", r"\$"))
    axes.hlines(rows, lows, highs, "black")
    axes.axvline(100 * CHANCE, color="grey", linestyle="--", label="chance")
    for row, (value, high) in enumerate(zip(values, highs, strict=True)):
        axes.text(np.fmax(value, high) + 1, row, f"{value:.1f}", va="center")
    axes.set_yticks(rows, [_CAPTIONS[condition] for _, condition in scores])
    axes.set(xlabel="accuracy, %", xlim=(0, 110), xticks=range(0, 101, 25), ylim=(len(rows) - 0.4, -0.6))
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize="small")
    figure.savefig(target, dpi=80)
