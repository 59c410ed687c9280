"""Point tracks of random scenes and moves, with the faults of a real tracker, and no rendering.

Tracks hide appearance, so a network trained on these carries over to real film. Shapes and units are
those of `camcue.cues.tracks.flow`; T is the number of frames.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from camcue.cues.tracks.flow import PIXEL, Flow, scene_nearness, squared
from camcue.cues.tracks.tracker import FRAMES, MAX_TRACKS
from camcue.data.dice import Dice
from camcue.data.layout import Layout, draw_layout
from camcue.data.moves import draw_moves, last_of
from camcue.motion.rules import ROLL, ZOOM
from camcue.motion.trajectory import CameraPath

_MIDDLE = FRAMES // 2


@dataclass(frozen=True)
class Simulation:
    """B segments' tracks, and the truth about them."""

    flow: Flow
    labels: Tensor  # (B, 17) 0 or 1
    rates: Tensor  # (B, 7)
    focals: Tensor  # (B,) in long sides
    rigid: Tensor  # (B, N) 1 where the track moves as the still scene does
    inverse_depths: Tensor  # (B, N) in a scene whose depth is 1
    starts: Tensor  # (B,) True where a segment is the first of its shot


def simulate(seed: int | tuple[int, ...], n: int, shots: bool = False) -> Simulation:
    """`n` segments, each alone or else in `shots` of several; the same seed gives the same ones."""
    rng = np.random.default_rng(seed)
    starts, churn = _draw_shots(rng, n) if shots else (np.ones(n, bool), None)
    dice = Dice(int(rng.integers(2**63)), n, churn)
    layout = draw_layout(dice, MAX_TRACKS)
    nearness = scene_nearness(layout.inverse_depths.where(layout.tracked, torch.nan).flatten(1))
    inverse_depths = (layout.inverse_depths / nearness.view(-1, 1, 1, 1)).clamp(max=8)
    subject_depths = (nearness / layout.subject_inverse_depth.flatten()).clamp(0.2, 2)
    moves = draw_moves(rng, FRAMES, subject_depths.numpy(), starts if shots else None)
    times_s = torch.from_numpy(moves.path.times_s).float().view(n, FRAMES, 1, 1)
    span_s = times_s[:, -1:]

    # Where tracks die quickly the tracker starts new ones, away from the middle frame.
    drift = torch.from_numpy(np.abs(moves.rates[:, :5]).max(axis=1) * moves.path.focals[:, 0]).float()
    drift = drift.view(-1, 1, 1, 1) / layout.half_size.amin(2, keepdim=True)
    flickers = dice.chance(0.06)
    hazard = dice.log_uniform(0.002, 0.08) + 0.2 * drift * dice.uniform() + dice.uniform(0, 0.5) * flickers
    restarted = dice.chance((4 * hazard + 0.5 * drift - 0.6).clamp(0, 0.7), tracks=MAX_TRACKS)
    births = torch.where(restarted, dice.uniform(1, FRAMES - 1, tracks=MAX_TRACKS).long(), _MIDDLE)

    still = _project(dice, layout.xy, inverse_depths, births, moves.path)
    camera_flow = still.diff(dim=1)
    # No subject can keep up with a roll or a zoom.
    leads = np.isin(np.abs(moves.rates).argmax(axis=1), [ROLL, ZOOM])
    can_follow = layout.followable & ~torch.from_numpy(leads).view(-1, 1, 1, 1)
    in_shot_s = times_s + torch.from_numpy(np.arange(n) - last_of(starts)).view(-1, 1, 1, 1)
    own_flow, unrest = _move_things(dice, layout, inverse_depths, camera_flow, in_shot_s, can_follow)
    flow = _mistrack(dice, camera_flow + own_flow, layout.xy) + _flicker(dice) * flickers
    flow = flow * (times_s.diff(dim=1) > 0)  # a repeated frame is exactly still
    flow = torch.where(layout.overlay, 0.02 * PIXEL * dice.noise(flow) * dice.uniform(), flow)
    tracks = torch.cat([torch.zeros_like(flow[:, :1]), flow.cumsum(1)], dim=1)
    tracks += layout.xy - tracks.gather(1, births.expand(-1, -1, 2, -1))

    hazards = (hazard + unrest + 0.02 * squared(flow).mean(1, keepdim=True).sqrt() / 0.1) * ~layout.overlay
    seen = _survive(dice, tracks, births, hazards, layout.half_size) & layout.tracked
    observed = Flow.from_tracks(tracks.where(seen, torch.nan), layout.half_size.flatten(1), span_s.flatten())

    astray = observed.track_mean(squared(flow - camera_flow)).sqrt()
    allowed = 0.12 * PIXEL + 0.12 * observed.track_mean(squared(camera_flow)).sqrt().mean(3, keepdim=True)
    return Simulation(
        flow=observed,
        labels=torch.from_numpy(moves.labels).float(),
        rates=torch.from_numpy(moves.rates).float(),
        focals=torch.from_numpy(moves.path.focals[:, _MIDDLE]).float(),
        rigid=(1 / (1 + (astray / allowed) ** 4)).flatten(1),
        inverse_depths=inverse_depths.flatten(1),
        starts=torch.from_numpy(starts),
    )


def _draw_shots(rng: np.random.Generator, n: int) -> tuple[np.ndarray, Tensor]:
    """Which segments (B,) start a shot, and how much each differs from the one before, as `Dice` takes it."""
    starts = (rng.random(n) < 1 / 5) | (np.arange(n) == 0)
    churn = np.exp(rng.uniform(np.log([0.01, 0.1]), np.log([0.25, 1.0]), (n, 2)))[last_of(starts)]
    return starts, torch.from_numpy(np.where(starts[:, None], 1.0, churn))


def _project(dice: Dice, xy: Tensor, inverse_depths: Tensor, births: Tensor, path: CameraPath) -> Tensor:
    """Where still points, at `xy` in the frames `births`, fall in every frame: (B, T, 2, N)."""
    rotations = torch.from_numpy(path.rotations_c2w).float()
    positions = torch.from_numpy(path.positions_xyz).float()[..., None]
    focals = 2 * torch.from_numpy(path.focals).float()[..., None, None]

    def at_birth(values: Tensor) -> Tensor:  # (B, T, C, 1) to (B, 1, C, N)
        index = births.expand(-1, -1, values.shape[2], -1)
        return values.expand(-1, -1, -1, xy.shape[3]).gather(1, index)

    rays = torch.cat([xy / at_birth(focals), torch.ones_like(inverse_depths)], dim=2)
    to_world = at_birth(rotations.flatten(2)[..., None]).unflatten(2, (3, 3))
    # Homogeneous, so that a point may lie at infinity.
    points = (to_world * rays[:, :, None]).sum(3) + inverse_depths * at_birth(positions)
    seen = rotations.mT @ (points - inverse_depths * positions)
    picture = (focals * seen[:, :, :2] / seen[:, :, 2:].clamp(min=0.02)).clamp(-3, 3)

    barrel = dice.uniform(-0.1, 0.35) * dice.chance(0.45) / focals[:, :1].clamp(min=1.1) ** 2
    picture = picture / (1 + barrel.abs() * squared(picture)) ** (0.5 * barrel.sign())
    # A rolling shutter reads the lower rows later, by a fraction of a step.
    lag = dice.uniform(0, 0.12) * dice.chance(0.4) * picture[:, :, 1:]
    return picture + lag * torch.gradient(picture, dim=1)[0]


def _move_things(
    dice: Dice,
    layout: Layout,
    inverse_depths: Tensor,
    camera_flow: Tensor,
    times_s: Tensor,
    can_follow: Tensor,
) -> tuple[Tensor, Tensor]:
    """The flow that subjects, crowds, water and clouds add, and the extra chance a step of losing each."""
    groups = layout.centres.shape[3]

    def spread(values: Tensor) -> Tensor:  # (B, S, C, groups) to (B, S, C, N); 0 off every group
        return values @ layout.membership

    step_s = times_s.diff(dim=1)
    pace = camera_flow.abs().mean((1, 2, 3), keepdim=True) * (FRAMES - 1)
    # A fixed camera is nearly always pointed at something that moves.
    active = dice.chance(0.7, tracks=groups) & dice.chance(torch.where(pace > 0.02, 0.55, 0.92))
    speed = dice.log_uniform(0.006, 0.7, tracks=groups)
    speed = torch.where(dice.chance(0.25, tracks=groups), speed / 3 + pace, speed) * active

    # Each group slides, grows, turns, shears and bulges, at a steady rate or to and fro.
    sizes = torch.tensor([1.0, 0.55, 0.45, 0.5, 0.3, 0.3, 0.5, 0.35]).view(1, 1, 8, 1)
    hertz = dice.log_uniform(0.15, 2.0, channels=8, tracks=groups)
    swing = torch.sin(6.283 * (hertz * times_s[:, 1:] + dice.uniform(channels=8, tracks=groups)))
    steady = dice.chance(0.5 + 0.3 * layout.fluid, tracks=groups)
    damped = layout.fluid & (sizes < 1)  # fluids move mostly sideways
    sizes = torch.where(damped, sizes * dice.uniform(tracks=groups), sizes)
    rhythm = torch.where(steady, 1 + 0.25 * swing, 1.5 * swing)
    rates = dice.normal(channels=8, tracks=groups) * sizes * rhythm
    u, v, grow, turn, shear, skew, bulge_u, bulge_v = spread(rates * speed * step_s).split(1, dim=2)
    offset = layout.xy - spread(layout.centres)
    (x, y), bulge = offset.split(1, dim=2), 1 / (1 + 8 * squared(offset))
    own_u = u + (grow + shear) * x + (skew - turn) * y + bulge_u * bulge
    own = torch.cat([own_u, v + (skew + turn) * x + (grow - shear) * y + bulge_v * bulge], dim=2)

    # Limbs, walkers and ripples also go their own ways.
    loose = torch.where(
        layout.fluid, dice.log_uniform(0.1, 1.5, tracks=groups), 0.4 * dice.uniform(tracks=groups) ** 3
    )
    heading = dice.normal(channels=2, tracks=MAX_TRACKS)
    each = heading + dice.noise(own) * spread(dice.uniform(0, 1.5, tracks=groups))
    heavy = (0.6 * dice.normal(tracks=MAX_TRACKS)).exp()
    own += each * heavy * spread(loose * speed) * step_s
    # A river or a road flows faster where it is nearer, which looks much like parallax.
    receding = spread((layout.fluid & dice.chance(0.7, tracks=groups)).float())
    own *= 1 + receding * (inverse_depths.clamp(max=3) - 1)

    # A followed subject stays where it is in the picture, but for its own fidgeting.
    followed = torch.zeros_like(speed)
    followed[..., :1] = dice.chance(0.3) * active[..., :1] * (pace > 0.01) * can_follow
    own = own * (1 - spread(followed * (1 - (0.3 * pace + 0.02) / (speed + 1e-6)).clamp(min=0)))
    own -= spread(followed * dice.uniform(0.8, 1.1).clamp(max=1)) * camera_flow
    return own, spread(active * (loose * dice.uniform(0, 0.3, tracks=groups) + 0.15 * speed))


def _mistrack(dice: Dice, flow: Tensor, xy: Tensor) -> Tensor:
    """`flow` as Lucas-Kanade measures it."""
    n = MAX_TRACKS
    # Stabilisers, lenses and generated video bend the picture a little.
    x, y = xy.split(1, dim=2)
    fields = torch.cat([x, y, x * y, x * x - 0.3, y * y - 0.1, (4 * x + dice.normal()).sin() / 2], dim=2)
    mix = dice.normal(channels=2, tracks=6) * dice.log_uniform(0.002, 0.07) * dice.chance(0.35)
    flow = flow + (mix @ fields) * squared(flow).mean(3, keepdim=True).sqrt()

    # A point on an edge slides along it; one on a compressed plain area lags behind.
    angle = dice.uniform(0, 3.1416, tracks=n)
    edge = torch.cat([angle.cos(), angle.sin()], dim=2)
    slides = dice.chance(0.35 * dice.uniform() ** 2, tracks=n) * dice.uniform(tracks=n) ** 2
    flow = flow - slides * edge * (flow * edge).sum(2, keepdim=True)
    lags = dice.chance(0.25 * dice.uniform() ** 4, tracks=n) * dice.uniform(0, 1.5, tracks=n).clamp(max=1)
    flow = flow * (1 - lags)

    length = squared(flow).sqrt().clamp(max=15 * PIXEL)
    size = PIXEL * dice.log_uniform(0.002, 0.12) + dice.log_uniform(0.003, 0.04) * length
    size = size * (dice.uniform(0.4, 1.2) * dice.normal(tracks=n)).exp()
    white = dice.noise(flow)
    # Part of each error is undone by the next frame's, and part of it persists as drift.
    errors = white - dice.uniform(0, 0.8) * white.roll(1, dims=1)
    errors += dice.uniform(0, 0.6) * dice.normal(channels=2, tracks=n)
    errors += edge * errors[:, :, :1] * dice.uniform(0, 2, tracks=n)
    odds = dice.log_uniform(0.001, 0.06) * (1 + 10 * dice.chance(0.06, tracks=n))
    slips = dice.chance(odds, steps=FRAMES - 1, tracks=n) * PIXEL * dice.log_uniform(0.3, 12, tracks=n)
    return flow + errors * size + slips * white.flip(1)


def _flicker(dice: Dice) -> Tensor:
    """False flow (B, S, 2, N) in the steps where the light changes: scattered, or a jump that many share."""
    steps, n = FRAMES - 1, MAX_TRACKS
    scatter = dice.normal(steps=steps, channels=2, tracks=n) * dice.log_uniform(0.1, 4)
    jump = dice.normal(steps=steps, channels=2) * dice.log_uniform(0.5, 40, steps=steps)
    jumps = dice.chance(dice.uniform(-1, 0.8, steps=steps), steps=steps, tracks=n)
    return PIXEL * (scatter + jump * jumps) * dice.chance(dice.uniform(0.1, 0.7), steps=steps)


def _survive(dice: Dice, tracks: Tensor, births: Tensor, hazards: Tensor, half_size: Tensor) -> Tensor:
    """Which frames (B, T, 1, N) see each track: outwards from its birth until it is lost or leaves."""
    frame = torch.arange(FRAMES).view(1, -1, 1, 1)
    outside = (tracks.abs() > half_size - 2 * PIXEL).any(2, keepdim=True)
    flash = dice.chance(0.006, steps=FRAMES) * 0.9
    lost = outside | dice.chance(hazards + flash, steps=FRAMES, tracks=MAX_TRACKS)
    after = (lost & (frame > births)).cumsum(1) == 0
    before = (lost & (frame < births)).flip(1).cumsum(1).flip(1) == 0
    outwards = (frame - births) * (births - _MIDDLE) >= 0
    return after & before & outwards
