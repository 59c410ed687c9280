"""Reading and writing a dataset. Its folder has the same layout on disk and on the Hub."""

import json
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from camcue.dataset.media import decode
from camcue.dataset.sample import SPLITS, Sample, combination
from camcue.dataset.schema import (
    CONFIGS,
    DATASET_FORMAT,
    MANIFEST,
    PLOT,
    QUESTIONS,
    SEGMENTS,
    SKIPPED,
    Manifest,
    Question,
    arrow_schema,
    from_row,
    to_row,
)
from camcue.errors import CamcueError
from camcue.motion.exports import Failure, write_results
from camcue.storage import local_folder

WORK = ".partial"  # in a dataset's folder: all that is not finished yet

# The Hub's viewer reads whole row groups, and so does `Dataset.video`. A segment is about 80 kB.
_GROUP_ROWS = {SEGMENTS: 16, QUESTIONS: 1024}
_SHARD_GROUPS = 256


class Dataset:
    """A dataset in a folder, or on the Hub, from where it is fetched once into the cache."""

    def __init__(self, id_or_folder: str | Path) -> None:
        patterns = MANIFEST, PLOT, *(f"{config}/*.parquet" for config in CONFIGS)
        self.folder = local_folder(id_or_folder, patterns, "dataset")
        try:
            settings = json.loads((self.folder / MANIFEST).read_bytes())
            if (version := settings.pop("format")) != DATASET_FORMAT:
                raise CamcueError(f"{id_or_folder} has format {version}; upgrade camcue to read it.")
            self.manifest = Manifest(**settings | {"primitives": tuple(settings["primitives"])})
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise CamcueError(
                f"{id_or_folder} is not a finished dataset: it has no usable {MANIFEST}."
            ) from error
        self._group = lru_cache(maxsize=1)(_videos_in_group)

    def __str__(self) -> str:
        lines = [str(self.folder)]
        for split in SPLITS:
            lines.append(f"  {split:11}" + "".join(f"{n:7} {name}" for name, n in self.counts(split).items()))
        if self.manifest.skipped:
            lines.append(f"  Files or seconds skipped: {self.manifest.skipped}; see {self.folder / SKIPPED}")
        return "\n".join(lines)

    def counts(self, split: str) -> dict[str, int]:
        samples = self.samples(split)
        return {
            "segments": len(samples),
            "scenes": len({sample.scene for sample in samples}),
            "combinations": len({sample.labels for sample in samples}),
            "questions": len(self.questions(split)),
        }

    def shards(self, config: str, split: str) -> list[Path]:
        return sorted((self.folder / config).glob(f"{split}-*.parquet"))

    def samples(self, *splits: str) -> list[Sample]:
        """Those of the named splits, or all, without reading any video."""
        rows = self._rows(SEGMENTS, splits)
        return [from_row(row, split, self.manifest.size_px) for split, row in rows]

    def questions(self, *splits: str) -> list[Question]:
        return [Question(**row) for _, row in self._rows(QUESTIONS, splits)]

    def video(self, segment_id: str) -> bytes:
        """An MP4 file. Quickest in the order of `samples`."""
        return self._group(*self._places[segment_id])[segment_id]

    def frames(self, segment_id: str) -> np.ndarray:
        """(FRAMES, size, size, 3) RGB."""
        return decode(self.video(segment_id))

    @cached_property
    def _places(self) -> dict[str, tuple[Path, int]]:
        places: dict[str, tuple[Path, int]] = {}
        for shard in (shard for split in SPLITS for shard in self.shards(SEGMENTS, split)):
            with _open(shard) as file:
                for group in range(file.num_row_groups):
                    ids = file.read_row_group(group, ["id"])["id"].to_pylist()
                    places |= dict.fromkeys(ids, (shard, group))
        return places

    def _rows(self, config: str, splits: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        for split in splits or SPLITS:
            if split not in SPLITS:
                raise CamcueError(f"There is no split called {split}; choose from {', '.join(SPLITS)}.")
            for shard in self.shards(config, split):
                with _open(shard) as file:
                    table = file.read([name for name in file.schema_arrow.names if name != "video"])
                yield from ((split, row) for row in table.to_pylist())


def check_target(folder: Path, overwrite: bool) -> None:
    """Raises unless a dataset may be written there. Call it before any work."""
    if (folder / MANIFEST).exists():
        if not overwrite:
            raise CamcueError(f"{folder} already holds a dataset; pass --overwrite to replace it.")
    elif folder.exists() and any(folder.iterdir()) and not (folder / WORK).exists():
        raise CamcueError(f"{folder} holds other files; name a new or empty folder.")


def write_dataset(
    folder: Path,
    manifest: Manifest,
    samples: Sequence[Sample],
    video_of: Callable[[str], bytes],
    skipped: Sequence[Failure] = (),
) -> None:
    """A dataset that was there stays whole until the new one is; then it goes, with its questions."""
    from camcue.dataset.plots import plot_balance  # slow to load

    staged = _staging(folder)
    for split in SPLITS:
        chosen = tqdm([s for s in samples if s.split == split], f"Packing {split}", leave=False, disable=None)
        rows = (to_row(sample, video_of(sample.id), manifest.size_px) for sample in chosen)
        _write_shards(staged, SEGMENTS, split, rows)
    after = Counter(combination(sample.labels) for sample in samples)
    plot_balance(manifest.before, after, manifest.primitives, staged / PLOT)
    write_results(skipped, staged / SKIPPED)
    (staged / MANIFEST).write_text(
        json.dumps({"format": DATASET_FORMAT, **asdict(manifest)}, indent=1) + "\n"
    )
    (folder / MANIFEST).unlink(missing_ok=True)
    _move_in(staged, folder, [*CONFIGS, PLOT, SKIPPED, MANIFEST])
    shutil.rmtree(folder / WORK)


def write_questions(folder: Path, questions: Mapping[str, Sequence[Question]]) -> None:
    """Replace a dataset's questions with those of each split."""
    staged = _staging(folder)
    for split, asked in questions.items():
        _write_shards(staged, QUESTIONS, split, map(asdict, asked))
    _move_in(staged, folder, [QUESTIONS])
    if not any((folder / WORK).iterdir()):
        (folder / WORK).rmdir()


def _staging(folder: Path) -> Path:
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    return Path(mkdtemp(dir=folder / WORK))


def _move_in(staged: Path, folder: Path, names: Sequence[str]) -> None:
    for name in names:
        if (folder / name).is_dir():
            shutil.rmtree(folder / name)
        if (staged / name).exists():
            (staged / name).replace(folder / name)
    staged.rmdir()


def _write_shards(folder: Path, config: str, split: str, rows: Iterable[dict[str, Any]]) -> None:
    schema, remaining = arrow_schema(config), iter(rows)
    groups = iter(lambda: list(islice(remaining, _GROUP_ROWS[config])), [])
    (folder / config).mkdir(exist_ok=True)
    for index, first in enumerate(groups):
        shard = folder / config / f"{split}-{index:05}.parquet"
        with pq.ParquetWriter(shard, schema, write_page_index=True) as writer:
            for group in chain([first], islice(groups, _SHARD_GROUPS - 1)):
                writer.write_table(pa.Table.from_pylist(group, schema))


def _open(shard: Path) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(shard)
    except pa.ArrowInvalid as error:
        raise CamcueError(f"{shard} is damaged or cut short.") from error


def _videos_in_group(shard: Path, group: int) -> dict[str, bytes]:
    with _open(shard) as file:
        rows = file.read_row_group(group, ["id", "video"]).to_pylist()
    return {row["id"]: row["video"]["bytes"] for row in rows}
