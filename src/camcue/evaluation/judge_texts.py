"""The texts to compare: the paper's three prompts unguided, and the guided text as a fourth."""

import inspect
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from camcue.corpus import find_videos
from camcue.dataset.schema import MANIFEST
from camcue.dataset.store import Dataset
from camcue.errors import CamcueError
from camcue.evaluation.answers import Remembering, part_digest
from camcue.language.contract import VideoLLM
from camcue.language.describe import sample_frames, stream_descriptions
from camcue.language.parts import segments_between
from camcue.language.prompts import prompts
from camcue.motion.timeline import Timeline
from camcue.storage import files_sha256

TEXTS = "baseline", "filmmaker", "injected", "guided"


@dataclass(frozen=True)
class Clip:
    name: str
    scene: str
    video: Path
    labels: tuple[str, ...] | None = None  # a dataset's, true of the whole clip


@dataclass(frozen=True)
class Described:
    clip: Clip
    truth: Timeline  # the predicted timeline, unless the clip has labels
    texts: Mapping[str, str]  # by `TEXTS`
    forced_words: int  # of the guided text


def find_clips(source: str, split: str, limit: int | None) -> Iterator[Clip]:
    """A dataset's segments, or the videos at a path. A segment's file lasts until the next is asked for."""
    path = Path(source)
    if path.exists() and not (path / MANIFEST).exists():
        yield from (Clip(str(video), str(video), video) for video in find_videos([path])[:limit])
        return
    dataset = Dataset(source)
    if not (samples := dataset.samples(split)):
        raise CamcueError(f"{source} has no segments in its {split} split.")
    with TemporaryDirectory() as scratch:
        video = Path(scratch, "segment.mp4")
        for sample in sorted(samples, key=lambda sample: sample.id)[:limit]:  # ids are digests: a fair sample
            video.write_bytes(dataset.video(sample.id))
            yield Clip(sample.id, sample.scene, video, sample.labels)


def describe_all(
    writer: Remembering[VideoLLM], clips: Iterator[Clip], label: Callable[[Path], Timeline]
) -> list[Described]:
    """The model is always given the predicted timeline, as in the demo."""
    return [_describe(writer, clip, label(clip.video)) for clip in tqdm(clips, "describing", leave=False)]


def _describe(writer: Remembering[VideoLLM], clip: Clip, timeline: Timeline) -> Described:
    parts = sample_frames(clip.video, timeline, writer.model)
    rules = files_sha256(sorted(Path(inspect.getfile(prompts)).parent.glob("*.py")))  # they steer the words
    shared = {"model": writer.record, "video": [part_digest(part) for part in parts], "rules": rules}
    seconds = [segments_between(timeline, part.start_s, part.end_s) for part in parts]

    def write(guidance: bool) -> tuple[dict[str, str], int]:
        (final,) = deque(stream_descriptions(writer.model, parts, timeline, guidance), maxlen=1)
        return final.texts, final.forced_words

    (unguided, _), (guided, forced_words) = writer.log.recall(
        [shared | {"guidance": on, "prompts": [prompts(s, on) for s in seconds]} for on in (False, True)],
        lambda missing: [write(asked["guidance"]) for asked in missing],
    )
    if clip.labels:
        timeline = replace(timeline, segments=tuple(replace(s, labels=clip.labels) for s in timeline))
    return Described(clip, timeline, {**unguided, "guided": guided["injected"]}, forced_words)
