"""The calls that most users need. Importing this loads neither torch nor transformers."""

from __future__ import annotations

import os
from collections import deque
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from camcue.errors import CamcueError
from camcue.motion.timeline import Timeline

if TYPE_CHECKING:
    from camcue.labelling import Labeller
    from camcue.language.contract import VideoLLM


@dataclass(frozen=True)
class Described:
    """A clip's timeline, and its texts and their prompts under `baseline`, `filmmaker` and `injected`."""

    timeline: Timeline
    descriptions: dict[str, str]
    prompts: dict[str, str]
    model: str
    guidance: str  # what was applied to the injected text: "decoding", "prompt" or "off"
    frame_times: tuple[float, ...]  # of the frames that the model saw, in seconds


def label(
    path: str | os.PathLike[str],
    *,
    backbone: str = "tracks",
    checkpoint: str | None = None,
    weights: str | None = None,
) -> Timeline:
    """What the camera does in each second of the video at `path`.

    `checkpoint` is a folder or Hub id that replaces the shipped classifier, and `weights` a file or Hub
    id of VGGT's. The models stay loaded for the next call. Raises `VideoError` or `ModelError`.
    """
    return _labeller(backbone, checkpoint, weights)(path)


def label_poses(
    path: str | os.PathLike[str],
    *,
    camera: str | None = None,
    fps: float | None = None,
    depth: float | None = None,
) -> Timeline:
    """What the camera does in each second of the pose file at `path`, by rule. Needs no model.

    `camera` chooses one of MultiCamVideo's, `fps` is the poses a second of a file without times, and
    `depth` is the scene's typical depth in the file's units. Raises `CamcueError`.
    """
    from camcue.motion.seconds import label_file

    timeline, *others = label_file(Path(path), camera, fps, depth)
    if others:
        raise CamcueError(f"{Path(path).name} holds {len(others) + 1} cameras; choose one with `camera`.")
    return timeline


def describe(
    path: str | os.PathLike[str],
    *,
    model: str | None = None,
    server: str | None = None,
    guidance: bool = True,
    timeline: Timeline | None = None,
) -> Described:
    """Three descriptions of the video at `path` from one VideoLLM, the third with its timeline injected.

    `model` is a Hub id or folder, or the name of a model on the OpenAI-compatible `server`. Without
    `guidance` the third prompt is the paper's alone. `timeline` defaults to `label(path)`.
    """
    from camcue.language.describe import sample_frames, stream_descriptions

    timeline = timeline or label(path)
    videollm = _videollm(model, server)
    parts = sample_frames(path, timeline, videollm)
    (final,) = deque(stream_descriptions(videollm, parts, timeline, guidance), maxlen=1)
    times_s = tuple(float(time_s) for part in parts for time_s in part.times_s)
    return Described(timeline, final.texts, final.prompts, videollm.name, final.guidance, times_s)


@lru_cache(maxsize=1)
def _labeller(backbone: str, checkpoint: str | None, weights: str | None) -> Labeller:
    from camcue.labelling import Labeller

    return Labeller(backbone, checkpoint, weights)


@lru_cache(maxsize=1)
def _videollm(name: str | None, server: str | None) -> VideoLLM:
    from camcue.language.models import load_model

    return load_model(name, server)
