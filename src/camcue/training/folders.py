"""A run's folder: whose it is, and files that a kill cannot leave half written."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import torch

from camcue.errors import CamcueError
from camcue.training.processes import processes

_RECORD = "recipe.json"


def claim(folder: Path, settings: Mapping[str, object]) -> None:
    """Record `settings` (JSON) in a new `folder`, or make sure that it holds a run with these very ones."""
    record, wanted = folder / _RECORD, json.loads(json.dumps(settings))
    with processes().main_process_first():
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            folder.mkdir(parents=True, exist_ok=True)
            record.write_text(json.dumps(wanted, indent=1) + "\n")
    held = "something other than this run"
    with suppress(OSError, ValueError, TypeError):
        found = json.loads(record.read_bytes())
        if found == wanted:
            return
        changed = [name for name in found | wanted if found.get(name) != wanted.get(name)]
        held = f"a run that differs from this one in {', '.join(changed)}"
    raise CamcueError(f"{folder} holds {held}; choose an empty folder.")


def save_whole(value: object, file: Path) -> None:
    """Save so that a kill leaves the old file or the new one, never half of either."""
    partial = file.with_suffix(f".{os.getpid()}.partial")  # two runs may fill one cache
    torch.save(value, partial)
    partial.replace(file)
