"""Bundle adjustment of one segment's tracks, for a batch of segments at once.

The unknowns are seven numbers of motion for each step, the lens, and one nearness for each track.
Residuals are on the flow of each step, since a chained tracker's errors arise step by step, and so a
track may start or end anywhere. Pan, tilt, truck and crane are solved as they show in the picture
(times the focal length), which leaves the lens only to bend them and keeps the problem well posed.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from camcue.cues.tracks.flow import PIXEL, Flow, flat_basis, scene_nearness, squared, typical_length
from camcue.motion.rules import DOLLY, PAN, SLIDING_AXES, TILT, TRUCK

_ROUNDS = 9


@dataclass(frozen=True)
class Guess:
    """Where the solver starts, and what it falls back on where the tracks say little."""

    trust: Tensor  # (B, N) that each track belongs to the still scene
    inverse_depths: Tensor  # (B, N)
    focals: Tensor  # (B,) in long sides
    zoom: Tensor  # (B,) probability; zoom and dolly can trade places almost freely


@dataclass(frozen=True)
class Solution:
    steps: Tensor  # (B, S, 7) along `AXES`, travel in scene depths
    doubts: Tensor  # (B, 7) the standard error of the steps' sum
    focals: Tensor  # (B,) in long sides
    inverse_depths: Tensor  # (B, N) in a scene whose depth is 1
    residuals: Tensor  # (B, S, 2, N)


def adjust(flow: Flow, guess: Guess) -> Solution:
    """Robust Gauss-Newton, with the nearnesses eliminated by the Schur complement."""
    batch, steps = flow.uv.shape[:2]
    pan, tilt, roll, zoom, pan_bend, tilt_bend = flat_basis(flow.xy).unbind(2)
    travel_basis = torch.stack([pan, tilt, zoom], dim=2)  # truck, crane and dolly at inverse depth 1
    trust = flow.seen * guess.trust[:, None, None]
    reach = flow.track_mean(squared(flow.xy))

    # Each step has its own copy of the bend (1 / focal^2) in the Jacobian; `tie` merges them into one.
    tie = trust.new_zeros(steps, 8, 7 * steps + 1)
    tie[:, :7, :-1], tie[:, 7, -1] = torch.eye(7 * steps).view(steps, 7, -1), 1
    tie = tie.flatten(0, 1)
    bend_guess = (2 * guess.focals[:, None]) ** -2
    pace = (squared(flow.uv) * trust).sum(3).div(trust.sum(3) + 1e-6).sqrt() + 0.02 * PIXEL  # (B, S, 1)
    spreads = pace * pace.new_tensor([3, 3, 3, 0.6, 0.6, 1.0, 1.0])
    spreads[..., 6] *= 0.002 + guess.zoom[:, None]
    stiffness = torch.cat([spreads.flatten(1), 0.6 * bend_guess], dim=1) ** -2
    expected = torch.cat([torch.zeros_like(spreads).flatten(1), bend_guess], dim=1)
    nearness_guess = guess.inverse_depths[:, None, None] / (1 + bend_guess[..., None, None] * reach).sqrt()
    nearness_stiffness = (0.3 + 0.5 * nearness_guess) ** -2

    state, nearness = expected, nearness_guess  # nearness is inverse distance, which turning keeps
    weights = trust / (0.03 * pace[..., None]) ** 2
    for index in range(_ROUNDS + 1):
        motion, bend = state[:, :-1].view(batch, steps, 7, 1, 1), state[:, -1:, None, None]
        to_inverse_depth = _inverse_depth_factors(flow, motion[..., 0], bend, nearness)
        columns = [
            pan + bend * pan_bend, tilt + bend * tilt_bend, roll,
            *(travel_basis * (nearness * to_inverse_depth)[:, :, None]).unbind(2), zoom,
            motion[:, :, PAN] * pan_bend + motion[:, :, TILT] * tilt_bend,
        ]  # fmt: skip
        jacobian = torch.stack(columns, dim=2)  # (B, S, 8, 2, N)
        predicted = (motion[..., 0].mT @ jacobian[:, :, :7].flatten(3)).view_as(flow.uv)
        residuals = (flow.uv - predicted) * flow.seen
        if index == _ROUNDS:
            break
        if index:
            weights = _weigh(flow, residuals, trust, pace, width=max(4.0 - 0.5 * index, 2.0))

        by_nearness = (motion[:, :, TRUCK : DOLLY + 1] * travel_basis).sum(2) * to_inverse_depth
        weighted = jacobian * weights[:, :, None]
        blocks = weighted.flatten(3) @ jacobian.flatten(3).mT  # (B, S, 8, 8)
        hessian = tie.T @ (blocks @ tie.view(steps, 8, -1)).flatten(1, 2) + stiffness.diag_embed()
        gradient = (weighted.flatten(3) @ residuals.flatten(2)[..., None]).flatten(1) @ tie
        gradient = gradient + stiffness * (expected - state)
        coupling = tie.T @ (weighted * by_nearness[:, :, None]).sum(3).flatten(1, 2)  # (B, 7 S + 1, N)
        curvature = (weights * squared(by_nearness)).sum(1) + nearness_stiffness[:, 0]  # (B, 1, N)
        pull = (weights * by_nearness * residuals).sum((1, 2))[:, None]
        pull = pull + (nearness_stiffness * (nearness_guess - nearness))[:, 0]

        reduced = (hessian - (coupling / curvature) @ coupling.mT).double()
        # Damping of a millionth outweighs float32's rounding, which could make this indefinite.
        reduced += 2e-6 * hessian.diagonal(dim1=1, dim2=2).diag_embed()
        reduced_gradient = gradient[..., None] - coupling @ (pull / curvature).mT
        change = torch.linalg.solve(reduced, reduced_gradient.double())
        state = state + change[..., 0].float()
        state[:, -1] = state[:, -1].clamp(bend_guess[:, 0] / 5, bend_guess[:, 0] * 3)
        nearness = (nearness + ((pull - change.mT.float() @ coupling) / curvature)[:, None]).clamp(0, 12)

    inverse_depths = (nearness * flow.track_mean(to_inverse_depth)).flatten(1)
    scale = scene_nearness(inverse_depths.where(flow.seen.amax(1)[:, 0] > 0, torch.nan))[:, None]
    focals = state[:, -1] ** -0.5 / 2
    units = torch.ones_like(motion[:, 0, :, 0, 0])
    units[:, SLIDING_AXES] /= 2 * focals[:, None]
    units[:, TRUCK : DOLLY + 1] *= scale
    totals = tie.view(steps, 8, -1)[:, :7].sum(0).double()  # (7, 7 S + 1)
    covariances = totals @ torch.linalg.solve(reduced, totals.T.expand(batch, -1, -1))
    doubts = covariances.diagonal(dim1=1, dim2=2).abs().sqrt().float() * units
    return Solution(motion[..., 0, 0] * units[:, None], doubts, focals, inverse_depths / scale, residuals)


def _inverse_depth_factors(flow: Flow, motion: Tensor, bend: Tensor, nearness: Tensor) -> Tensor:
    """Each track's inverse depth at each step over its `nearness` at the segment's middle: (B, S, 1, N)."""
    slant = (1 + bend * squared(flow.xy)).sqrt()
    travel = motion[:, :, TRUCK : DOLLY + 1]
    truck, crane, dolly = (travel.cumsum(1) - travel / 2 - travel.sum(1, keepdim=True) / 2).split(1, dim=2)
    x, y = flow.xy.split(1, dim=2)
    approach = (dolly + bend * (truck * x - crane * y)) / slant
    return slant / (1 - nearness * approach).clamp(0.3, 3)


def _weigh(flow: Flow, residuals: Tensor, trust: Tensor, pace: Tensor, width: float) -> Tensor:
    """Robust weights over the noise's variance. Fast steps are noisier; a bad track is bad throughout."""
    noisiness = (0.3 + pace / pace.mean(1, keepdim=True))[..., None] ** 2
    errors = squared(residuals) / noisiness
    variance = typical_length(errors, trust) ** 2 + (0.01 * PIXEL) ** 2
    cauchy = 1 / (1 + (errors + flow.track_mean(errors)) / (2 * width**2 * variance))
    # Each step has its own prior although the steps are alike, so the tracks count extra to make up for it.
    return 5 * trust * cauchy / (variance * noisiness)
