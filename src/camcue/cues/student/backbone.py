"""Frames to camera tokens, by way of a VideoLLM's vision tower and the student."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from camcue.cues.contract import Cues
from camcue.cues.student.network import Sizes, Student, View
from camcue.cues.student.tower import Tower
from camcue.cues.tracks.backbone import has_tracks, measure_flow
from camcue.cues.vggt.backbone import _glimpse
from camcue.errors import ModelError
from camcue.motion.vocabulary import AXES
from camcue.video.segments import Window


class StudentBackbone:
    batch_size = 16

    def __init__(self, settings: Mapping[str, Any], weights: dict[str, Tensor], tower: str | None) -> None:
        """`tower` says where the VideoLLM is, if not where `settings` say."""
        try:
            self._student = Student(Sizes(**settings["sizes"])).eval()
            self._student.load_state_dict(weights, strict=True)
            self._view = View(**settings["view"])
            self._tower = Tower.recorded(settings["tower"], tower)
        except (KeyError, TypeError, RuntimeError) as error:
            raise ModelError("The checkpoint does not hold a whole student.") from error
        self._student.to(self._tower.network.device)
        self.sampling = self._tower.sampling

    @torch.no_grad()
    def __call__(self, windows: Sequence[Window]) -> Cues:
        (features,) = self._tower([window.frames for window in windows])
        tokens = self._student(self._view(features).float()).cpu()
        # It gives tokens for a black picture too, so the tracker says whether there was anything to see.
        glimpses = [_glimpse(window) for window in windows]
        unknown_rates = torch.zeros(len(windows), len(AXES))
        return Cues(tokens, unknown_rates, has_tracks(measure_flow(glimpses), glimpses))
