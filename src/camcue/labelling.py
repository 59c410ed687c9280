"""A video in, a timeline out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import torch

from camcue.classifier.constraints import decode
from camcue.classifier.model import SHIPPED, MotionClassifier
from camcue.cues import check_choice
from camcue.cues.loading import load_backbone
from camcue.errors import ModelError
from camcue.motion.timeline import Segment, Timeline, labelled_rates
from camcue.video.segments import Window, read_windows


class Labeller:
    """A backbone and its classifier, loaded once. Safe to call from several threads."""

    def __init__(
        self, backbone: str = "tracks", checkpoint: str | None = None, weights: str | None = None
    ) -> None:
        """`checkpoint` replaces the shipped classifier; `weights` says where VGGT or a student's tower is."""
        check_choice(backbone, checkpoint, weights)
        self.name = backbone
        self.classifier = MotionClassifier.from_pretrained(checkpoint or SHIPPED / backbone)
        config = self.classifier.config
        if config.backbone_name != backbone:
            raise ModelError(
                f"{checkpoint} was trained on the {config.backbone} backbone, not on {backbone}."
            )
        self.backbone = load_backbone(self.classifier, weights)

    def __call__(self, video: str | os.PathLike[str]) -> Timeline:
        return self.label_windows(os.fspath(video), self.read(video))

    def read(self, video: str | os.PathLike[str]) -> Iterator[Window]:
        """The frames for `label_windows`; a step of its own, so that it can run off a GPU's clock."""
        return read_windows(os.fspath(video), self.backbone.sampling)

    def label_windows(self, video: str, windows: Iterable[Window]) -> Timeline:
        segments: list[Segment] = []
        remaining = iter(windows)
        with ThreadPoolExecutor(1) as worker:  # measures one batch while the next is decoded
            pending, fps = None, None
            while batch := list(islice(remaining, self.backbone.batch_size)):
                segments += pending.result() if pending else []
                pending, fps = worker.submit(self._label_batch, batch), batch[0].fps
            segments += pending.result() if pending else []
        return Timeline(video, self.name, tuple(segments), fps)

    @torch.inference_mode()
    def _label_batch(self, windows: Sequence[Window]) -> list[Segment]:
        cues, config = self.backbone(windows), self.classifier.config
        if cues.tokens.shape[2] != config.token_width:
            raise ModelError(
                f"The checkpoint reads {config.token_width}-d tokens, not {cues.tokens.shape[2]}-d ones."
            )
        logits = self.classifier(cues.tokens)
        label_sets = decode(logits, config.primitives)
        segments = []
        for index, window in enumerate(windows):
            known = bool(cues.measured[index])
            labels = label_sets[index] if known else ()
            scores = dict(zip(config.primitives, (logits[index].sigmoid() * known).tolist(), strict=True))
            rates = labelled_rates(labels, cues.rates[index].tolist())
            shake = float(cues.shake[index]) if known and cues.shake is not None else None
            segments.append(Segment(window.shot, window.start_s, window.end_s, labels, scores, rates, shake))
        return segments
