"""The paper's temporal Transformer over camera tokens, and its checkpoints."""

import json
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save, save_file
from torch import Tensor, nn

from camcue.errors import ModelError
from camcue.motion.vocabulary import PAPER_PRIMITIVES, PRIMITIVES
from camcue.storage import local_folder

CHECKPOINT_FORMAT = 2
SHIPPED = Path(__file__).with_name("checkpoints")

CHECKPOINT_FILES = _CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_BACKBONE_PREFIX = "backbone."


@dataclass(frozen=True)
class ClassifierConfig:
    """The defaults are the paper's."""

    backbone: str = "vggt"  # whose tokens it reads: "tracks", "student", "vggt" or "vggt-poses"
    token_width: int = 2048
    width: int = 512
    layers: int = 4
    heads: int = 8
    feedforward_width: int = 1024
    dropout: float = 0.1
    primitives: tuple[str, ...] = PAPER_PRIMITIVES
    backbone_settings: dict[str, Any] = field(default_factory=dict)  # what else makes those very tokens
    context: int = 0  # how many segments on either side it also reads
    views: int = 1  # how many of `VIEWS` it has learned, and answers over

    @property
    def backbone_name(self) -> str:
        """What users choose with `--backbone`: both kinds of VGGT's tokens come from `vggt`."""
        return self.backbone.removesuffix("-poses")


class MotionClassifier(nn.Module):
    """Camera tokens (B, T, token_width) to one logit for each primitive (B, K)."""

    def __init__(self, config: ClassifierConfig) -> None:
        super().__init__()
        self.config = config
        # A learned backbone's weights travel with the classifier, which can read no other's tokens.
        self.backbone_weights: dict[str, Tensor] = {}
        self.embed = nn.Linear(config.token_width, config.width)
        self.cls_token = nn.Parameter(0.02 * torch.randn(config.width))
        self.layers = nn.Sequential(*(
            nn.TransformerEncoderLayer(
                config.width, config.heads, config.feedforward_width, config.dropout,
                activation="gelu", batch_first=True, norm_first=True,
            )
            for _ in range(config.layers)
        ))  # fmt: skip
        self.head = nn.Linear(config.width, len(config.primitives))
        if config.context:
            self.embed_neighbour = nn.Linear(config.token_width, config.width, bias=False)
            self.neighbour_places = nn.Parameter(0.5 * torch.randn(2 * config.context, config.width))

    def forward(self, tokens: Tensor, neighbours: Tensor | None = None) -> Tensor:
        """`neighbours` (B, 2 context, token_width) are the mean tokens of the segments around, if any."""
        steps = self.embed(tokens) + _sinusoids(tokens.shape[1], self.config.width).to(tokens.device)
        sequence = torch.cat([self.cls_token.expand(len(steps), 1, -1), steps], dim=1)
        if self.config.context:
            around = self.neighbour_places.expand(len(steps), -1, -1)
            around = around if neighbours is None else around + self.embed_neighbour(neighbours)
            sequence = torch.cat([sequence, around], dim=1)
        return self.head(self.layers(sequence)[:, 0])

    def weights_sha256(self) -> str:
        """Of its own weights and its backbone's."""
        return sha256(save(self.state_dict()) + save(self.backbone_weights)).hexdigest()

    def save_pretrained(self, folder: str | Path) -> None:
        """Write `config.json` and `model.safetensors` into `folder`."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        config = {"format": CHECKPOINT_FORMAT, **asdict(self.config)}
        (folder / _CONFIG).write_text(json.dumps(config, indent=2) + "\n")
        backbone = {_BACKBONE_PREFIX + name: weight for name, weight in self.backbone_weights.items()}
        save_file(self.state_dict() | backbone, folder / _WEIGHTS)

    @classmethod
    def from_pretrained(cls, id_or_folder: str | Path) -> Self:
        """Load a local folder or a Hub repository, in eval mode. Every weight must be there and fit."""
        folder = local_folder(id_or_folder, CHECKPOINT_FILES)
        try:
            settings = json.loads((folder / _CONFIG).read_bytes())
            if (version := settings.pop("format")) not in range(1, CHECKPOINT_FORMAT + 1):
                raise ValueError(f"its format is {version}, so upgrade camcue to read it.")
            settings["primitives"] = tuple(settings["primitives"])
            if unknown := set(settings["primitives"]) - set(PRIMITIVES):
                raise ValueError(f"unknown primitives {sorted(unknown)}")
            model = cls(ClassifierConfig(**settings))
            weights = load_file(folder / _WEIGHTS)
            for name in [name for name in weights if name.startswith(_BACKBONE_PREFIX)]:
                model.backbone_weights[name.removeprefix(_BACKBONE_PREFIX)] = weights.pop(name)
            model.load_state_dict(weights, strict=True)
        except Exception as error:  # json, safetensors and torch between them raise every kind
            cause = (
                f"its config has no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
            )
            raise ModelError(f"{id_or_folder} is not a usable camcue checkpoint: {cause[:300]}") from error
        return model.eval()


def _sinusoids(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] * 10_000 ** (-torch.arange(0, width, 2).float() / width)
    return torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)
