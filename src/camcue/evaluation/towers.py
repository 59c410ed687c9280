"""The two experiments on a VideoLLM's frozen vision tower: probing its blocks, and distilling onto one."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import compress

import torch
from torch import Tensor, nn

from camcue.classifier.model import MotionClassifier
from camcue.cues.student.network import Sizes, Student, View
from camcue.cues.student.tower import Tower
from camcue.errors import CamcueError
from camcue.evaluation.plots import plot_curves
from camcue.evaluation.report import Report
from camcue.evaluation.scores import SCORES, Answers, primitive_table, score_table
from camcue.evaluation.study import Study
from camcue.training.distillation import distil
from camcue.training.features import Rows
from camcue.training.probe import Probe
from camcue.training.supervised import learn_labels, predict
from camcue.training.tokens import TokenSource
from camcue.training.tower_features import tower_features


def probe_blocks(study: Study, tower: Tower, view: View) -> Report:
    """Trains a probe on each of the tower's chosen blocks, and plots the scores against depth."""
    settings = study.claim("probe", tower=tower.record(), view=asdict(view))
    answers = {}
    features = tower_features(tower, study.train), tower_features(tower, study.scored)
    for block, train, scored in zip(tower.blocks, *features, strict=True):
        visual, folder = train.map(view), study.folder / f"block{block}"
        folder.mkdir(exist_ok=True)
        torch.manual_seed(study.fitting.seed)
        reads = {"primitives": study.primitives, "tower": tower.record(block), "view": asdict(view)}
        probe = Probe(_sizes(study, visual), reads)
        learn_labels(probe, visual, study.train, study.fitting, folder / "probe.pt", constraints=True)
        if study.writes:
            probe.save_pretrained(folder)
        answers[f"block {block}"] = Answers.of_logits([predict(probe, scored.map(view))], study.scored)

    if study.writes:
        scores = zip(*(said.scores for said in answers.values()), strict=True)
        curves = {
            name: list(zip(tower.blocks, row, strict=True)) for name, row in zip(SCORES, scores, strict=True)
        }
        target = study.folder / f"{study.scored.name}-depth.png"
        plot_curves(curves, target, xlabel="block", xticks=tower.blocks, ylim=(0, None))
    tables = [score_table("Probe on", answers | _blind(study), study.scored), primitive_table(answers)]
    return study.report(settings | {"tower": tower.record(*tower.blocks)}, tables)


def distil_student(
    study: Study, teacher: TokenSource, tower: Tower, view: View, epochs: Sequence[int]
) -> Report:
    """Leaves a checkpoint of the student and its classifier. It reads the tower's only chosen block."""
    if not (epochs[2] or all(epochs[:2])):
        raise CamcueError("Without the third stage, both of the others need at least one epoch.")
    reads = {"tower": tower.record(*tower.blocks), "view": asdict(view)}
    settings = study.claim("student", teacher=teacher.record, epochs=epochs, **reads)
    splits = study.train, study.scored
    tokens, scored_tokens = (teacher.tokens(split)[0] for split in splits)
    visual, scored_visual = (tower_features(tower, split)[0].map(view) for split in splits)

    torch.manual_seed(study.fitting.seed)
    sizes = _sizes(study, visual)
    config = replace(
        study.sizes,
        backbone="student",
        token_width=sizes.width,
        primitives=study.primitives,
        backbone_settings=reads | {"sizes": asdict(sizes)},
    )
    student, classifier = Student(sizes), MotionClassifier(config)
    stages = distil(student, classifier, tokens, visual, study.train, study.fitting, epochs, study.folder)
    if study.writes:
        classifier.backbone_weights = student.state_dict()
        classifier.save_pretrained(study.folder)

    reached: dict[str, tuple[nn.Module, Tensor | Rows]] = {
        "1: the teacher's tokens": (stages.taught, scored_tokens),
        "2: the student's, regressed": (stages.regressed, scored_visual),
        "3: the student's, tuned": (stages.tuned, scored_visual),
    }
    answers = {
        name: Answers.of_logits([predict(*reached[name])], study.scored) for name in compress(reached, epochs)
    }
    tables = [score_table("Stage", answers | _blind(study), study.scored), primitive_table(answers)]
    return study.report(settings, tables)


def _sizes(study: Study, visual: Rows) -> Sizes:
    (steps, cells, channels), sizes = visual.shards[0].shape[1:], study.sizes
    return Sizes(steps, cells, channels, sizes.width, sizes.heads, sizes.feedforward_width, sizes.dropout)


def _blind(study: Study) -> dict[str, Answers]:
    """Chance: the labels of training segments that are drawn at random."""
    shape, generator = (20, len(study.scored.samples)), torch.Generator().manual_seed(0)
    drawn = study.train.labels[torch.randint(len(study.train.samples), shape, generator=generator)]
    return {"chance": Answers.of_logits(list(drawn - 0.5), study.scored)}
