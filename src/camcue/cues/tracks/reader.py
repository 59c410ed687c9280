"""A set network that reads the tracks: which are background, how far away, and what the camera did."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from camcue.cues.steps import RATE_UNIT, squash
from camcue.cues.tracks.flow import PIXEL, Flow, fit_flat, squared, typical_length
from camcue.cues.tracks.tracker import FRAMES
from camcue.motion.vocabulary import AXES, PRIMITIVES

_STEPS = FRAMES - 1
_TRACK_FEATURES = 5 * _STEPS + 24
_SCENE_FEATURES = 4 * _STEPS + 24
_SUMMARY = 48


class Reading(NamedTuple):
    rigid_logits: Tensor  # (B, N) that the track belongs to the still scene
    squashed_inverse_depths: Tensor  # (B, N) log(1 + inverse depth)
    label_logits: Tensor  # (B, 17)
    squashed_rates: Tensor  # (B, 7)
    log_focals: Tensor  # (B,)
    summary: Tensor  # (B, 48) what the last three are read from


def describe_tracks(flow: Flow) -> tuple[Tensor, Tensor, Tensor]:
    """The reader's input: features of each track (B, N, C) and scene (B, C'), and which tracks exist (B, N).

    What a fit without parallax leaves over is the evidence of travel and of moving things, and it can
    be a hundredth of the flow, so it is given separately: in pixels, and against its typical size.
    """
    coefficients, residuals = fit_flat(flow, flow.seen, rounds=4)
    per_second = _STEPS / flow.span_s.view(-1, 1, 1, 1)
    share = flow.seen.mean(1, keepdim=True)
    xy, uv, left = (flow.track_mean(values) for values in (flow.xy, flow.uv, residuals))
    speed, parallax = (typical_length(squared(values), share) for values in (uv, left))
    noise = typical_length(squared(residuals - left), flow.seen)
    outwards = xy / (squared(xy) + 0.02)

    def polar(values: Tensor) -> Tensor:  # growth and spin about the picture's centre
        x, y = outwards.split(1, dim=2)
        return torch.cat(
            [(values * outwards).sum(2, keepdim=True), x * values[:, :, 1:] - y * values[:, :, :1]], 2
        )

    def size(values: Tensor) -> Tensor:
        return squash(flow.track_mean(squared(values)).sqrt(), 0.01 * PIXEL) - 1.5

    tracks = [
        squash(flow.uv, speed + 0.05 * PIXEL), squash(residuals, parallax + noise), flow.seen - 0.8,
        2 * xy, 2 * xy / flow.half_size[:, None, :, None], share,
        squash(uv * per_second, 0.3 * PIXEL), 2 * squash(uv, speed), 2 * squash(polar(uv), speed),
        squash(left * per_second, 0.3 * PIXEL), 2 * squash(left, parallax), 2 * squash(polar(left), parallax),
        2 * squash(left, 0.2 * speed),
        size(flow.uv), size(flow.uv - uv), size(residuals), size(residuals - left),
        squash(flow.track_mean(squared(residuals - left)).sqrt(), squared(left).sqrt() + 0.002 * PIXEL),
    ]  # fmt: skip
    rates = coefficients.sum(1) / flow.span_s[:, None]
    fastest = rates[:, :4].abs().amax(1, keepdim=True) + 0.002
    scene = [
        squash(coefficients[..., :4] * per_second[..., 0], fastest[..., None]),
        squash(rates, RATE_UNIT / 2), 2 * squash(rates, fastest / 3), flow.half_size, flow.span_s.log(),
        share.mean(3), flow.seen.mean(3).amin(1), (share > 0).float().mean(3),
        *(squash(length, 0.01 * PIXEL) - 1 for length in (speed, parallax, noise)),
        (parallax / speed).log() / 2, (parallax / noise).log(), (speed / noise).log() / 2,
    ]  # fmt: skip
    return (
        torch.cat([feature.flatten(1, 2) for feature in tracks], dim=1).mT,
        torch.cat([feature.reshape(len(rates), -1) for feature in scene], dim=1),
        share.flatten(1) > 0,
    )


class TrackReader(nn.Module):
    """Tracks meet only through a few slots, so the cost is linear in their number."""

    def __init__(self, width: int = 64, slot_width: int = 128, slots: int = 8, blocks: int = 4) -> None:
        super().__init__()
        self.embed_track = nn.Linear(_TRACK_FEATURES, width)
        self.embed_scene = nn.Linear(_SCENE_FEATURES, slot_width)
        self.scene_to_track = nn.Linear(_SCENE_FEATURES, width)
        self.slots = nn.Parameter(0.5 * torch.randn(slots, slot_width))
        self.blocks = nn.ModuleList(_Block(width, slot_width, slots) for _ in range(blocks))
        self.track_head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2))
        self.summarise = nn.Sequential(
            nn.LayerNorm(slots * slot_width),
            nn.Linear(slots * slot_width, 256),
            nn.SiLU(),
            nn.Linear(256, _SUMMARY),
        )
        self.scene_head = nn.Linear(_SUMMARY, len(PRIMITIVES) + len(AXES) + 1)

    def forward(self, tracks: Tensor, scene: Tensor, exists: Tensor) -> Reading:
        """Takes what `describe_tracks` gives."""
        tracks = self.embed_track(tracks) + self.scene_to_track(scene)[:, None]
        slots = self.slots + self.embed_scene(scene)[:, None]
        for block in self.blocks:
            tracks, slots = block(tracks, slots, exists)
        rigid, inverse_depths = self.track_head(tracks).float().unbind(2)
        summary = self.summarise(slots.flatten(1))
        labels, rates, focals = self.scene_head(summary).float().split([len(PRIMITIVES), len(AXES), 1], dim=1)
        return Reading(rigid, inverse_depths, labels, rates, focals[:, 0], summary.float())


class _Block(nn.Module):
    """Each slot gathers the tracks that it picks, the slots confer, and the tracks hear back."""

    def __init__(self, width: int, slot_width: int, slots: int) -> None:
        super().__init__()
        self.track_norm, self.slot_norm = nn.RMSNorm(width), nn.RMSNorm(slot_width)
        self.expand, self.contract = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)
        self.pick = nn.Linear(slot_width, 2 * width)
        self.gather = nn.Linear(2 * width + 1, slot_width)
        self.confer = nn.Sequential(nn.Linear(slots * slot_width, slot_width), nn.SiLU())
        self.think = nn.Sequential(
            nn.Linear(2 * slot_width, 2 * slot_width), nn.SiLU(), nn.Linear(2 * slot_width, slot_width)
        )
        self.tell = nn.Linear(slot_width, width)

    def forward(self, tracks: Tensor, slots: Tensor, exists: Tensor) -> tuple[Tensor, Tensor]:
        hidden = nn.functional.silu(self.expand(self.track_norm(tracks)))  # (B, N, 2 * width)
        affinity = self.pick(self.slot_norm(slots)) @ hidden.mT / hidden.shape[2] ** 0.5  # (B, slots, N)
        picked = affinity.sigmoid() * exists[:, None]
        mass = picked.sum(2, keepdim=True) + 0.1
        slots = slots + self.gather(torch.cat([picked @ hidden / mass, mass.log() / 2 - 1.5], dim=2))
        normed = self.slot_norm(slots)
        common = self.confer(normed.flatten(1))[:, None].expand_as(normed)
        slots = slots + self.think(torch.cat([normed, common], dim=2))
        return tracks + self.contract(hidden) + picked.mT @ self.tell(self.slot_norm(slots)) / 2, slots
