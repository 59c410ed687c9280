"""Joins the network's reading and the solved geometry into one camera token for each step.

The two fail in different places: the solver takes a moving subject for travel, and the network loses
weak second moves. A token holds both, with how well each account fits, and the classifier learns
which to trust.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from camcue.classifier.views import View
from camcue.cues.steps import RATE_UNIT, squash, step_tokens
from camcue.cues.tracks.flow import PIXEL, Flow, fit_flat, squared, typical_length, weighted_mean
from camcue.cues.tracks.reader import Reading, TrackReader, describe_tracks
from camcue.cues.tracks.solver import Guess, Solution, adjust
from camcue.motion.rules import DOLLY, PAN, ROLL, TILT, TRUCK, ZOOM
from camcue.motion.vocabulary import AXES, PRIMITIVES

_ZOOMS = [PRIMITIVES.index(name) for name in AXES["zoom"]]


class Fused(NamedTuple):
    tokens: Tensor  # (B, V, S, C)
    rates: Tensor  # (B, 7) the best estimate
    steps: Tensor  # (2, B, S, 7) by the full solution, and by its rival
    focals: Tensor  # (2, B)


@torch.inference_mode()
def fuse(reader: TrackReader, flow: Flow, views: Sequence[View]) -> Fused:
    """The network reads each of `views`; the geometry, which is the same in all, is solved once."""
    reading = _agreed(reader(*describe_tracks(flow.in_views(views))), views)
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

    def in_views(see: Callable[[View, Tensor], Tensor], values: Tensor) -> Tensor:
        return torch.cat([see(view, values) for view in views])

    def path_tokens(steps: Tensor, focals: Tensor) -> Tensor:
        steps = in_views(lambda view, values: view.rates(view.in_time(values)), steps)
        return step_tokens(steps, flow.span_s.repeat(len(views)), focals.repeat(len(views)))

    fits = torch.cat([reading.log_focals[:, None], _fits(flow, trust, solved, parallax)], 1)
    whole = [
        reading.summary / 2,
        in_views(View.labels, reading.label_logits / 5),
        in_views(View.rates, reading.squashed_rates),
        fits.repeat(len(views), 1),
        in_views(View.rates, squash(solved.steps.sum(1), solved.doubts + 1e-9) / 2),
    ]
    tokens = [
        path_tokens(solved.steps, solved.focals),
        path_tokens(flat_steps, guess.focals),
        in_views(View.in_time, trust.mean(3)),
        torch.cat(whole, dim=1)[:, None].expand(-1, flat.shape[1], -1),
    ]
    read_rates = reading.squashed_rates.abs().mul(2).expm1().copysign(reading.squashed_rates) * RATE_UNIT
    steps, focals = torch.stack([solved.steps, flat_steps]), torch.stack([solved.focals, guess.focals])
    rates = steps.sum(2) / flow.span_s[:, None]
    return Fused(
        torch.cat(tokens, dim=2).unflatten(0, (len(views), -1)).transpose(0, 1),
        torch.cat([rates, read_rates[None]]).median(0).values,
        steps,
        focals,
    )


def _agreed(reading: Reading, views: Sequence[View]) -> Reading:
    """The mean of the views' readings (V B, ...), as the first view sees it. Each keeps its own summary."""

    def mean(values: Tensor, undo: Callable[[View, Tensor], Tensor] = lambda _, values: values) -> Tensor:
        return torch.stack(list(map(undo, views, values.chunk(len(views))))).mean(0)

    return Reading(
        mean(reading.rigid_logits),
        mean(reading.squashed_inverse_depths),
        mean(reading.label_logits, View.labels),
        mean(reading.squashed_rates, View.rates),
        mean(reading.log_focals),
        reading.summary,
    )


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
    ]  # fmt: skip
    return torch.cat([feature.reshape(len(logs), -1) for feature in features], dim=1)
