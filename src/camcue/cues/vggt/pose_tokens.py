"""VGGT's poses and field of view as tokens for the shipped classifier."""

import numpy as np
import torch
from torch import Tensor

from camcue.cues.steps import MIN_SPAN_S, squash, step_tokens
from camcue.motion.trajectory import CameraPath

FRAMES = 8


def pose_tokens(path: CameraPath) -> tuple[Tensor, Tensor]:
    """Tokens (B, T - 1, C) and rates (B, 7) of B paths in VGGT's scale, where the scene's depth is about 1.

    Only motion between poses enters, so it does not matter where the first one is. Each pose has its
    own error, so a straight-line fit is given beside the steps, with the scatter about that line.
    """
    steps = torch.from_numpy(path.steps()).float()
    times_s = torch.from_numpy(path.times_s - path.times_s.mean(axis=1, keepdims=True)).float()[..., None]
    focals = torch.from_numpy(np.median(path.focals, axis=1)).float()
    span_s = (times_s[:, -1, 0] - times_s[:, 0, 0]).clamp(min=MIN_SPAN_S)

    reached = torch.cat([torch.zeros_like(steps[:, :1]), steps.cumsum(1)], dim=1)
    reached -= reached.mean(1, keepdim=True)
    rates = (reached * times_s).sum(1, keepdim=True) / (times_s.square().sum(1, keepdim=True) + 1e-9)
    scatter = (reached - rates * times_s).std(1, keepdim=True) + 1e-5
    jitter = (steps - rates * times_s.diff(dim=1)).diff(dim=1).std(1, keepdim=True) + 1e-5
    extent = rates * span_s[:, None, None]
    doubts = [scatter.log() / 3 + 2, jitter.log() / 3 + 2, squash(extent, scatter), squash(extent, jitter)]
    tokens = [
        step_tokens(steps, span_s, focals),
        step_tokens(rates * times_s.diff(dim=1), span_s, focals),
        torch.cat(doubts, dim=2).expand(-1, steps.shape[1], -1),
    ]
    return torch.cat(tokens, dim=2), rates[:, 0]
