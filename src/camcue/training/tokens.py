"""A backbone's camera tokens of a dataset's segments."""

import hashlib
import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor

from camcue.classifier.model import ClassifierConfig, MotionClassifier
from camcue.cues.contract import Backbone
from camcue.cues.loading import load_backbone, vggt_record
from camcue.dataset.sample import Sample
from camcue.dataset.store import Dataset
from camcue.labelling import Labeller
from camcue.storage import files_sha256
from camcue.training.features import Split
from camcue.training.processes import processes
from camcue.video.pictures import Scaler
from camcue.video.segments import Sampling, Window


@dataclass(frozen=True)
class TokenSource:
    """A backbone, and the checkpoint that holds its learned weights and its settings."""

    classifier: MotionClassifier
    backbone: Backbone
    weights: str | None

    @classmethod
    def of_checkpoint(cls, backbone: str, checkpoint: str | None, weights: str | None) -> Self:
        """What `camcue label` would use."""
        processes()  # chooses this process's GPU
        labeller = Labeller(backbone, checkpoint, weights)
        return cls(labeller.classifier, labeller.backbone, weights)

    @classmethod
    def to_learn_from(cls, backbone: str, checkpoint: str | None, weights: str | None) -> Self:
        """The same, but that VGGT gives the paper's camera tokens, not the shipped classifier's poses."""
        if backbone != "vggt" or checkpoint:
            return cls.of_checkpoint(backbone, checkpoint, weights)
        untrained = MotionClassifier(ClassifierConfig(layers=0, backbone_settings=vggt_record(weights)))
        return cls(untrained, load_backbone(untrained, weights), weights)

    @cached_property
    def record(self) -> dict[str, Any]:
        """Everything on which the tokens depend. Classifiers over one backbone share it, and so a cache."""
        config = self.classifier.config
        code = Path(inspect.getfile(type(self.backbone))).parent
        settings = vggt_record(self.weights) if config.backbone == "vggt-poses" else config.backbone_settings
        return {
            "backbone": config.backbone,
            "settings": settings,
            "learned_sha256": hashlib.sha256(save(self.classifier.backbone_weights)).hexdigest(),
            "code_sha256": files_sha256(sorted([*code.glob("*.py"), *code.parent.glob("*.py")])),
        }

    def tokens(self, split: Split) -> tuple[Tensor, Tensor]:
        """Tokens (N, T, C), and whether each segment (N,) gave anything to go on."""

        @torch.no_grad()
        def make(samples: Sequence[Sample]) -> tuple[Tensor, Tensor]:
            seen, size = windows(split.dataset, samples, self.backbone.sampling), self.backbone.batch_size
            cues = [self.backbone(list(islice(seen, size))) for _ in range(0, len(samples), size)]
            return torch.cat([part.tokens for part in cues]), torch.cat([part.measured for part in cues])

        tokens, measured = split.features(self.record, ["tokens", "measured"], make)
        return tokens.whole(), measured.whole()

    def new_classifier(
        self, sizes: ClassifierConfig, token_width: int, primitives: tuple[str, ...]
    ) -> MotionClassifier:
        """An untrained one of those sizes, whose checkpoint will bring this backbone with it."""
        known = self.classifier.config
        config = replace(
            sizes,
            backbone=known.backbone,
            backbone_settings=known.backbone_settings,
            token_width=token_width,
            primitives=primitives,
        )
        model = MotionClassifier(config)
        model.backbone_weights = self.classifier.backbone_weights
        return model


def windows(dataset: Dataset, samples: Sequence[Sample], sampling: Sampling) -> Iterator[Window]:
    """Segments as a backbone wants them. One that wants more frames than are stored sees the last again.

    Each is a shot of its own, since neighbours in a dataset are not neighbours in time.
    """
    scaler = Scaler()
    for shot, sample in enumerate(samples):
        stored, times_s = dataset.frames(sample.id), sample.path.times_s
        if not sampling.color:
            stored = np.stack([cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in stored])
        chosen = np.arange(sampling.frames).clip(max=len(stored) - 1)
        frames = np.stack([scaler.resize(frame, sampling.long_side_px) for frame in stored])[chosen]
        yield Window(shot, float(times_s[0]), float(times_s[-1]), times_s[chosen], frames)
