"""Places: local paths, URLs that fsspec opens, and Hub repositories. Local ones load neither library."""

import filecmp
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import file_digest, sha256
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from camcue.errors import CamcueError, ModelError

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

logger = logging.getLogger(__name__)


def place(text: str | os.PathLike[str]) -> str:
    """A path or URL in the one spelling that the other functions take."""
    text = os.fspath(text).removeprefix("file://")
    return text if is_remote(text) else str(Path(text))


def is_remote(place: str) -> bool:
    return bool(re.match(r"[\w+:-]{2,}://", place))


def absolute(place: str) -> str:
    return place if is_remote(place) else str(Path(place).absolute())


def split_archive(url: str) -> tuple[str, str]:
    """`zip://a.mp4::s3://b/c.zip` is `zip://a.mp4` and `::s3://b/c.zip`. Most URLs have no second part."""
    protocols, _, rest = url.partition("://")
    location, chained, archive = rest.partition("::")
    return f"{protocols}://{location}", chained + archive


def parent(place: str) -> str:
    if not is_remote(place):
        return str(Path(place).parent)
    own, archive = split_archive(place)
    return own[: own.rfind("/") + 1] + archive


def join(folder: str, path: str) -> str:
    if not is_remote(folder):
        return str(Path(folder, path))
    own, archive = split_archive(folder)
    return f"{own.removesuffix('/')}/{path}{archive}"


def name(place: str) -> PurePosixPath:
    """The file's own name: without folders, a query, or the archive around it (`zip://a.mp4::b.zip`)."""
    if is_remote(place):
        place = re.split(r"::|\?(?=\w+=)", place.partition("://")[2])[0]
    return PurePosixPath(Path(place).name)


def suffix(place: str) -> str:
    return name(place).suffix.lower()


def same(a: str, b: str) -> bool:
    return a == b or (Path(a).exists() and Path(b).exists() and Path(a).samefile(b))


@contextmanager
def remote(url: str) -> Iterator[tuple["AbstractFileSystem", str]]:
    """A URL's file system, and its path there."""
    from fsspec import url_to_fs

    try:
        yield url_to_fs(url)
    except FileNotFoundError as error:
        raise CamcueError(f"{url} does not exist, or cannot be reached.") from error
    except Exception as error:  # each store's client has errors of its own
        raise CamcueError(f"Cannot reach {url}: {' '.join(str(error).split()) or repr(error)}") from error


def version(place: str) -> str | None:
    """Changes when the file does. None if it is missing or empty."""
    if is_remote(place):
        with remote(place) as (files, path):
            files.invalidate_cache()
            try:  # not `exists`, to which a store that is down looks empty
                return str(files.checksum(path)) if files.size(path) != 0 else None
            except FileNotFoundError:
                return None
    try:
        status = Path(place).stat()
    except (OSError, ValueError):
        return None
    return f"{status.st_size} {status.st_mtime_ns}" if status.st_size else None


def files_sha256(files: Iterable[Path]) -> str:
    whole = sha256()
    for file in files:
        with file.open("rb") as stream:
            whole.update(file_digest(stream, "sha256").digest())
    return whole.hexdigest()


@contextmanager
def local_copy(place: str, on_progress: Callable[[], None] = lambda: None) -> Iterator[Path]:
    """The file itself if it is local, or else a temporary download of the same name."""
    if not is_remote(place):
        yield Path(place)
        return
    from fsspec.callbacks import Callback

    with TemporaryDirectory(prefix="camcue-") as folder:
        copy = Path(folder, name(place))
        with remote(place) as (files, path):
            files.get_file(path, str(copy), callback=Callback(hooks={"": lambda *_: on_progress()}))
        yield copy


def local_folder(
    id_or_folder: str | Path, patterns: Iterable[str], kind: str = "model", revision: str | None = None
) -> Path:
    """The folder itself, or the cached files of that Hub repository which match `patterns`."""
    if Path(name := str(id_or_folder)).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download  # slow to load

    try:
        return Path(snapshot_download(name, repo_type=kind, revision=revision, allow_patterns=list(patterns)))
    except (OSError, ValueError) as error:
        fault = ModelError if kind == "model" else CamcueError
        raise fault(f"{name} is neither a folder nor a {kind} on the Hub that can be reached.") from error


def staging(target: str) -> Path:
    """The local path beside which `target` is prepared: itself, or one in the cache for a URL."""
    path = Path(target)
    if is_remote(target):
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        path = cache / "camcue" / sha256(os.fsencode(target)).hexdigest()[:16] / name(target)
    elif path.is_dir():
        raise CamcueError(f"{target} is a folder; name a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def partial(target: str) -> Path:
    """The local file that holds `target` while it is written."""
    return Path(f"{staging(target)}.partial")


@contextmanager
def replacing(target: str, keep_old: Callable[[], bool] = lambda: False) -> Iterator[Path]:
    """Gives `partial(target)`, which takes the place of `target` if the block ends well.

    `keep_old` is asked then whether a `target` with other contents is to be kept under another name.
    """
    yield (file := partial(target))
    if version(target) and keep_old():
        with local_copy(target) as old:
            differs = not filecmp.cmp(old, file, shallow=False)
        if differs:
            logger.warning("camcue: The %s that was there is kept as %s.", target, _set_aside(target))
    if is_remote(target):
        with remote(target) as (files, there):
            files.makedirs(there.rpartition("/")[0], exist_ok=True)
            files.put_file(str(file), there)
        file.unlink()
    else:
        with file.open("ab") as written:
            os.fsync(written.fileno())  # or a power cut could leave the name on an empty file
        file.replace(target)


def _set_aside(place: str) -> str:
    """Under the first free name of `<name>.bak`, `<name>.bak2` and so on, which it gives."""
    endings = (f".bak{number if number > 1 else ''}" for number in count(1))
    ending = next(ending for ending in endings if not version(place + ending))
    if is_remote(place):
        with remote(place) as (files, path):
            files.cp_file(path, path + ending)  # `mv` would read the name as a pattern
    else:
        Path(place).replace(place + ending)
    return place + ending
