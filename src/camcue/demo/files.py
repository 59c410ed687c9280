"""Visitors' uploads and results: in one private folder, under unguessable names, for a short time."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from urllib.parse import quote

import gradio as gr
from fastapi import HTTPException, Request

from camcue.corpus.media import locate
from camcue.demo.limits import KEEP_BYTES, KEEP_MINUTES
from camcue.motion.exports import Sequencing, write_results
from camcue.motion.timeline import Timeline

_SUFFIXES = (".jsonl", ".csv", ".vtt", ".otio")
_SWEEP_EVERY_S = 60


@contextmanager
def swept_folder() -> Iterator[Path]:
    """Becomes Gradio's cache. Gradio's `delete_cache` would miss our own files and unfinished uploads."""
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
            size_bytes = sum(file.stat().st_size for file in (entry.iterdir() if entry.is_dir() else [entry]))
            found.append((entry.stat().st_mtime, size_bytes, entry))
    for changed_s, size_bytes, entry in sorted(found, reverse=True):
        room_bytes -= size_bytes
        if changed_s < before_s or room_bytes < 0:
            with suppress(OSError):
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()


def write_downloads(timeline: Timeline, clip: Path, folder: Path) -> dict[str, Path]:
    """The timeline in each format, by suffix, in a new folder inside `folder`."""
    stem = Path(timeline.video).stem[:50]  # within a name's 255 bytes in any script
    own = folder / secrets.token_hex(16)
    downloads = {suffix: own / f"{stem}.camcue{suffix}" for suffix in _SUFFIXES}
    media = replace(locate(str(clip)), url=clip.name)  # the visitor's own copy, to be relinked by name
    for target in downloads.values():
        write_results([timeline], target, sequencing=Sequencing(lambda _: media))
    return downloads


def file_url(path: Path) -> str:
    """Where Gradio serves a file of its cache, relative to the page."""
    return f"gradio_api/file={quote(path.as_posix())}"


def uploads_only(field: gr.File) -> gr.File:
    """Gradio would download a link that is given in place of a file, whatever its size."""

    async def accept(url_or_file_path: str | Path | None) -> str:
        if not Path(url_or_file_path or "").is_file():  # Gradio has checked that a path is in its cache
            raise gr.Error("Upload the clip itself; links are not fetched.", print_exception=False)
        return str(url_or_file_path)

    field.async_move_resource_to_block_cache = accept  # type: ignore[method-assign]
    return field


def refuse_proxying(request: Request) -> None:
    """Gradio's file route would also fetch any address for a visitor."""
    if "://" in request.path_params.get("path_or_url", ""):
        raise HTTPException(403, "Links are not fetched.")
