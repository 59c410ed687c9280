"""The stored format: what the manifest holds, and the columns of the Parquet files."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from camcue.dataset.sample import Sample
from camcue.motion.trajectory import CameraPath

DATASET_FORMAT = 1
MANIFEST, PLOT, SKIPPED = "camcue.json", "balance.png", "skipped.jsonl"
CONFIGS = SEGMENTS, QUESTIONS = "segments", "questions"  # each is a folder of shards

_SCALARS = ("scene", "source", "source_length", "augmentation", "depth", "lens_known")
_ARRAYS = ("source_frames", "source_times_s", "warps")


@dataclass(frozen=True)
class Manifest:
    source: str  # a `Source.kind`
    seed: int
    cap: int
    size_px: int
    primitives: tuple[str, ...]
    rules: dict[str, Any]  # the thresholds that made the labels
    before: dict[str, int]  # the source's segments of each combination
    skipped: int  # lines of `SKIPPED`


@dataclass(frozen=True)
class Question:
    id: str
    segment_id: str
    scene: str
    prompt: str  # the question, the lettered options and the instruction
    options: list[str]
    option_labels: list[list[str]]
    answer: str  # a letter


def arrow_schema(config: str) -> Any:
    """With the notes by which `datasets` and the Hub's viewer know a video."""
    from datasets import Features, List, Value, Video  # slow to load, and readers do without it

    text, number = Value("string"), Value("float64")
    if config == QUESTIONS:
        lists = {"options": List(text), "option_labels": List(List(text))}
        return Features({field.name: lists.get(field.name, text) for field in fields(Question)}).arrow_schema
    return Features(
        id=text,
        video=Video(decode=False),  # decoding would need torchcodec
        labels=List(text),
        times_s=List(number),
        poses_c2w=List(List(List(number))),
        intrinsics_px=List(List(number)),
        lens_known=Value("bool"),
        depth=number,
        scene=text,
        source=text,
        source_length=Value("int32"),
        source_frames=List(Value("int32")),
        source_times_s=List(number),
        augmentation=text,
        warps=List(List(List(number))),
    ).arrow_schema


def to_row(sample: Sample, video: bytes, size_px: int) -> dict[str, Any]:
    path = sample.path
    return {
        "id": sample.id,
        "video": {"bytes": video, "path": f"{sample.id}.mp4"},
        "labels": list(sample.labels),
        "times_s": path.times_s.tolist(),
        "poses_c2w": np.dstack([path.rotations_c2w, path.positions_xyz]).tolist(),
        "intrinsics_px": [[f, f, size_px / 2, size_px / 2] for f in (path.focals * size_px).tolist()],
        **{name: getattr(sample, name) for name in _SCALARS},
        **{name: getattr(sample, name).tolist() for name in _ARRAYS},
    }


def from_row(row: dict[str, Any], split: str, size_px: int) -> Sample:
    poses, focals = np.array(row["poses_c2w"]), np.array(row["intrinsics_px"])[:, 0] / size_px
    path = CameraPath(np.array(row["times_s"]), poses[..., :3], poses[..., 3], focals)
    rest = {name: row[name] for name in _SCALARS}
    rest |= {name: np.array(row[name]) for name in _ARRAYS}
    return Sample(tuple(row["labels"]), path, split=split, **rest)
