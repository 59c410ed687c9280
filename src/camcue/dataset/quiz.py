"""One split's questions, and what a VideoLLM is shown with each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from camcue.dataset.sample import FRAMES, Sample
from camcue.dataset.schema import CONFIGS, Question
from camcue.dataset.store import Dataset
from camcue.errors import CamcueError
from camcue.language.parts import Part
from camcue.storage import files_sha256


@dataclass(frozen=True)
class Quiz:
    dataset: Dataset
    split: str
    frames: int = FRAMES  # of a segment's, evenly spaced from its first to its last
    limit: int | None = None  # questions are stored shuffled, so the first few are a fair sample

    def __post_init__(self) -> None:
        if not 2 <= self.frames <= FRAMES:
            raise CamcueError(f"A question can show 2 to {FRAMES} frames, not {self.frames}.")
        if not self.questions:
            raise CamcueError(
                f"{self.dataset.folder} has no {self.split} questions; hub_tools/build_vqa.py writes them."
            )

    @cached_property
    def questions(self) -> list[Question]:
        return self.dataset.questions(self.split)[: self.limit]

    @cached_property
    def samples(self) -> dict[str, Sample]:
        """All of the split's, by id."""
        return {sample.id: sample for sample in self.dataset.samples(self.split)}

    @cached_property
    def record(self) -> dict[str, Any]:
        """What tells this quiz from any other."""
        shards = [shard for config in CONFIGS for shard in self.dataset.shards(config, self.split)]
        sizes = {"questions": len(self.questions), "frames": self.frames}
        return {"split": self.split, "split_sha256": files_sha256(shards), **sizes}

    def part(self, question: Question) -> Part:
        chosen = np.linspace(0, FRAMES - 1, self.frames).round().astype(int)
        times_s = self.samples[question.segment_id].path.times_s
        return Part(0.0, 1.0, times_s[chosen], self.dataset.frames(question.segment_id)[chosen])
