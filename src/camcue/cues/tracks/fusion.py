"""Joins the network's reading and the solved geometry into one camera token for each step.

The two fail in different places: the solver takes a moving subject for travel, and the network loses
weak second moves. A token holds both, with how well each account fits, and the classifier learns
which to trust.
"""

import torch
from torch import Tensor

from camcue.cues.steps import RATE_UNIT, squash, step_tokens
from camcue.cues.tracks.flow import PIXEL, Flow, fit_flat, squared, typical_length, weighted_mean
from camcue.cues.tracks.reader import TrackReader, describe_tracks
from camcue.cues.tracks.solver import Guess, Solution, adjust
from camcue.motion.rules import DOLLY, PAN, ROLL, TILT, TRUCK, ZOOM
from camcue.motion.vocabulary import AXES, PRIMITIVES

_ZOOMS = [PRIMITIVES.index(name) for name in AXES["zoom"]]


@torch.inference_mode()
def fuse(reader: TrackReader, flow: Flow) -> tuple[Tensor, Tensor]:
    """Camera tokens (B, S, C), and the best estimate of the rates (B, 7)."""
    reading = reader(*describe_tracks(flow))
    guess = Guess(
        trust=reading.rigid_logits.sigmoid() ** 2 + 1e-4,
        inverse_depths=reading.squashed_inverse_depths.expm1().clamp(0, 8),
        focals=reading.log_focals.exp().clamp(0.3, 8),
        zoom=reading.label_logits[:, _ZOOMS].sigmoid().amax(1),
    )
    trust = flow.seen * guess.trust[:, None, None]
    solved = adjust(flow, guess)

    # The rival account: the camera only turned and zoomed.
    flat, parallax = fit_flat(flow, trust, rounds=3)
    flat_steps = torch.zeros_like(solved.steps)
    flat_steps[..., [PAN, TILT, ROLL, ZOOM]] = flat[..., :4]
    flat_steps[..., [PAN, TILT]] /= 2 * guess.focals[:, None, None]

    read_rates = reading.squashed_rates.abs().mul(2).expm1().copysign(reading.squashed_rates) * RATE_UNIT
    rates = torch.stack([solved.steps.sum(1), flat_steps.sum(1)]) / flow.span_s[:, None]
    fits = _fits(flow, trust, solved, parallax)
    whole = [
        reading.summary / 2,
        reading.label_logits / 5,
        reading.squashed_rates,
        reading.log_focals[:, None],
        fits,
    ]
    tokens = [
        step_tokens(solved.steps, flow.span_s, solved.focals),
        step_tokens(flat_steps, flow.span_s, guess.focals),
        trust.mean(3),
        torch.cat(whole, dim=1)[:, None].expand(-1, flat.shape[1], -1),
    ]
    return torch.cat(tokens, dim=2), torch.cat([rates, read_rates[None]]).median(0).values


def _fits(flow: Flow, trust: Tensor, solved: Solution, parallax: Tensor) -> Tensor:
    """How well standing still, turning and the full solution each explain the tracks: (B, C)."""
    sizes = []
    for left in (flow.uv, parallax, solved.residuals):
        lasting = squared(flow.track_mean(left))  # what does not average out along a track
        spread = weighted_mean(lasting.sqrt(), trust)
        sizes += [typical_length(squared(left), trust), typical_length(lasting, trust), spread]
    logs = (torch.cat(sizes, dim=1).flatten(1) / PIXEL + 0.003).log().view(-1, 3, 3)

    depths = solved.inverse_depths[:, None, None]
    travel = solved.steps[..., TRUCK : DOLLY + 1]
    features = [
        logs / 2, logs.diff(dim=1),
        weighted_mean((depths < 0.02).float(), trust), weighted_mean((depths - 1).abs(), trust),
        weighted_mean(trust, flow.seen), flow.seen.mean((1, 2, 3)),
        travel.sum(1).norm(dim=1) / (travel.norm(dim=2).sum(1) + 1e-9),
        squash(solved.doubts / flow.span_s[:, None], RATE_UNIT / 10),
        squash(solved.steps.sum(1), solved.doubts + 1e-9) / 2,
    ]  # fmt: skip
    return torch.cat([feature.reshape(len(logs), -1) for feature in features], dim=1)
