"""One run's videos, in order, and how each has ended. On disk, as there may be millions."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

from camcue import storage
from camcue.corpus.inputs import Entry
from camcue.corpus.tasks import Outcome
from camcue.motion.exports.records import Row, as_text

_SETUP = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE entries (source TEXT, columns TEXT, entry TEXT, UNIQUE (source, columns));
    CREATE TABLE sources (source TEXT UNIQUE, stamp TEXT, error TEXT);
"""


class Listing:
    """A video that is listed twice is labelled once; it has two entries only if their columns differ."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._database = sqlite3.connect("")  # a temporary file, without a name
        self._database.executescript(_SETUP)
        self._run = self._database.execute
        for entry in entries:
            source = json.dumps(storage.absolute(entry.video))
            values = source, json.dumps(entry.columns), json.dumps([entry.video, entry.error])
            self._run("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", values)
            if not entry.error:
                self._run("INSERT OR IGNORE INTO sources (source) VALUES (?)", [source])

    def __len__(self) -> int:
        return self._run("SELECT count(*) FROM entries").fetchone()[0]

    def __iter__(self) -> Iterator[Entry]:
        for columns, entry in self._run("SELECT columns, entry FROM entries ORDER BY rowid"):
            video, error = json.loads(entry)
            yield Entry(video, "", json.loads(columns), error)

    def columns(self) -> Iterator[Row]:
        return (entry.columns for entry in self)

    def source_count(self) -> int:
        return self._run("SELECT count(*) FROM sources").fetchone()[0]

    def sources(self) -> Iterator[str]:
        return (json.loads(source) for (source,) in self._run("SELECT source FROM sources ORDER BY rowid"))

    def settle(self, outcome: Outcome) -> None:
        values = outcome.stamp, outcome.error and as_text(outcome.error), json.dumps(outcome.source)
        self._run("UPDATE sources SET stamp = ?, error = ? WHERE source = ?", values)

    def ending(self, source: str) -> tuple[str | None, str | None]:
        """The stamp of its rows in the journal, or else its error. Neither until it is settled."""
        found = self._run("SELECT stamp, error FROM sources WHERE source = ?", [json.dumps(source)])
        return found.fetchone() or (None, None)

    def labelled(self) -> Iterator[tuple[str, str]]:
        """The source and stamp of each result."""
        found = self._run("SELECT source, stamp FROM sources WHERE stamp NOT NULL")
        return ((json.loads(source), stamp) for source, stamp in found)

    def close(self) -> None:
        self._database.close()
