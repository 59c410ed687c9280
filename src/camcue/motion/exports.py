"""Timelines as files: JSON Lines, CSV and WebVTT."""

import csv
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from camcue.errors import CamcueError
from camcue.motion.timeline import ROW_FORMAT, Timeline
from camcue.motion.vocabulary import AXES, PRIMITIVES


@dataclass(frozen=True)
class Failure:
    """A video that could not be labelled."""

    video: str
    error: str

    def rows(self) -> list[dict[str, Any]]:
        return [{"video": self.video, "error": self.error, "format": ROW_FORMAT}]


Result = Timeline | Failure


def write_results(results: Iterable[Result], target: Path) -> None:
    """Write `results` as they come, in the format of `target`'s suffix.

    They go to `<target>.partial` until the last one, so a run that stops leaves an older `target` whole.
    """
    if (write := _WRITERS.get(target.suffix.lower())) is None:
        raise CamcueError(f"Cannot tell a format from the name {target}; end it with {', '.join(_WRITERS)}.")
    partial = target.with_name(target.name + ".partial")
    target.parent.mkdir(parents=True, exist_ok=True)
    # Excel reads a CSV file as UTF-8 only after a byte order mark.
    encoding = "utf-8-sig" if write is _write_csv else "utf-8"
    with partial.open("w", buffering=1, encoding=encoding, errors="backslashreplace", newline="") as file:
        write(results, file)
    partial.replace(target)


def _write_jsonl(results: Iterable[Result], file: TextIO) -> None:
    for result in results:
        file.write("".join(json.dumps(row) + "\n" for row in result.rows()))


def _write_csv(results: Iterable[Result], file: TextIO) -> None:
    numbers = [*PRIMITIVES, *(f"{axis}_rate" for axis in AXES)]
    writer = csv.DictWriter(
        file, ["video", "shot", "start", "end", "labels", *numbers, "backbone", "error", "format"]
    )
    writer.writeheader()
    for result in results:
        for row in result.rows():
            row |= row.pop("scores", {}) | {
                f"{axis}_rate": rate for axis, rate in row.pop("rates", {}).items()
            }
            row |= {key: _as_text(row[key]) for key in ("video", "error") if key in row}
            writer.writerow(row | {"labels": " ".join(row.get("labels", ()))})


def _as_text(cell: str) -> str:
    """Keeps a spreadsheet from running a file's name as a formula."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _write_vtt(results: Iterable[Result], file: TextIO) -> None:
    file.write("WEBVTT\n")
    for result in results:
        for span in result.spans() if isinstance(result, Timeline) else ():
            file.write(f"\n{_clock(span.start)} --> {_clock(span.end)}\n{span.caption}\n")


def _clock(time_s: float) -> str:
    minutes, milliseconds = divmod(round(time_s * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


_WRITERS: dict[str, Callable[[Iterable[Result], TextIO], None]] = {
    ".jsonl": _write_jsonl,
    ".csv": _write_csv,
    ".vtt": _write_vtt,
}
