"""A video in, a timeline out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import torch

from camcue.classifier.constraints import decode
from camcue.classifier.model import SHIPPED, MotionClassifier
from camcue.cues import BACKBONES
from camcue.cues.contract import Backbone
from camcue.errors import ModelError
from camcue.motion.timeline import Segment, Timeline, labelled_rates
from camcue.video.segments import Window, read_windows


class Labeller:
    """A backbone and its classifier, loaded once. Safe to call from several threads."""

    def __init__(
        self, backbone: str = "tracks", checkpoint: str | None = None, weights: str | None = None
    ) -> None:
        """`checkpoint` replaces the shipped classifier; `weights` says where VGGT's are."""
        if backbone not in BACKBONES:
            raise ModelError(f"There is no backbone called {backbone}; choose {' or '.join(BACKBONES)}.")
        if weights and backbone != "vggt":
            raise ModelError(f"Only the vggt backbone takes separate weights, not {backbone}.")
        self.name = backbone
        self._classifier = MotionClassifier.from_pretrained(checkpoint or SHIPPED / backbone)
        config = self._classifier.config
        if config.backbone_name != backbone:
            raise ModelError(
                f"{checkpoint} was trained on the {config.backbone} backbone, not on {backbone}."
            )
        self._backbone = _load_backbone(self._classifier, weights)

    def __call__(self, video: str | os.PathLike[str]) -> Timeline:
        return self.label_windows(os.fspath(video), self.read(video))

    def read(self, video: str | os.PathLike[str]) -> Iterator[Window]:
        """The frames for `label_windows`; a step of its own, so that it can run off a GPU's clock."""
        return read_windows(os.fspath(video), self._backbone.sampling)

    def label_windows(self, video: str, windows: Iterable[Window]) -> Timeline:
        segments: list[Segment] = []
        remaining = iter(windows)
        with ThreadPoolExecutor(1) as worker:  # measures one batch while the next is decoded
            pending = None
            while batch := list(islice(remaining, self._backbone.batch_size)):
                segments += pending.result() if pending else []
                pending = worker.submit(self._label_batch, batch)
            segments += pending.result() if pending else []
        return Timeline(video, self.name, tuple(segments))

    @torch.inference_mode()
    def _label_batch(self, windows: Sequence[Window]) -> list[Segment]:
        cues, config = self._backbone(windows), self._classifier.config
        if cues.tokens.shape[2] != config.token_width:
            raise ModelError(
                f"The checkpoint reads {config.token_width}-d tokens, not {cues.tokens.shape[2]}-d ones."
            )
        logits = self._classifier(cues.tokens)
        label_sets = decode(logits, config.primitives)
        segments = []
        for index, window in enumerate(windows):
            known = bool(cues.measured[index])
            labels = label_sets[index] if known else ()
            scores = dict(zip(config.primitives, (logits[index].sigmoid() * known).tolist(), strict=True))
            rates = labelled_rates(labels, cues.rates[index].tolist())
            segments.append(Segment(window.shot, window.start_s, window.end_s, labels, scores, rates))
        return segments


def _load_backbone(classifier: MotionClassifier, weights: str | None) -> Backbone:
    # Each is imported only when chosen, to keep start-up short.
    if classifier.config.backbone == "tracks":
        from camcue.cues.tracks.backbone import TracksBackbone

        return TracksBackbone(classifier.backbone_weights)

    from camcue.cues.vggt.backbone import VGGTBackbone
    from camcue.cues.vggt.weights import load_vggt

    model = load_vggt(weights) if weights else load_vggt()
    return VGGTBackbone(model, poses=classifier.config.backbone == "vggt-poses")
