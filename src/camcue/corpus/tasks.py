"""What a run and its workers tell each other. All of it passes as JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from camcue.corpus.stretches import Stretch
from camcue.cues import check_choice
from camcue.motion.exports.records import Row


class Message:
    def encode(self) -> str:
        return json.dumps(vars(self))

    @classmethod
    def decode(cls, text: str | bytes) -> Self:
        return cls(**json.loads(text))


@dataclass(frozen=True)
class Settings(Message):
    backbone: str = "tracks"
    checkpoint: str | None = None
    weights: str | None = None
    timeout_s: int | None = None  # without progress; not a limit on a video's whole time

    def __post_init__(self) -> None:
        check_choice(self.backbone, self.checkpoint, self.weights)

    @property
    def patience_s(self) -> int:
        """On a CPU, a large backbone can take many minutes over one batch."""
        return self.timeout_s or (120 if self.backbone == "tracks" else 3600)


@dataclass(frozen=True)
class Task(Message):
    source: str  # an absolute path or a URL
    known: Sequence[str] = ()  # the stamps of the results that the run already has
    stretch: tuple[float, float, int | None] = Stretch()  # by default the whole video


@dataclass(frozen=True)
class Outcome(Message):
    source: str
    model: str  # changes with the checkpoint, the weights and the code that labels
    stamp: str | None = None  # changes with `model` and with the video
    rows: Sequence[Row] = ()  # none if the stamp was known
    error: str | None = None
