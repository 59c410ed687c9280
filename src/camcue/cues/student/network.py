"""The paper's student, and the visual tokens that it and the probe read."""

from dataclasses import dataclass
from itertools import product

import torch
from torch import Tensor, nn
from torch.nn import functional

_REACH = 1  # patches, each way, within which a patch is compared
_MATCH_UNIT = 0.1  # a typical change of a cosine between steps


@dataclass(frozen=True)
class View:
    """How a tower's features become visual tokens. The defaults, as in the paper, leave them as they are."""

    grid: int | None = None  # patches are averaged down to this many a side
    matches: bool = False  # tokens say how patches match between steps, not what they show

    def __call__(self, features: Tensor) -> Tensor:
        """(B, S, rows, columns, C) to (B, steps, cells, channels), float16."""
        if self.matches:
            features = _matches(features.float())
        if self.grid and self.grid < features.shape[2]:
            pictures = features.flatten(0, 1).permute(0, 3, 1, 2).float()
            pooled = functional.adaptive_avg_pool2d(pictures, self.grid)
            features = pooled.permute(0, 2, 3, 1).unflatten(0, features.shape[:2])
        return features.flatten(2, 3).half()


def _matches(features: Tensor) -> Tensor:
    """How much more like each neighbour's past a patch has become: (B, S - 1, rows, columns, neighbours).

    A network can learn such products of features, but only from far more scenes than a small dataset has.
    """
    units = functional.normalize(features - features.mean((1, 2, 3), keepdim=True), dim=-1)
    change, middle = units.diff(dim=1), (units[:, 1:] + units[:, :-1]) / 2
    side = features.shape[2]
    padded = functional.pad(middle, (0, 0, *[_REACH] * 4))
    likeness = [
        torch.linalg.vecdot(change, padded[:, :, top : top + side, left : left + side])
        for top, left in product(range(2 * _REACH + 1), repeat=2)
        if (top, left) != (_REACH, _REACH)
    ]
    return torch.stack([*likeness, change.square().sum(-1) / 4], dim=-1) / _MATCH_UNIT


@dataclass(frozen=True)
class Sizes:
    """Of a network over visual tokens (B, steps, cells, channels)."""

    steps: int
    cells: int
    channels: int
    width: int
    heads: int
    feedforward_width: int
    dropout: float


class Projection(nn.Module):
    """The bottleneck of the visual tokens, which also tells each its place in the picture."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.linear = nn.Linear(sizes.channels, sizes.width)
        self.places = nn.Parameter(0.5 * torch.randn(sizes.cells, sizes.width))

    def forward(self, visual: Tensor) -> Tensor:
        return self.linear(visual) + self.places


class Student(nn.Module):
    """Visual tokens (B, steps, cells, channels) to camera tokens (B, steps, width)."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.project = Projection(sizes)
        self.queries = nn.Parameter(0.02 * torch.randn(sizes.steps, 1, sizes.width))
        self.times = nn.Parameter(0.2 * torch.randn(sizes.steps, 1, sizes.width))
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(
                sizes.width, sizes.heads, sizes.feedforward_width, sizes.dropout,
                activation="gelu", batch_first=True, norm_first=True,
            )
            for _ in range(4)
        )  # fmt: skip

    def forward(self, visual: Tensor) -> Tensor:
        queries = self.queries.expand(len(visual), -1, -1, -1)
        tokens = torch.cat([queries, self.project(visual)], dim=2) + self.times
        for index, block in enumerate(self.blocks):
            # Attention within each step alternates with attention across all of them, as in VGGT.
            sequences = tokens.flatten(1, 2) if index % 2 else tokens.flatten(0, 1)
            tokens = block(sequences).view_as(tokens)
        return tokens[:, :, 0]
