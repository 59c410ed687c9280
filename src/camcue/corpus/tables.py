"""The rows of a CSV, JSON Lines or Parquet file, as programs and spreadsheets save them."""

import csv
import json
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from camcue import storage
from camcue.errors import CamcueError
from camcue.motion.exports.records import Row

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")

_MAX_TITLE_LINES = 30


def read_rows(place: str, is_key: Callable[[str], bool]) -> Iterator[tuple[str, Row]]:
    """Each row that is not blank, after where it is: `line 3 of list.csv`.

    A CSV file's header is its first line with a name that `is_key`, and its cells stay text.
    """
    suffix = storage.suffix(place.removesuffix(".partial"))
    if suffix not in TABLE_SUFFIXES:
        raise CamcueError(f"{place} is not a table: its name must end with {', '.join(TABLE_SUFFIXES)}.")
    with storage.local_copy(place) as file:
        if not file.exists():
            raise CamcueError(f"{place} does not exist.")
        try:
            if suffix == ".parquet":
                yield from ((f"row {number} of {place}", row) for number, row in _parquet(file))
                return
            with file.open(encoding="utf-8-sig", newline="") as lines:
                rows = _jsonl(lines) if suffix == ".jsonl" else _csv(lines, is_key)
                yield from ((f"line {number} of {place}", row) for number, row in rows)
        except UnicodeDecodeError as error:
            raise CamcueError(f"{place} is not UTF-8 text; in a spreadsheet, save as CSV UTF-8.") from error
        except ValueError as error:
            raise CamcueError(f"Cannot read {place}: {str(error).rstrip('.')}.") from error


def _jsonl(lines: Iterable[str]) -> Iterator[tuple[int, Row]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, {**_decode(line.lstrip("\ufeff"))}
            except (ValueError, TypeError) as error:
                raise ValueError(f"line {number} is not a JSON object") from error


def _parquet(file: Path) -> Iterator[tuple[int, Row]]:
    import pyarrow.parquet as pq  # slow to load

    with file.open("rb") as source:
        batches = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False).iter_batches(1000)
        rows = (row for batch in batches for row in batch.to_pylist())
        yield from enumerate((_decode(json.dumps(row, default=_spelled)) for row in rows), 1)


_decode = json.JSONDecoder(parse_constant=lambda _: None).decode  # JSON has no NaN


def _spelled(value: Any) -> str:
    """Dates, decimals and bytes, which JSON cannot hold."""
    return b64encode(value).decode() if isinstance(value, bytes) else str(value)


def _csv(lines: Iterator[str], is_key: Callable[[str], bool]) -> Iterator[tuple[int, Row]]:
    csv.field_size_limit(1 << 26)
    head = list(islice(lines, _MAX_TITLE_LINES))
    above, dialect = _find_header(head, is_key)
    reader = csv.reader(chain(head[above:], lines), strict=True, **dialect)
    number = above
    try:
        titles = next(reader)
        names: list[str] = []
        for column, title in enumerate(titles, 1):
            names.append(title.strip() if title.strip() not in ("", *names) else f"{title.strip()}_{column}")
        number = above + reader.line_num
        for cells in reader:
            if "".join(cells[len(names) :]).strip():
                raise csv.Error(f"it has {len(cells)} cells under {len(names)} headings")
            if "".join(cells).strip() and cells != titles:  # files joined end to end repeat their header
                named = zip_longest(names, titles, cells, fillvalue="")
                yield number + 1, {name: cell for name, title, cell in named if title.strip() or cell.strip()}
            number = above + reader.line_num
    except csv.Error as error:
        raise ValueError(f"check the quotes and separators of line {number + 1} ({error})") from error


def _find_header(head: list[str], is_key: Callable[[str], bool]) -> tuple[int, dict[str, Any]]:
    """The number of lines above it, and the dialect that parts it into the most cells."""
    filled = [(above, line) for above, line in enumerate(head) if line.strip(',;\t" \r\n')]
    headers: list[tuple[bool, int, int, int, dict[str, Any]]] = []
    for above, line in filled:
        for delimiter in ",;\t|":
            dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": f"{delimiter} " in line}
            cells = next(csv.reader([line], **dialect))
            headers.append((not any(map(is_key, cells)), above, -len(cells), len(headers), dialect))
    if not headers:
        raise ValueError("it is empty")
    _, above, _, _, dialect = min(headers)
    return above, dialect
