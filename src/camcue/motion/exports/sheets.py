"""Rows as CSV that is safe to open in a spreadsheet, and back."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from camcue.motion.exports.records import FIELDS, Record, Row, as_text
from camcue.motion.vocabulary import AXES, PRIMITIVES

_RATES = {f"{axis}_rate": axis for axis in AXES}
_FIRST = ("video", "shot", "start", "end", "labels", *PRIMITIVES, *_RATES, "backbone", "error", "format")
HEADER = (*_FIRST, *(name for name in FIELDS if name not in (*_FIRST, "scores", "rates")))

# What a spreadsheet would run, or what looks like such a cell once guarded. A signed number is harmless.
_FORMULA = re.compile(r"(?![-+]\d*[.,]?\d+([eE][-+]?\d+)?\Z)'*\s*[-+=@]")


def write_csv(records: Iterable[Record], file: Path, columns: Iterable[Mapping[str, Any]]) -> None:
    header = [*HEADER, *dict.fromkeys(name for names in columns for name in names)]
    # Excel reads a CSV file as UTF-8 only after a byte order mark.
    with file.open("w", encoding="utf-8-sig", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(map(_cell, header))
        for record in records:
            writer.writerows([_cell(row.get(name)) for name in header] for row in map(_flat, record.rows()))
            text.flush()


def from_cells(cells: Mapping[str, str]) -> Row:
    """The row behind a line of `write_csv`, also once a spreadsheet has saved it with decimal commas."""
    row: Row = {_unguarded(name): _unguarded(cell) for name, cell in cells.items()}
    row = {name: cell for name, cell in row.items() if cell or name not in HEADER}
    for name in row.keys() & {"shot", "start", "end", "shake", "format", *PRIMITIVES, *_RATES}:
        row[name] = (int if name in ("shot", "format") else float)(row[name].replace(",", "."))
    if "error" not in row:
        row["labels"] = row.get("labels", "").split()
        row["scores"] = {name: row.pop(name) for name in PRIMITIVES if name in row}
        row["rates"] = {axis: row.pop(name) for name, axis in _RATES.items() if name in row}
        row["speeds"] = dict(pair.split(":") for pair in row.get("speeds", "").split())
    return row


def _flat(row: Row) -> Row:
    return {
        **row,
        **row.get("scores", {}),
        **{name: row.get("rates", {}).get(axis) for name, axis in _RATES.items()},
        "labels": " ".join(row.get("labels", ())),
        "speeds": " ".join(f"{name}:{speed}" for name, speed in row.get("speeds", {}).items()),
    }


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = as_text(value)
    return "'" + text if _FORMULA.match(text) else text


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
