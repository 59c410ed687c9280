"""Trains the track reader on fresh simulated tracks."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from camcue.cues.steps import RATE_UNIT, squash
from camcue.cues.tracks.reader import Reading, TrackReader, describe_tracks
from camcue.data.simulator import Simulation, simulate
from camcue.precision import fastest_dtype
from camcue.training.loop import Schedule, fit

_BATCH = 192
_WORTH_COMPILING = 1000  # steps; it takes a minute and a C++ compiler, and saves 40% of each step


def train_reader(folder: Path, steps: int, seed: int) -> TrackReader:
    torch.manual_seed(seed)
    reader = TrackReader()
    forward = torch.compile(reader, disable=steps < _WORTH_COMPILING)

    def loss_at(step: int) -> Tensor:
        truth = simulate((seed, 0, step), _BATCH)
        tracks, scene, exists = describe_tracks(truth.flow)
        with torch.autocast("cpu", enabled=fastest_dtype(torch.device("cpu")) == torch.bfloat16):
            reading = forward(tracks, scene, exists)
        return reading_loss(reading, truth, exists)

    fit(reader, loss_at, Schedule(steps, learning_rate=2e-3), folder / "reader.pt")
    return reader


def reading_loss(reading: Reading, truth: Simulation, exists: Tensor) -> Tensor:
    labels = functional.binary_cross_entropy_with_logits(reading.label_logits, truth.labels)
    rates = functional.smooth_l1_loss(reading.squashed_rates, squash(truth.rates, RATE_UNIT), beta=0.05)
    focals = functional.smooth_l1_loss(reading.log_focals, truth.focals.log(), beta=0.2)
    rigid = functional.binary_cross_entropy_with_logits(reading.rigid_logits, truth.rigid, exists.float())
    depth_errors = (reading.squashed_inverse_depths - truth.inverse_depths.log1p()).abs()
    return (
        8 * labels + 5 * rates + 0.5 * focals + 2 * rigid + 3 * (depth_errors * truth.rigid * exists).mean()
    )
