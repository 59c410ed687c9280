"""The classifier's experiments: training one on a dataset, and the two ablations."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from camcue.classifier.model import MotionClassifier
from camcue.evaluation.decoding import DECODINGS, OURS, PLAIN
from camcue.evaluation.intervals import Interval, mean_interval
from camcue.evaluation.plots import plot_confusion, plot_curves
from camcue.evaluation.report import Report, Table
from camcue.evaluation.scores import SCORES, Answers, about, primitive_table, score_table
from camcue.evaluation.study import Study
from camcue.training.supervised import learn_labels, predict
from camcue.training.tokens import TokenSource


def train_one(study: Study, source: TokenSource, constraints: bool) -> Report:
    """Leaves a checkpoint in the study's folder."""
    settings = study.claim("classifier", tokens=source.record, constraints=constraints)
    tokens, measured = source.tokens(study.scored)
    logits = predict(_train(study, source, constraints), tokens)
    answers = {name: Answers.of_logits([logits], study.scored, name, measured) for name in DECODINGS}
    if study.writes:
        plot_confusion(answers[OURS], study.folder / f"{study.scored.name}-confusion.png")
    tables = [score_table("Decoding", answers, study.scored), primitive_table({"F1": answers[OURS]})]
    return study.report(settings, tables)


def ablate_constraints(study: Study, source: TokenSource, seeds: int) -> Report:
    """Each loss with each decoding, so that the effect of one is not taken for the other's."""
    settings = study.claim("constraints", tokens=source.record)
    measured = source.tokens(study.scored)[1]
    rows: list[list[object]] = []
    exact = {}
    for loss, constraints in {"BCE": False, "BCE + constraints": True}.items():
        runs = _runs(study, source, "constrained" if constraints else "bce", constraints, seeds)
        for decoding in DECODINGS:
            answers = Answers.of_logits(runs, study.scored, decoding, measured)
            rows.append([loss, decoding, *answers.scores, answers.illegal])
            exact[constraints, decoding] = answers.exact

    changes = {f"the losses, with {name}": (exact[True, name], exact[False, name]) for name in DECODINGS}
    changes["the decoding alone"] = exact[False, OURS], exact[False, PLAIN]
    changes["both"] = exact[True, OURS], exact[False, PLAIN]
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
        scores = Answers.of_logits(runs, study.scored, measured=measured).scores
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
