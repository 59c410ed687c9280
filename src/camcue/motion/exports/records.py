"""What a file of results holds for one video."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from camcue.motion.timeline import ROW_FORMAT, Timeline

Row = dict[str, Any]

FIELDS = (
    "video", "shot", "start", "end", "labels", "scores", "rates", "speeds", "shake", "steadiness", "fps",
    "backbone", "error", "format",
)  # fmt: skip


@dataclass(frozen=True)
class Failure:
    """A video that could not be labelled."""

    video: str
    error: str

    def rows(self) -> list[Row]:
        return [{"video": self.video, "error": self.error, "format": ROW_FORMAT}]


@dataclass(frozen=True)
class Record:
    """The rows of a timeline or a failure, and the manifest's columns that go into each."""

    own_rows: Sequence[Row]
    columns: Mapping[str, Any] = field(default_factory=dict)

    @property
    def video(self) -> str:
        return self.own_rows[0]["video"]

    @property
    def error(self) -> str | None:
        return self.own_rows[0].get("error")

    def timeline(self) -> Timeline:
        return Timeline.from_rows(self.own_rows)

    def rows(self) -> list[Row]:
        return [{**row, **self.columns} for row in self.own_rows]


Result = Timeline | Failure | Record


def as_text(value: Any) -> str:
    """Valid Unicode, which a file's name need not be. What is not text becomes JSON."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="backslashreplace").decode()
