"""A checkpoint on a dataset, by the very path that `camcue label` takes."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

from camcue.dataset.sample import Sample
from camcue.dataset.store import Dataset
from camcue.evaluation.plots import plot_confusion
from camcue.evaluation.report import Report
from camcue.evaluation.scores import Answers, primitive_table, score_table
from camcue.labelling import Labeller
from camcue.motion.timeline import Segment
from camcue.training.features import Split
from camcue.training.folders import claim
from camcue.training.tokens import windows


def label_samples(labeller: Labeller, dataset: Dataset, samples: Sequence[Sample]) -> Sequence[Segment]:
    """The labels and scores that a user would get for each of `samples`, as a clip of its own."""
    seen = windows(dataset, samples, labeller.backbone.sampling)
    return labeller.label_windows("", tqdm(seen, "labels", len(samples), leave=False, mininterval=5)).segments


def checkpoint_record(labeller: Labeller) -> dict[str, object]:
    return asdict(labeller.classifier.config) | {"sha256": labeller.classifier.weights_sha256()}


def score_checkpoint(labeller: Labeller, split: Split, folder: Path | None) -> Report:
    """A `folder` gets the scores too, and the confusion plot."""
    settings = {"experiment": "scores", "checkpoint": checkpoint_record(labeller)}
    if folder:
        claim(folder, settings | {"dataset": str(split.dataset.folder.resolve())})
    segments = label_samples(labeller, split.dataset, split.samples)
    answers = Answers.of_labels([[segment.labels for segment in segments]], split)
    tables = [score_table("Backbone", {labeller.name: answers}, split), primitive_table({"F1": answers})]
    report = Report(settings | {"scored_sha256": split.sha256}, tables)
    if folder:
        report.save(folder, split.name)
        plot_confusion(answers, folder / f"{split.name}-confusion.png")
    return report
