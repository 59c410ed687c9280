"""What runs onto one output have finished: an SQLite file beside it, which survives a kill."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from camcue import storage
from camcue.errors import CamcueError
from camcue.motion.exports.records import Row

# The exclusive lock is held until the process ends, however it ends, and keeps a second run out.
# Paths are stored as JSON, since SQLite takes only valid Unicode.
_SETUP = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS results (source TEXT, stamp TEXT, rows BLOB, PRIMARY KEY (source, stamp));
    CREATE TABLE IF NOT EXISTS output (version TEXT);
    COMMIT;
"""


class Journal:
    """Results by video and stamp, so that those of another model or an older file are kept but not used."""

    def __init__(self, target: str | None) -> None:
        """Without a `target` it is temporary."""
        self._database = sqlite3.connect(_file(target) if target else "", timeout=0, isolation_level=None)
        self._database.executescript(_SETUP)
        self._run = self._database.execute
        if target and self.written() and not (storage.version(target) or storage.partial(target).exists()):
            self._run("DELETE FROM results")  # to delete a finished output is to ask for a fresh one
            self.note_written(None)

    def stamps(self, source: str) -> list[str]:
        found = self._run("SELECT stamp FROM results WHERE source = ?", [json.dumps(source)])
        return [stamp for (stamp,) in found]

    def save(self, source: str, stamp: str, rows: Sequence[Row]) -> None:
        packed = zlib.compress(json.dumps(rows).encode())
        self._run("REPLACE INTO results VALUES (?, ?, ?)", [json.dumps(source), stamp, packed])

    def rows(self, source: str, stamp: str) -> list[Row]:
        query = "SELECT rows FROM results WHERE source = ? AND stamp = ?"
        return json.loads(zlib.decompress(self._run(query, [json.dumps(source), stamp]).fetchone()[0]))

    def written(self) -> str | None:
        """The output's `storage.version` as the last finished run left it."""
        return self._run("SELECT max(version) FROM output").fetchone()[0]

    def note_written(self, version: str | None) -> None:
        self._run("REPLACE INTO output (rowid, version) VALUES (1, ?)", [version])

    def close(self) -> None:
        self._database.close()


@contextmanager
def explained_errors(target: str | None) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            message = f"Another run is writing {target}; wait for it, or name another output."
        elif target and error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            message = f"The journal {_file(target)} is damaged; delete it to start afresh."
        else:
            message = (
                f"Cannot write beside {target or 'the output'} or in the temporary folder ({error}); "
                "check the free space and permissions, then run the same command again."
            )
        raise CamcueError(message) from error


def _file(target: str) -> Path:
    beside = storage.workplace(target).absolute()
    return beside.with_name(f".{beside.name}.camcue")
