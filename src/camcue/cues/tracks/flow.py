"""Tracks as steps of optical flow, and the flow that a camera's motion makes.

Shapes: B segments, S steps between frames, N tracks. Lengths in the picture are in half long sides
from its centre, x right and y down.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from camcue.classifier.views import View
from camcue.cues.tracks.tracker import LONG_SIDE_PX

PIXEL = 2 / LONG_SIDE_PX


@dataclass(frozen=True)
class Flow:
    """Each track's motion over each step. All of it is zero where the track was not seen."""

    xy: Tensor  # (B, S, 2, N) halfway through the step, where the flow equations hold to second order
    uv: Tensor  # (B, S, 2, N)
    seen: Tensor  # (B, S, 1, N), 0 or 1
    half_size: Tensor  # (B, 2) the picture's width and height
    span_s: Tensor  # (B,) from the first frame to the last

    @classmethod
    def from_tracks(cls, tracks: Tensor, half_size: Tensor, span_s: Tensor) -> Self:
        """From positions (B, S + 1, 2, N) that are NaN where unseen."""
        uv = tracks.diff(dim=1)
        xy = tracks[:, :-1] + uv / 2
        return cls(xy.nan_to_num(), uv.nan_to_num(), uv[:, :, :1].isfinite().float(), half_size, span_s)

    def in_views(self, views: Sequence[View]) -> Self:
        """All segments in the first view, then all in the second, and so on."""
        parts = []
        for view in views:
            signs = self.xy.new_tensor([[-1 if view.mirrored else 1], [1]])
            xy, uv, seen = (view.in_time(values) for values in (self.xy, self.uv, self.seen))
            parts.append(
                (xy * signs, uv * (-signs if view.backwards else signs), seen, self.half_size, self.span_s)
            )
        return type(self)(*map(torch.cat, zip(*parts, strict=True)))

    def track_mean(self, values: Tensor) -> Tensor:
        """The mean of (B, S, C, N) over the steps in which each track was seen: (B, 1, C, N)."""
        return (values * self.seen).sum(1, keepdim=True) / self.seen.sum(1, keepdim=True).clamp(min=1)


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    """Over all but the batch dimension of (B, S, 1, N): (B, 1, 1, 1)."""
    dims = (1, 2, 3)
    return (values * weights).sum(dims, keepdim=True) / (weights.sum(dims, keepdim=True) + 1e-9)


def typical_length(squares: Tensor, weights: Tensor) -> Tensor:
    """The weighted geometric mean of lengths, from their squares: a median that needs no sorting."""
    return (0.5 * weighted_mean((squares + (0.005 * PIXEL) ** 2).log(), weights)).exp()


def squared(uv: Tensor) -> Tensor:
    """Squared lengths of (B, S, 2, N): (B, S, 1, N)."""
    return uv[:, :, :1].square() + uv[:, :, 1:].square()


def flat_basis(xy: Tensor) -> Tensor:
    """The six flows (B, S, 6, 2, N) that turning and zooming can make, whatever the depths.

    They are pan and tilt at the picture's centre, roll, zoom, and the bends that perspective adds to
    pan and tilt, which are those two times 1 / focal^2.
    """
    x, y = xy.unbind(2)
    one, zero, x_y = torch.ones_like(x), torch.zeros_like(x), x * y
    fields = [-one, zero, zero, one, y, -x, x, y, -x * x, -x_y, x_y, y * y]
    return torch.stack(fields, dim=2).unflatten(2, (6, 2))


def fit_flat(flow: Flow, trust: Tensor, rounds: int) -> tuple[Tensor, Tensor]:
    """Explain each step without parallax, robustly, from prior weights `trust` (B, S, 1, N).

    Returns the coefficients of `flat_basis`, (B, S, 6), and the flow left over, (B, S, 2, N).
    """
    basis = flat_basis(flow.xy)
    rows, target = basis.flatten(3), flow.uv.flatten(2)[..., None]
    ridge = torch.diag(trust.new_tensor([1e-4, 1e-4, 1e-3, 1e-3, 0.02, 0.02]))
    weights = trust
    for _ in range(rounds):
        weighted = (basis * weights[:, :, None]).flatten(3)
        coefficients = torch.linalg.solve(weighted @ rows.mT + ridge, weighted @ target)
        residuals = (flow.uv - (coefficients.mT @ rows).view_as(flow.uv)) * flow.seen
        errors = squared(residuals)
        weights = trust / (1 + (errors + flow.track_mean(errors)) / typical_length(errors, weights) ** 2 / 2)
    return coefficients[..., 0], residuals


def scene_nearness(inverse_depths: Tensor) -> Tensor:
    """One over the scene's depth, from its points' inverse depths (B, N), NaN for no point.

    That is their median, unless most of the picture is sky or distance: then the foreground counts.
    """
    median, near = inverse_depths.nanquantile(inverse_depths.new_tensor([0.5, 0.8]), dim=1)
    return torch.maximum(median, near / 3).nan_to_num(1.0).clamp(min=1e-3)
