"""Text files of numbers, as programs and spreadsheets save them. Faults are raised as `ValueError`."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_UNIT = re.compile(r"\[.*?\]|\(.*?\)")


@dataclass(frozen=True)
class Table:
    header: list[str]  # the last line above the data, in lower case and without units
    rows: dict[int, list[str]]  # by line number

    def numbers(self) -> np.ndarray:
        """(rows, columns), all finite."""
        width = len(next(iter(self.rows.values())))
        for line, cells in self.rows.items():
            if len(cells) != width:
                raise ValueError(f"line {line} has {len(cells)} values, but the first pose has {width}")
            if wrong := [cell for cell in cells if not is_number(cell) or not np.isfinite(float(cell))]:
                raise ValueError(f"line {line} has {wrong[0][:30]!r} in place of a number")
        return np.array(list(self.rows.values()), float)


def read_table(file: Path) -> Table:
    """Cells part at spaces, commas or semicolons. Comments, blank lines and headings are passed over."""
    header: list[str] = []
    rows: dict[int, list[str]] = {}
    for line, text in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1):
        cells = _cells(text.partition("#")[0])
        if cells and (rows or sum(map(is_number, cells)) > len(cells) / 2):
            rows[line] = cells
        elif not rows:
            header = _cells(_UNIT.sub("", text.lower().replace("#", ""))) or header
    if not rows:
        raise ValueError("it has no rows of numbers in UTF-8 text")
    return Table(header, rows)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _cells(text: str) -> list[str]:
    return re.findall(r'[^\s,;"]+', text)
