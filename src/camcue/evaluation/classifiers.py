"""The classifier's experiments: training one on a dataset, scoring one, and the two ablations."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import save
from torch import Tensor

from camcue.classifier.model import MotionClassifier
from camcue.errors import ModelError
from camcue.evaluation.decoding import DECODINGS, OURS
from camcue.evaluation.intervals import Interval, mean_interval
from camcue.evaluation.metrics import confusion
from camcue.evaluation.plots import plot_confusion, plot_curves
from camcue.evaluation.report import Report, Table
from camcue.evaluation.scores import SCORES, Answers, about, primitive_table, score_table
from camcue.evaluation.study import Study
from camcue.training.features import Split
from camcue.training.folders import claim
from camcue.training.processes import processes
from camcue.training.supervised import learn_labels, predict
from camcue.training.tokens import TokenSource


def score_checkpoint(source: TokenSource, split: Split, folder: Path | None) -> Report:
    """The scores of the source's own classifier. A `folder` gets them too, and the confusion plot."""
    model = source.classifier
    weights_sha256 = hashlib.sha256(save(model.state_dict())).hexdigest()
    settings = {"experiment": "scores", "tokens": source.record, "classifier_sha256": weights_sha256}
    if folder:
        claim(folder, settings | {"dataset": str(split.dataset.folder.resolve())})
    folder = folder if processes().is_main_process else None
    report = Report(settings | {"scored_sha256": split.sha256}, _tables(model, source, split, folder))
    if folder:
        report.save(folder, split.name)
    return report


def train_one(study: Study, source: TokenSource, constraints: bool) -> Report:
    """Leaves a checkpoint in the study's folder."""
    settings = study.claim("classifier", tokens=source.record, constraints=constraints)
    model = _train(study, source, constraints)
    return study.report(
        settings, _tables(model, source, study.scored, study.folder if study.writes else None)
    )


def ablate_constraints(study: Study, source: TokenSource, seeds: int) -> Report:
    """Each loss with each decoding, so that the effect of one is not taken for the other's."""
    settings = study.claim("constraints", tokens=source.record)
    measured, primitives = source.tokens(study.scored)[1], study.primitives
    rows: list[list[object]] = []
    exact = {}
    for loss, constraints in {"BCE": False, "BCE + constraints": True}.items():
        runs = _runs(study, source, "constrained" if constraints else "bce", constraints, seeds)
        for decoding in DECODINGS:
            answers = Answers.of(runs, primitives, study.scored, decoding, measured)
            rows.append([loss, decoding, *answers.scores, answers.illegal])
            exact[constraints, decoding] = answers.exact

    plain = next(iter(DECODINGS))
    changes = {f"the losses, with {name}": (exact[True, name], exact[False, name]) for name in DECODINGS}
    changes["the decoding alone"] = exact[False, OURS], exact[False, plain]
    changes["both"] = exact[True, OURS], exact[False, plain]
    gains = [[name, mean_interval(new - old, answers.scenes)] for name, (new, old) in changes.items()]
    tables = [
        Table(
            f"{about(study.scored)}; mean of {seeds} seeds", ["Loss", "Decoding", *SCORES, "Illegal"], rows
        ),
        Table("Paired differences", ["Adding", "Change in instance accuracy"], gains),
    ]
    return study.report(settings | {"seeds": seeds}, tables)


def ablate_capacity(study: Study, source: TokenSource, grid: Sequence[Sequence[int]], seeds: int) -> Report:
    """`grid` lists (layers, width, heads); the feed-forward width is twice the width, as the paper's."""
    settings = study.claim("capacity", tokens=source.record)
    tokens, measured = source.tokens(study.scored)
    rows: list[list[object]] = []
    curves: dict[str, list[tuple[float, Interval]]] = {}
    for sized in [study.resized(*sizes) for sizes in grid]:  # a bad size is refused before any training
        layers, width, heads = sized.sizes.layers, sized.sizes.width, sized.sizes.heads
        runs = _runs(sized, source, f"{layers}x{width}x{heads}", True, seeds)
        scores = Answers.of(runs, study.primitives, study.scored, measured=measured).scores
        weights = source.new_classifier(sized.sizes, tokens.shape[2], study.primitives).parameters()
        millions = sum(weight.numel() for weight in weights) / 1e6
        rows.append([layers, width, heads, millions, *scores])
        curves.setdefault(f"{heads} heads", []).append((millions, scores[0]))
    if study.writes:
        target = study.folder / f"{study.scored.name}-capacity.png"
        plot_curves(curves, target, xscale="log", xlabel="parameters, millions", ylabel="instance accuracy")
    header = ["Layers", "Width", "Heads", "Parameters, M", *SCORES]
    table = Table(f"{about(study.scored)}; mean of {seeds} seeds", header, rows)
    return study.report(settings | {"grid": grid, "seeds": seeds}, [table])


def _runs(study: Study, source: TokenSource, name: str, constraints: bool, seeds: int) -> list[Tensor]:
    """The logits of a classifier for each seed. Each is left as a checkpoint in a folder of its own."""
    runs = []
    for seed in range(study.fitting.seed, study.fitting.seed + seeds):
        run = replace(
            study, folder=study.folder / f"{name}-seed{seed}", fitting=replace(study.fitting, seed=seed)
        )
        run.folder.mkdir(exist_ok=True)
        runs.append(predict(_train(run, source, constraints), source.tokens(study.scored)[0]))
    return runs


def _train(study: Study, source: TokenSource, constraints: bool) -> MotionClassifier:
    tokens = source.tokens(study.train)[0]
    torch.manual_seed(study.fitting.seed)
    model = source.new_classifier(study.sizes, tokens.shape[2], study.primitives)
    learn_labels(model, tokens, study.train, study.fitting, study.folder / "classifier.pt", constraints)
    if study.writes:
        model.save_pretrained(study.folder)
    return model


def _tables(model: MotionClassifier, source: TokenSource, split: Split, plots: Path | None) -> list[Table]:
    tokens, measured = source.tokens(split)
    config = model.config
    if tokens.shape[2] != config.token_width:
        raise ModelError(f"The checkpoint was trained on other tokens than the {config.backbone} backbone's.")
    logits = [predict(model, tokens)]
    answers = {name: Answers.of(logits, config.primitives, split, name, measured) for name in DECODINGS}
    ours = answers[OURS]
    if plots:
        plot_confusion(confusion(ours.said[0], ours.true), plots / f"{split.name}-confusion.png")
    return [score_table("Decoding", answers, split), primitive_table({"F1": ours})]
