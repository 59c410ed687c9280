"""How the shipped checkpoints are made: from the project's simulators alone."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from camcue.classifier.model import ClassifierConfig, MotionClassifier
from camcue.cues.tracks.fusion import fuse
from camcue.cues.tracks.reader import TrackReader
from camcue.cues.vggt.pose_tokens import FRAMES, pose_tokens
from camcue.data.moves import draw_moves
from camcue.data.pose_noise import FOCAL_WANDER, PoseNoise, add_pose_noise
from camcue.data.simulator import simulate
from camcue.errors import CamcueError
from camcue.motion.rules import ZOOM
from camcue.motion.vocabulary import AXES, PRIMITIVES
from camcue.training.classifier import cache_tokens, train_classifier
from camcue.training.reader import train_reader

_SHARD = 256  # segments


@dataclass(frozen=True)
class Recipe:
    backbone: str
    reader_steps: int
    shards: int
    classifier_steps: int
    seed: int = 0


RECIPES = {
    "tracks": Recipe("tracks", reader_steps=17_000, shards=1500, classifier_steps=5000),
    "vggt": Recipe("vggt-poses", reader_steps=0, shards=2000, classifier_steps=4000),
}


def train(recipe: Recipe, folder: Path) -> MotionClassifier:
    """Train into `folder`, or carry on there, and leave a checkpoint in it."""
    _claim(folder, recipe)
    make_shard: Callable[[int], tuple[Tensor, Tensor]]
    backbone_weights = {}
    if recipe.backbone == "tracks":
        reader = train_reader(folder, recipe.reader_steps, recipe.seed)
        backbone_weights = reader.half().state_dict()  # halves the checkpoint
        make_shard = partial(_track_shard, reader.float(), recipe.seed)
    else:
        make_shard = partial(_pose_shard, recipe.seed)

    tokens, labels = cache_tokens(make_shard, recipe.shards, folder / "tokens")
    config = ClassifierConfig(
        recipe.backbone, tokens.shape[2], width=96, layers=3, heads=4, feedforward_width=192, dropout=0.0,
        primitives=PRIMITIVES,
    )  # fmt: skip
    model = train_classifier(config, tokens, labels, folder, recipe.classifier_steps, recipe.seed)
    model.backbone_weights = backbone_weights
    model.save_pretrained(folder)
    return model


def _claim(folder: Path, recipe: Recipe) -> None:
    """Make sure that whatever `folder` holds is an earlier part of this very run."""
    record = folder / "recipe.json"
    if record.exists() and json.loads(record.read_text()) == asdict(recipe):
        return
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise CamcueError(f"{folder} holds something other than this training run; choose an empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    record.write_text(json.dumps(asdict(recipe)))


def _track_shard(reader: TrackReader, seed: int, index: int) -> tuple[Tensor, Tensor]:
    truth = simulate((seed, 1, index), _SHARD)  # the reader has not seen these
    return fuse(reader, truth.flow)[0], truth.labels


def _pose_shard(seed: int, index: int) -> tuple[Tensor, Tensor]:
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
    keep = (zoom > 2 * np.log1p(FOCAL_WANDER)) | ~moves.labels[:, np.isin(PRIMITIVES, AXES["zoom"])].any(
        axis=1
    )
    return tokens[keep], torch.from_numpy(moves.labels[keep])
