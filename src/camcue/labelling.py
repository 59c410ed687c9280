"""A video in, a timeline out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice

import torch
from torch import Tensor

from camcue.classifier.constraints import decode
from camcue.classifier.context import classify
from camcue.classifier.model import SHIPPED, MotionClassifier
from camcue.cues import check_choice
from camcue.cues.loading import load_backbone
from camcue.errors import ModelError
from camcue.motion.timeline import Segment, Timeline, labelled_rates
from camcue.video.segments import Window, read_windows


@dataclass(frozen=True)
class _Measured:
    """One window's place in its clip and its `Cues`, without its frames."""

    shot: int
    start_s: float
    end_s: float
    fps: Fraction | None
    tokens: Tensor  # (V, T, C)
    rates: list[float]
    known: bool
    shake: float | None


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
        """Windows that follow one another in a shot are each other's context."""
        reach = self.classifier.config.context
        segments: list[Segment] = []
        held: list[_Measured] = []  # the first `done` have their labels, and stay as context
        done, fps = 0, None
        for batch in chain(self._measure_all(windows), [[]]):
            held += batch
            ready = len(held) - reach * bool(batch)  # the others wait for what follows them, if anything
            if ready > done:
                segments += self._label(held, range(done, ready))
                held, done, fps = held[max(ready - reach, 0) :], min(ready, reach), held[0].fps
        return Timeline(video, self.name, tuple(segments), fps)

    def _measure_all(self, windows: Iterable[Window]) -> Iterator[list[_Measured]]:
        remaining = iter(windows)
        with ThreadPoolExecutor(1) as worker:  # measures one batch while the next is decoded
            pending = []
            while batch := list(islice(remaining, self.backbone.batch_size)):
                pending.append(worker.submit(self._measure, batch))
                if len(pending) > 1:
                    yield pending.pop(0).result()
            yield from (future.result() for future in pending)

    @torch.inference_mode()
    def _measure(self, windows: Sequence[Window]) -> list[_Measured]:
        cues, config = self.backbone(windows), self.classifier.config
        if (width := cues.tokens.shape[2]) != config.token_width:
            raise ModelError(f"The checkpoint reads {config.token_width}-d tokens, not {width}-d ones.")
        views = cues.tokens[:, None] if cues.views is None else cues.views[:, : config.views]
        shakes = [None] * len(windows) if cues.shake is None else cues.shake.tolist()
        parts = zip(windows, views, cues.rates.tolist(), cues.measured.tolist(), shakes, strict=True)
        return [
            _Measured(window.shot, window.start_s, window.end_s, window.fps, tokens, rates, known, shake)
            for window, tokens, rates, known, shake in parts
        ]

    @torch.inference_mode()
    def _label(self, held: Sequence[_Measured], rows: range) -> Iterator[Segment]:
        primitives = self.classifier.config.primitives
        shots = torch.tensor([one.shot if one.known else -1 for one in held])  # a blank is nobody's context
        logits = classify(
            self.classifier, torch.stack([one.tokens for one in held]), shots, torch.tensor(rows)
        )
        for row, labels, scores in zip(
            rows, decode(logits, primitives), logits.sigmoid().tolist(), strict=True
        ):
            one = held[row]
            if not one.known:
                labels, scores = (), [0.0] * len(primitives)
            yield Segment(
                one.shot, one.start_s, one.end_s, labels, dict(zip(primitives, scores, strict=True)),
                labelled_rates(labels, one.rates), one.shake if one.known else None,
            )  # fmt: skip
