"""One run's videos, in order, and how each has ended. On disk, as there may be millions."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace

from camcue import storage
from camcue.corpus.inputs import Entry
from camcue.corpus.tasks import Outcome
from camcue.motion.exports.records import Row

_SETUP = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE entries (source TEXT, columns TEXT, entry TEXT, UNIQUE (source, columns));
    CREATE TABLE sources (source TEXT UNIQUE);
    CREATE TABLE outcomes (source TEXT PRIMARY KEY, outcome TEXT);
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
                self._run("INSERT OR IGNORE INTO sources VALUES (?)", [source])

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
        values = json.dumps(outcome.source), replace(outcome, rows=()).encode()
        self._run("REPLACE INTO outcomes VALUES (?, ?)", values)

    def outcome(self, source: str) -> Outcome | None:
        """Without its rows, which the journal has."""
        found = self._run("SELECT outcome FROM outcomes WHERE source = ?", [json.dumps(source)]).fetchone()
        return found and Outcome.decode(found[0])

    def close(self) -> None:
        self._database.close()
