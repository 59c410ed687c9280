"""Random scenes as a tracker meets them: where the corners are, how far away, and on what."""

from dataclasses import dataclass

import torch
from torch import Tensor

from camcue.cues.tracks.flow import squared
from camcue.data.dice import Dice

_GROUPS = 5  # the first is the main subject
_ASPECTS = {16 / 9: 0.42, 4 / 3: 0.16, 2.39: 0.13, 1.0: 0.11, 9 / 16: 0.13, 3 / 4: 0.02, 3.3: 0.03}


@dataclass(frozen=True)
class Layout:
    """N points in each of B pictures, and G groups of them that may move by themselves."""

    half_size: Tensor  # (B, 1, 2, 1)
    xy: Tensor  # (B, 1, 2, N)
    tracked: Tensor  # (B, 1, 1, N) False for the slots that a plain picture leaves empty
    inverse_depths: Tensor  # (B, 1, 1, N) in no particular unit
    overlay: Tensor  # (B, 1, 1, N) True on subtitles, logos and whatever is bolted to the camera
    membership: Tensor  # (B, 1, G, N) 1 in at most one group
    centres: Tensor  # (B, 1, 2, G)
    fluid: Tensor  # (B, 1, 1, G) True for water, fire, clouds, foliage and crowds
    subject_inverse_depth: Tensor  # (B, 1, 1, 1)
    followable: Tensor  # (B, 1, 1, 1) True where the subject leaves some background in view


def draw_layout(dice: Dice, n: int) -> Layout:
    aspect = dice.pick(_ASPECTS)
    half_size = torch.cat([aspect.clamp(max=1), (1 / aspect).clamp(max=1)], dim=2)
    centres, radii, fluid = _draw_groups(dice)
    unit = _draw_corners(dice, n, centres[..., :1], radii[..., :1])  # -1..1 across the picture

    # Boxes with rounded corners. A crowd or a spray holds only some of the points inside its outline.
    reach = (((unit - centres.permute(0, 3, 2, 1)) / radii.permute(0, 3, 2, 1)).abs() ** 3).sum(2)[:, None]
    density = torch.where(fluid, dice.uniform(0.3, 1.3, tracks=_GROUPS), 0.97).mT
    inside = (reach < 1) & dice.chance(density, channels=_GROUPS, tracks=n)
    membership = (inside & (inside.cumsum(2) == 1)).float()

    # Darkness, blur or a studio wall can leave few corners, or hardly any off the subject.
    count = torch.where(dice.chance(0.78), n, dice.log_uniform(10, n))
    bare = dice.chance(0.12) & (inside[:, :, :1].sum(3, keepdim=True) > 30)
    shows = ~bare | inside[:, :, :1] | dice.chance(0.4 * dice.uniform() ** 2, tracks=n)
    tracked = shows & (shows.cumsum(3) <= count)

    surfaces = _draw_surfaces(dice, torch.cat([unit, centres], dim=3) * half_size, half_size)
    behind, behind_groups = surfaces.split([n, _GROUPS], dim=3)
    relief = torch.where(dice.chance(0.08), 0.1 * dice.uniform(), 1.0)  # some scenes are nearly flat
    level = behind.mean(3, keepdim=True)
    nearer = behind_groups + level * dice.log_uniform(0.1, 3.5, tracks=_GROUPS)
    slant = 1 + 0.15 * (dice.normal(channels=2, tracks=_GROUPS) @ membership * unit).sum(2, keepdim=True)
    solid = membership * ~fluid.mT
    inverse_depths = torch.maximum(behind, nearer @ solid * slant)
    clutter = dice.log_uniform(0.02, 0.6) * (1 - 0.8 * solid.sum(2, keepdim=True)) * dice.normal(tracks=n)
    inverse_depths = level.lerp(inverse_depths * clutter.exp(), relief)

    return Layout(
        half_size=half_size,
        xy=unit * half_size,
        tracked=tracked,
        inverse_depths=inverse_depths,
        overlay=_draw_overlay(dice, unit),
        membership=membership,
        centres=centres * half_size,
        fluid=fluid,
        subject_inverse_depth=level.lerp(nearer[..., :1], relief),
        followable=membership[:, :, :1].mean(3, keepdim=True) < 0.75 * ~bare,
    )


def _draw_groups(dice: Dice) -> tuple[Tensor, Tensor, Tensor]:
    """Centres and radii (B, 1, 2, G) across a picture of -1..1, and which groups are fluid."""
    centres = dice.uniform(-1, 1, channels=2, tracks=_GROUPS)
    sizes = dice.log_uniform(0.1, 0.55, tracks=_GROUPS)
    radii = sizes * dice.log_uniform(0.6, 1.7, channels=2, tracks=_GROUPS)
    fluid = dice.chance(0.15, tracks=_GROUPS)

    # The subject stands near the middle, and may be a face that fills the picture.
    centres[..., :1] = 0.22 * dice.normal(channels=2) + torch.tensor([[0.0], [0.25]])
    width = dice.log_uniform(0.12, 1.0)
    radii[..., :1] = torch.cat([width, width * dice.uniform(0.7, 1.3) + dice.uniform(0, 0.7)], dim=2)
    # The last group is a band of sea or sky, which may also fill it.
    band = dice.chance(0.25)
    side = torch.cat([torch.zeros_like(width), torch.where(dice.chance(0.65), 1.0, -1.0)], dim=2)
    centres[..., -1:] = side
    radii[..., -1:] = band * torch.cat([torch.full_like(width, 3), dice.log_uniform(0.5, 2.2)], dim=2)
    fluid[..., -1:] = True
    present = dice.chance(torch.tensor([0.8, 0.6, 0.5, 0.4, 1.0]), tracks=_GROUPS)
    return centres, radii * present + 1e-4, fluid


def _draw_corners(dice: Dice, n: int, subject_centre: Tensor, subject_radii: Tensor) -> Tensor:
    """Points (B, 1, 2, n) that shun plain regions, such as sky or the blur behind a subject."""
    candidates = dice.uniform(-0.96, 0.96, channels=2, tracks=3 * n)
    waves = (2 * dice.normal(channels=3, tracks=2) @ candidates + dice.uniform(0, 6.3, channels=3)).sin()
    on_subject = squared((candidates - subject_centre) / subject_radii) < 1
    texture = 0.8 * dice.uniform() ** 2 * waves.sum(2, keepdim=True) + dice.uniform(tracks=3 * n)
    texture += dice.uniform() ** 3 * on_subject + 0.6 * dice.uniform() ** 3 * candidates[:, :, 1:]
    return candidates.gather(3, texture.topk(n).indices.expand(-1, -1, 2, -1))


def _draw_surfaces(dice: Dice, xy: Tensor, half_size: Tensor) -> Tensor:
    """Inverse depths of the nearest of a backdrop, the ground, two walls and a ceiling."""
    x, y = xy.split(1, dim=2)
    width, height = half_size.split(1, dim=2)
    backdrop = torch.where(dice.chance(0.3), dice.log_uniform(0.01, 0.2), dice.log_uniform(0.2, 1.5))
    surfaces = [backdrop * (1 + 0.25 * (dice.normal() * x + dice.normal() * y)).clamp(min=0.1)]
    x = x - 0.45 * width * dice.normal()
    horizon = height * (0.2 + 0.5 * dice.normal() + dice.chance(0.2) * dice.uniform(0, 3))
    y = y + horizon + 0.1 * dice.normal() * x
    for distance, odds in ((y / height, 0.8), (x, 0.35), (-x, 0.35), (-y / height, 0.15)):
        surfaces.append(distance * dice.log_uniform(0.5, 2.5) * dice.chance(odds))
    return torch.stack(surfaces).amax(0)


def _draw_overlay(dice: Dice, unit: Tensor) -> Tensor:
    x, y = unit.split(1, dim=2)
    subtitle = x.abs() < dice.uniform(0.3, 1.1)
    subtitle &= (y - dice.uniform(0.6, 0.95)).abs() < dice.uniform(0.06, 0.25)
    corner = dice.normal(channels=2).sign() * dice.uniform(0.6, 0.95, channels=2)
    logo = squared(unit - corner) < dice.uniform(0.15, 0.45) ** 2
    title = (x.abs() < dice.uniform(0.3, 0.8)) & (y.abs() < dice.uniform(0.08, 0.3))
    border = (unit.abs() > dice.uniform(0.7, 1.1, channels=2)).any(2, keepdim=True)
    kinds = ((subtitle, 0.1), (logo, 0.1), (title, 0.025), (border, 0.025))
    return torch.stack([where & dice.chance(odds) for where, odds in kinds]).any(0)
