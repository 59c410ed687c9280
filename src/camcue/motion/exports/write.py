"""Results into a file, in the format of its suffix."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from camcue import storage
from camcue.errors import CamcueError
from camcue.motion.exports.markers import Sequencing, write_markers
from camcue.motion.exports.records import Record, Result
from camcue.motion.exports.sheets import write_csv
from camcue.motion.timeline import Timeline

_SUFFIXES = (".jsonl", ".csv", ".vtt", ".parquet", ".otio")


def check_target(target: str, inputs: Iterable[str] = (), videos: int = 1) -> None:
    """Raises `CamcueError` unless the results of that many videos, from those inputs, may go to `target`."""
    if (suffix := storage.suffix(target)) not in _SUFFIXES:
        raise CamcueError(f"Cannot tell a format from the name {target}; end it with {', '.join(_SUFFIXES)}.")
    if suffix == ".vtt" and videos > 1:
        raise CamcueError("A .vtt file holds the subtitles of one video, but there are more.")
    if any(storage.same(target, other) for other in inputs):
        raise CamcueError(f"{target} is an input itself; name another output.")


def write_results(
    results: Iterable[Result],
    target: str | os.PathLike[str],
    *,
    columns: Iterable[Mapping[str, Any]] = (),
    sequencing: Sequencing | None = None,
) -> None:
    """Write `results` as they come to `<target>.partial`, which replaces `target` after the last one.

    `columns` gives the `Record.columns` of all results ahead of them, as a table must know its header.
    """
    check_target(target := storage.place(target))
    records = (result if isinstance(result, Record) else Record(result.rows()) for result in results)
    timelines = (record.timeline() for record in records if not record.error)
    with storage.replacing(target) as file:
        match storage.suffix(target):
            case ".jsonl":
                _write_jsonl(records, file)
            case ".csv":
                write_csv(records, file, columns)
            case ".vtt":
                _write_vtt(timelines, file)
            case ".otio":
                write_markers(timelines, file, sequencing or Sequencing())
            case ".parquet":
                from camcue.motion.exports.parquet import write_parquet  # slow to load

                write_parquet(records, file, columns)


def _write_jsonl(records: Iterable[Record], file: Path) -> None:
    with file.open("w", encoding="utf-8", newline="") as text:
        for record in records:
            text.writelines(json.dumps(row) + "\n" for row in record.rows())
            text.flush()


def _write_vtt(timelines: Iterable[Timeline], file: Path) -> None:
    with file.open("w", encoding="utf-8", newline="") as text:
        text.write("WEBVTT\n")
        for span in (span for timeline in timelines for span in timeline.spans()):
            text.write(f"\n{_clock(span.start)} --> {_clock(span.end)}\n{span.caption}\n")


def _clock(time_s: float) -> str:
    minutes, milliseconds = divmod(round(time_s * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
