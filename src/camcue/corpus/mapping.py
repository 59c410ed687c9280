"""Labelling as a step of `datasets.map`."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from camcue import storage
from camcue.corpus.tasks import Outcome, Settings, Task
from camcue.corpus.worker import Worker
from camcue.errors import CamcueError, ModelError
from camcue.motion.exports.records import as_text


class RowLabeller:
    """For `dataset.map(RowLabeller("video"))`. Adds `camera_motion` and `camera_error`.

    `column` holds paths, URLs or undecoded `Video`s. `camera_motion` is the list of a video's rows, which is
    empty where `camera_error` gives a reason. It pickles small, and loads the model once in each process.
    """

    def __init__(
        self,
        column: str = "video",
        *,
        backbone: str = "tracks",
        checkpoint: str | None = None,
        weights: str | None = None,
    ) -> None:
        self._column, self._settings = column, Settings(backbone, checkpoint, weights)
        worker = Worker(self._settings)
        self._model = worker.model()  # in the pickle, so that `datasets` caches each model's results apart
        self._workers = {os.getpid(): worker}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_workers": {}}

    def __call__(self, row: Mapping[str, Any]) -> dict[str, Any]:
        import pyarrow as pa  # slow to load

        from camcue.motion.exports.parquet import SCHEMA, to_batch

        if isinstance(video := row[self._column], list):
            raise CamcueError("A RowLabeller takes one row at a time; leave out `batched`.")
        name, outcome = self._label(video)
        rows = to_batch(own | {"video": name} for own in outcome.rows).to_pylist()
        fields = [field for field in SCHEMA if field.name != "error"]
        added = {
            "camera_motion": pa.array([rows], pa.list_(pa.struct(fields))),
            "camera_error": pa.array([outcome.error and as_text(outcome.error)], pa.string()),
        }
        # A stored dataset, whose rows are lazy, needs Arrow's types: it would guess them from its first
        # rows, and fail at the first error. A streamed one hands the values straight to its reader.
        return {name: value[0].as_py() for name, value in added.items()} if isinstance(row, dict) else added

    def _label(self, video: Any) -> tuple[str, Outcome]:
        path, contents = (video["path"], video["bytes"]) if isinstance(video, dict) else (video, None)
        name = storage.place(path or "video")
        if not path and contents is None:
            return name, Outcome(name, self._model, error="The row has no video.")
        worker = self._workers.setdefault(os.getpid(), Worker(self._settings, threads=1))
        if contents is None:
            outcome = worker(Task(storage.absolute(name)))
        else:
            with TemporaryDirectory(prefix="camcue-") as folder:
                copy = Path(folder, storage.name(name))
                copy.write_bytes(contents)
                outcome = worker(Task(str(copy)))
        if outcome.model != self._model:
            raise ModelError("The model has changed since this RowLabeller was made.")
        return name, outcome
