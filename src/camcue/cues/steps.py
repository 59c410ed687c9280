"""A measured camera path as tokens, for every backbone that measures one."""

import torch
from torch import Tensor

from camcue.motion.rules import PAN, RULES, SLIDING_AXES, TRUCK, label_steps

MIN_SPAN_S = 0.002  # keeps rates finite where a segment has a single frame
RATE_UNIT = 0.02  # rates are squashed about this, near the slowest move


def squash(values: Tensor, unit: float | Tensor) -> Tensor:
    """Linear within about `unit` of zero and logarithmic beyond, so that one network sees every speed."""
    scaled = values / unit
    return scaled.abs().log1p().copysign(scaled) / 2


def step_tokens(steps: Tensor, span_s: Tensor, focals: Tensor) -> Tensor:
    """Tokens (B, S, C) from `steps` (B, S, 7) that take `span_s` (B,) behind lenses of `focals` (B,).

    Each holds its own step and the whole segment's motion, in the terms that the rules compare:
    speed, and share of the strongest move. It also holds what the rules would say of these steps.
    """
    times_s = torch.linspace(0, 1, steps.shape[1] + 1, dtype=steps.dtype) * span_s[:, None]
    verdict = torch.from_numpy(label_steps(steps.numpy(), times_s.numpy(), focals.numpy()))
    strengths = steps / span_s[:, None, None]
    strengths[..., SLIDING_AXES] *= focals.clamp(min=1)[:, None, None]
    whole = strengths.sum(1, keepdim=True)
    strongest = whole.abs().amax(2, keepdim=True).clamp(min=RULES.min_rate / RULES.min_share)
    sizes = (whole.abs() + RULES.min_rate / 10).log()
    shared = [
        verdict[:, None],
        squash(whole, RATE_UNIT),
        2 * squash(whole, strongest * RULES.min_share),
        (sizes - strongest.log()) / 2 + 1,
        (sizes[..., [TRUCK]] - sizes[..., [PAN]]) / 2,  # how far ahead an arc's centre would lie
        focals.log()[:, None, None],
        span_s.log()[:, None, None],
    ]
    own = squash(strengths * steps.shape[1], strongest / 2)
    return torch.cat([own, torch.cat(shared, dim=2).expand(-1, steps.shape[1], -1)], dim=2)
