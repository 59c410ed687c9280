"""The files that a folder or a pattern stands for, here or behind a URL."""

import glob
import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from camcue import storage
from camcue.errors import CamcueError

logger = logging.getLogger(__name__)

VIDEO_SUFFIXES = {
    ".3gp", ".avi", ".dv", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4",
    ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv", ".y4m",
}  # fmt: skip


def find_videos(paths: Iterable[Path]) -> list[Path]:
    """The files among `paths`, and the videos in and below its folders, other than hidden ones."""
    return list(dict.fromkeys(Path(video) for path in paths for video in videos_in(str(path))))


def videos_in(place: str) -> Iterator[str]:
    """The videos in and below a folder, in the order of their names; any other place stands for itself."""
    found = False
    for video in _walk_remote(place) if storage.is_remote(place) else _walk(place):
        found = True
        yield video
    if not found:
        raise CamcueError(f"There are no videos in {place}.")


def matches(pattern: str) -> list[str] | None:
    """None if it is no pattern: a name that exists, or that matches nothing and has no `*`, means itself."""
    if not glob.has_magic(pattern) or os.path.lexists(pattern):
        return None
    if storage.is_remote(pattern):
        with storage.remote(pattern) as (files, path):
            if files.exists(path):
                return None
            found = [_url(pattern, path, match) for match in files.glob(path) if not _hidden(match, path)]
    else:
        folder = next(folder for folder in Path(pattern).parents if folder.is_dir())  # may hold brackets
        rest = str(Path(pattern).relative_to(folder))
        names = glob.glob(rest, root_dir=folder, recursive=True)  # noqa: PTH207 (pathlib takes hidden files)
        found = [str(folder / name) for name in names]
    if not found and "*" in pattern:
        raise CamcueError(f"Nothing matches {pattern}.")
    return sorted(found) or None


def _walk(place: str) -> Iterator[str]:
    if not Path(place).is_dir():
        yield place
        return
    try:
        with os.scandir(place) as entries:
            visible = (entry for entry in entries if not entry.name.startswith("."))
            names = sorted((e.name, e.is_dir()) for e in visible if not (e.is_symlink() and e.is_dir()))
    except PermissionError:
        logger.warning("camcue: %s cannot be read, and is left out.", place)
        return
    for name, is_folder in names:
        if is_folder or storage.suffix(name) in VIDEO_SUFFIXES:
            yield from _walk(str(Path(place, name)))


def _walk_remote(url: str) -> list[str]:
    with storage.remote(url) as (files, path):
        if storage.suffix(url) in VIDEO_SUFFIXES or not files.isdir(path):
            return [url]
        found = (file for file in sorted(files.find(path)) if not _hidden(file, path))
        return [_url(url, path, file) for file in found if storage.suffix(file) in VIDEO_SUFFIXES]


def _hidden(found: str, path: str) -> bool:
    return any(part.startswith(".") for part in set(found.split("/")) - set(path.split("/")))


def _url(url: str, path: str, other: str) -> str:
    """`url` with `other` for its `path`. It keeps what fsspec strips: a host, or an archive after `::`."""
    protocols, _, rest = url.partition("://")
    location, chained, archive = rest.partition("::")
    own = f"{protocols}://{location}"
    return own[: own.rfind(path)] + other + chained + archive
