"""How the shipped checkpoints are made: from the project's simulators alone."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from camcue.classifier.model import ClassifierConfig, MotionClassifier
from camcue.classifier.views import VIEWS
from camcue.cues.tracks.fusion import fuse
from camcue.cues.tracks.reader import TrackReader
from camcue.cues.vggt.pose_tokens import FRAMES, pose_tokens
from camcue.data.moves import draw_moves
from camcue.data.pose_noise import FOCAL_WANDER, PoseNoise, add_pose_noise
from camcue.data.simulator import simulate
from camcue.motion.rules import ZOOM
from camcue.motion.vocabulary import AXES, PRIMITIVES
from camcue.training.classifier import Shard, cache_tokens, train_classifier
from camcue.training.folders import claim
from camcue.training.processes import processes
from camcue.training.reader import train_reader

_SHARD = 256  # segments
_CONTEXT = 3  # segments on either side


@dataclass(frozen=True)
class Recipe:
    backbone: str
    reader_steps: int
    shards: int
    classifier_steps: int
    constraints: bool  # the paper's penalties in the loss, which skew the scores
    seed: int = 0


RECIPES = {
    "tracks": Recipe("tracks", reader_steps=17_000, shards=900, classifier_steps=8000, constraints=False),
    "vggt": Recipe("vggt-poses", reader_steps=0, shards=2000, classifier_steps=4000, constraints=True),
}


def train(recipe: Recipe, folder: Path) -> MotionClassifier:
    """Train into `folder`, or carry on there, and leave a checkpoint in it."""
    claim(folder, asdict(recipe))
    config = ClassifierConfig(
        recipe.backbone,
        width=96,
        layers=3,
        heads=4,
        feedforward_width=192,
        dropout=0.0,
        primitives=PRIMITIVES,
    )
    make_shard: Callable[[int], Shard] = partial(_pose_shard, recipe.seed)
    backbone_weights = {}
    if recipe.backbone == "tracks":
        reader = train_reader(folder, recipe.reader_steps, recipe.seed)
        backbone_weights = reader.half().state_dict()  # halves the checkpoint
        make_shard = partial(_track_shard, reader.float(), recipe.seed)
        config = replace(config, context=_CONTEXT, views=len(VIEWS), backbone_settings={"views": len(VIEWS)})

    examples = cache_tokens(make_shard, recipe.shards, folder / "tokens")
    config = replace(config, token_width=examples.tokens.shape[3])
    model = train_classifier(
        config, examples, folder, recipe.classifier_steps, recipe.seed, recipe.constraints
    )
    model.backbone_weights = backbone_weights
    if processes().is_main_process:
        model.save_pretrained(folder)
    return model


def _track_shard(reader: TrackReader, seed: int, index: int) -> Shard:
    truth = simulate((seed, 1, index), _SHARD, shots=True)  # the reader has not seen these
    return Shard(fuse(reader, truth.flow, VIEWS).tokens, truth.labels, truth.starts)


def _pose_shard(seed: int, index: int) -> Shard:
    rng = np.random.default_rng((seed, 2, index))
    moves = draw_moves(rng, FRAMES, subject_depths=rng.uniform(0.4, 1.2, _SHARD))
    turn_rad = np.radians(np.exp(rng.uniform(np.log(0.005), np.log(1.0), _SHARD)))
    noise = PoseNoise(
        turn_rad,
        travel_depths=turn_rad * np.exp(rng.normal(0, 0.6, _SHARD)),
        log_scale=0.2,
        focal_range=FOCAL_WANDER * rng.uniform(0, 1.4, _SHARD),
    )
    tokens, _ = pose_tokens(add_pose_noise(rng, moves.path, noise))
    # A zoom that the wander could imitate is left out, so that the classifier never calls one.
    zoom = np.abs(moves.rates[:, ZOOM]) * moves.path.times_s[:, -1]
    zooms = moves.labels[:, np.isin(PRIMITIVES, AXES["zoom"])].any(axis=1)
    keep = (zoom > 2 * np.log1p(FOCAL_WANDER)) | ~zooms
    return Shard(tokens[keep, None], torch.from_numpy(moves.labels[keep]), torch.ones(keep.sum()))
