"""The paper's probe: how much of the camera's motion one block of a frozen vision tower still holds."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from camcue.cues.student.network import Projection, Sizes
from camcue.errors import ModelError

PROBE_CONFIG, _WEIGHTS = "probe.json", "probe.safetensors"
_QUERIES, _LAYERS = 4, 2


class Probe(nn.Module):
    """Visual tokens (B, steps, cells, channels) to logits (B, K). Queries read each step on its own."""

    def __init__(self, sizes: Sizes, settings: Mapping[str, Any]) -> None:
        """`settings` (JSON) holds the `primitives`, and the `tower` and `view` that give the tokens."""
        super().__init__()
        self.sizes, self.settings = sizes, settings
        self.project = Projection(sizes)
        self.queries = nn.Parameter(torch.randn(_QUERIES, sizes.width))
        self.layers = nn.ModuleList(
            nn.TransformerDecoderLayer(
                sizes.width, sizes.heads, sizes.feedforward_width, sizes.dropout,
                activation="gelu", batch_first=True, norm_first=True,
            )
            for _ in range(_LAYERS)
        )  # fmt: skip
        self.over_time = nn.Conv1d(_QUERIES * sizes.width, sizes.width, kernel_size=3, padding=1)
        self.head = nn.Linear(sizes.width, len(settings["primitives"]))

    def forward(self, visual: Tensor) -> Tensor:
        memory = self.project(visual).flatten(0, 1)
        queries = self.queries.expand(len(memory), -1, -1)
        for layer in self.layers:
            queries = layer(queries, memory)
        gathered = queries.reshape(*visual.shape[:2], -1)  # (B, steps, queries x width)
        return self.head(nn.functional.gelu(self.over_time(gathered.mT)).mean(2))

    def save_pretrained(self, folder: Path) -> None:
        config = {"sizes": asdict(self.sizes), **self.settings}
        (folder / PROBE_CONFIG).write_text(json.dumps(config, indent=2) + "\n")
        save_file(self.state_dict(), folder / _WEIGHTS)

    @classmethod
    def from_pretrained(cls, folder: Path) -> Self:
        try:
            settings = json.loads((folder / PROBE_CONFIG).read_bytes())
            probe = cls(Sizes(**settings.pop("sizes")), settings)
            probe.load_state_dict(load_file(folder / _WEIGHTS), strict=True)
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            raise ModelError(f"{folder} does not hold a whole probe.") from error
        return probe.eval()
