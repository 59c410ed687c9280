"""Files of results, read back a video at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from camcue import storage
from camcue.corpus.folders import matches
from camcue.corpus.tables import read_rows
from camcue.errors import CamcueError
from camcue.motion.exports.records import FIELDS, Record, Row
from camcue.motion.exports.sheets import from_cells
from camcue.motion.timeline import ROW_FORMAT, Timeline


@dataclass(frozen=True)
class Stored:
    """The records of JSON Lines, CSV or Parquet files, which patterns may name. Can be read many times."""

    paths: Iterable[str]

    def files(self) -> list[str]:
        places = map(storage.place, self.paths)
        return list(dict.fromkeys(file for place in places for file in matches(place) or [place]))

    def __iter__(self) -> Iterator[Record]:
        for file in self.files():
            held: list[Row] = []
            held_columns: Row = {}
            for row, columns in _rows(file):
                if held and not (columns == held_columns and _continues(held[-1], row)):
                    yield Record(held, held_columns)
                    held = []
                held.append(row)
                held_columns = columns
            if held:
                yield Record(held, held_columns)


def _continues(last: Row, row: Row) -> bool:
    return "error" not in last | row and last["video"] == row["video"] and last["end"] <= row["start"]


def _rows(file: str) -> Iterator[tuple[Row, Row]]:
    """Each row's own fields, and its manifest's columns."""
    is_sheet = storage.suffix(file.removesuffix(".partial")) in (".csv", ".tsv")
    for where, found in read_rows(file, lambda name: name.strip() == "video"):
        try:
            found = from_cells(found) if is_sheet else found
            if found["format"] > ROW_FORMAT:
                raise CamcueError(f"The format of {where} is {found['format']}; upgrade camcue to read it.")
            row = {name: _present(found[name]) for name in FIELDS if found.get(name) is not None}
            _check(row)
        except (KeyError, TypeError, ValueError, AttributeError, ZeroDivisionError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise CamcueError(f"Cannot read {where} as a result of camcue: {cause}.") from error
        yield row, {name: value for name, value in found.items() if name not in FIELDS}


def _present(value: object) -> object:
    """Parquet has a null for each key that an object lacked."""
    if isinstance(value, dict) and None in value.values():
        return {key: item for key, item in value.items() if item is not None}
    return value


def _check(row: Row) -> None:
    """Raises if the row lacks what a search or a summary reads."""
    if row["video"] and "error" not in row:
        (segment,) = Timeline.from_rows([row])
        sum([segment.end, segment.start, *(segment.scores[name] for name in segment.labels)])
