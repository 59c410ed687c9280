"""Text files of numbers, as programs and spreadsheets save them. Faults are raised as `ValueError`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]).*")  # but not a spreadsheet's error, such as #REF!
_UNIT = re.compile(r"\[.*?\]|\(.*?\)")


@dataclass(frozen=True)
class Table:
    header: list[str]  # the last line above the data, in lower case and without units
    rows: dict[int, list[str]]  # by line number

    def numbers(self, columns: Sequence[int] = ()) -> np.ndarray:
        """(rows, columns) of those columns or of all, every one finite."""
        width = len(next(iter(self.rows.values())))
        if columns and len(self.header) != width:
            raise ValueError(f"its header names {len(self.header)} columns, but the first pose has {width}")
        picked = []
        for line, cells in self.rows.items():
            if len(cells) != width:
                raise ValueError(f"line {line} has {len(cells)} values, but the first pose has {width}")
            picked.append([cells[k] for k in columns or range(width)])
            if wrong := [cell for cell in picked[-1] if not is_number(cell) or not np.isfinite(float(cell))]:
                raise ValueError(f"line {line} has {wrong[0][:30]!r} in place of a number")
        return np.array(picked, float)


def read_table(file: Path) -> Table:
    """Cells part at spaces, commas or semicolons. Comments, blank lines and headings are passed over."""
    header: list[str] = []
    rows: dict[int, list[str]] = {}
    for line, text in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1):
        cells = _cells(_COMMENT.sub("", text))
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
    if ";" in text:  # then a comma between digits is a decimal one
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    return re.findall(r'[^\s,;"]+', text)
