"""Visitors' clips: in one private folder, under unguessable names, and only while they are needed."""

import os
import secrets
import shutil
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from camcue.demo.limits import KEEP_BYTES, KEEP_MINUTES
from camcue.video.write import write_preview

_SWEEP_EVERY_S = 60
_PREVIEW_PX = 854


class Visit:
    """A clip in hand. Its upload and preview are deleted once no page or run refers to it."""

    def __init__(self, clip: Path, folder: Path) -> None:
        self.clip, place = clip, clip.resolve()  # a visitor names the path, and it may hold ".."
        uploaded = place.is_relative_to(folder)
        self._own = folder / place.relative_to(folder).parts[0] if uploaded else new_entry(folder)
        weakref.finalize(self, shutil.rmtree, self._own, ignore_errors=True)

    def preview(self) -> Path:
        """Made once, however often the switches change."""
        if not (preview := self._own / "preview.mp4").exists():
            self._own.mkdir(exist_ok=True)
            write_preview(self.clip, partial := new_entry(self._own), _PREVIEW_PX)
            partial.replace(preview)
        return preview


def new_entry(folder: Path) -> Path:
    return folder / secrets.token_hex(16)


@contextmanager
def swept_folder() -> Iterator[Path]:
    """Becomes Gradio's cache. Sweeping takes what no `Visit` did: an idle page's clip, a broken upload."""
    with TemporaryDirectory(prefix="camcue-", ignore_cleanup_errors=True) as name:
        folder, stopped = Path(name).resolve(), Event()
        os.environ["GRADIO_TEMP_DIR"] = str(folder)

        def keep_sweeping() -> None:
            while not stopped.wait(_SWEEP_EVERY_S):
                sweep(folder, before_s=time.time() - 60 * KEEP_MINUTES)

        Thread(target=keep_sweeping, daemon=True).start()
        try:
            yield folder
        finally:
            stopped.set()


def sweep(folder: Path, before_s: float, room_bytes: int = KEEP_BYTES) -> None:
    """Delete the entries of `folder` last changed before that time, and the oldest if room is short."""
    found = []
    for entry in folder.iterdir():
        with suppress(OSError):  # an upload may be renamed meanwhile
            size_bytes = sum(file.stat().st_size for file in (entry, *entry.rglob("*")) if file.is_file())
            found.append((entry.stat().st_mtime, size_bytes, entry))
    for changed_s, size_bytes, entry in sorted(found, reverse=True):
        room_bytes -= size_bytes
        if changed_s < before_s or room_bytes < 0:
            with suppress(OSError):
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
