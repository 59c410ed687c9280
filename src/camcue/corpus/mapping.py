"""Labelling as a step of `datasets.map`."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from camcue import storage
from camcue.corpus.tasks import Outcome, Settings, Task
from camcue.corpus.worker import Worker
from camcue.errors import ModelError


class RowLabeller:
    """For `dataset.map(RowLabeller("video"))`, batched or not. Adds `camera_motion` and `camera_error`.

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
        self._workers = {os.getpid(): Worker(self._settings)}
        self._model = self._workers[
            os.getpid()
        ].model()  # so that `datasets` caches each model's results apart

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_workers": {}}

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        import pyarrow as pa

        from camcue.motion.exports.parquet import SCHEMA, to_batch
        from camcue.motion.exports.records import as_text

        videos = row[self._column]
        motions, errors = [], []
        for video in videos if isinstance(videos, list) else [videos]:
            name, outcome = self._label(video)
            motions.append(to_batch(own | {"video": name} for own in outcome.rows).to_pylist())
            errors.append(outcome.error and as_text(outcome.error))
        # Typed, since `datasets` would guess from the first rows, where a column may be all null.
        fields = [field for field in SCHEMA if field.name != "error"]
        return {
            "camera_motion": pa.array(motions, pa.list_(pa.struct(fields))),
            "camera_error": pa.array(errors, pa.string()),
        }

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
