"""From what the user named to the videos to label: files, folders, patterns and manifests."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from camcue import storage
from camcue.corpus.folders import VIDEO_SUFFIXES, matches, videos_in
from camcue.corpus.tables import TABLE_SUFFIXES, read_rows
from camcue.errors import CamcueError
from camcue.motion.exports.records import FIELDS, Row, as_text
from camcue.motion.exports.sheets import HEADER

# Names of a manifest's column of videos, without case or punctuation. An earlier group wins.
_PATH_COLUMNS = (
    {"video"},
    {"path", "videopath", "filepath", "clippath", "file", "videofile", "filename"},
    {"url", "videourl"},
)
_TAKEN = {*FIELDS, *HEADER}


@dataclass(frozen=True)
class Entry:
    video: str  # as the rows name it
    key: str  # its name within its folder or manifest, which is the same wherever that is mounted
    columns: Row = field(default_factory=dict)
    error: str | None = None  # where a manifest's row names no video


@dataclass(frozen=True)
class Shard:
    index: int  # from 0
    count: int

    def holds(self, entry: Entry) -> bool:
        """By name alone, so that machines agree even if they list the videos at different times."""
        return int.from_bytes(sha256(json.dumps(entry.key).encode()).digest()) % self.count == self.index

    def output(self, target: str) -> str:
        """A name of its own, so that no shard replaces another's results."""
        start, suffix, end = target.rpartition(storage.name(target).suffix)
        return f"{start}-{self.index:05}-of-{self.count:05}{suffix}{end}"


@dataclass(frozen=True)
class Inputs:
    paths: Sequence[str]
    column: str | None = None  # of a manifest, that names the videos
    root: str | None = None  # where a manifest's relative paths start, if not beside it
    shard: Shard | None = None

    def manifests(self) -> list[str]:
        tables = [storage.place(path) for path in self.paths if _is_manifest(path)]
        return [manifest for table in tables for manifest in matches(table) or [table]]

    def __iter__(self) -> Iterator[Entry]:
        for path in map(storage.place, self.paths):
            yield from (entry for entry in self._entries(path) if not self.shard or self.shard.holds(entry))

    def _entries(self, path: str) -> Iterator[Entry]:
        found = matches(path)
        if _is_manifest(path):
            for manifest in found or [path]:
                yield from self._listed(manifest)
        elif found:
            if not (videos := [match for match in found if storage.suffix(match) in VIDEO_SUFFIXES]):
                raise CamcueError(f"No video matches {path}; `**` reaches into folders.")
            yield from (Entry(video, video) for video in videos)
        else:
            for video in videos_in(path):
                yield Entry(video, video.removeprefix(path.rstrip("/") + "/"))

    def _listed(self, manifest: str) -> Iterator[Entry]:
        root = storage.place(self.root) if self.root else storage.parent(manifest)
        groups = [{_plain(self.column)}] if self.column else _PATH_COLUMNS
        column = None
        for where, row in read_rows(manifest, lambda name: any(_plain(name) in group for group in groups)):
            column = column or (self.column if self.column in row else _path_column(row, groups, manifest))
            columns = {_free_name(name, row): value for name, value in row.items()}
            if not isinstance(cell := row.get(column), str) or not (cell := cell.strip()):
                yield Entry(manifest, str(cell), columns, f"There is no video's path in {where}.")
            elif storage.is_remote(path := storage.place(cell)) or Path(path).is_absolute():
                yield Entry(path, path, columns)
            else:
                yield Entry(storage.place(f"{root.rstrip('/')}/{path}"), path, columns)
        if not column:
            raise CamcueError(f"{manifest} lists no videos below its header.")


def _is_manifest(path: str) -> bool:
    return storage.suffix(storage.place(path)) in TABLE_SUFFIXES and not Path(path).is_dir()


def _path_column(row: Row, groups: Sequence[set[str]], manifest: str) -> str:
    for group in groups:
        if len(names := [name for name in row if _plain(name) in group]) == 1:
            return names[0]
        if names:
            break
    raise CamcueError(
        f"Choose the column of {manifest} that names the videos with --column; it has {', '.join(row)[:300]}."
    )


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _free_name(name: str, row: Row) -> str:
    """A manifest's `start` becomes `manifest_start`, in every format alike."""
    free = as_text(name)
    while free in _TAKEN or (free != name and free in row):
        free = f"manifest_{free}"
    return free
