"""Three descriptions of a clip from the same frames and model: baseline, filmmaker and injected."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np

from camcue.errors import VideoError
from camcue.language.contract import Request, VideoLLM
from camcue.language.guidance import cues
from camcue.language.parts import PART_S, Part, segments_between, split_shots
from camcue.language.prompts import prompts
from camcue.motion.timeline import Timeline
from camcue.video.decode import frames_at

COLUMNS = ("baseline", "filmmaker", "injected")
MAX_PARTS = 24
_FRAMES_PER_S = 2
_LONG_SIDE_PX = 512
_PART_WORDS = (30, 80)  # the least and the most that one part is given
_CLIP_WORDS = 160

# "prompt": the moves as a plain sentence in the prompt. "decoding": that, and guided decoding.
Guidance = Literal["off", "prompt", "decoding"]


@dataclass(frozen=True)
class Descriptions:
    """The texts so far. With several parts, each has a paragraph that opens with its time range."""

    texts: dict[str, str]  # by column
    prompts: dict[str, str]  # by column, of the parts begun so far
    forced_words: int  # of the injected text
    guidance: Guidance  # what the back end could apply


def sample_frames(
    video: str | PathLike[str], shots: Timeline | Sequence[tuple[float, float]], model: VideoLLM
) -> tuple[Part, ...]:
    """Decode the frames that `model` will see, given a timeline or each shot's (start_s, end_s)."""
    if isinstance(shots, Timeline):
        shots = [(shot[0].start, shot[-1].end) for shot in shots.shots()]
    ranges_s = split_shots(shots)
    if len(ranges_s) > MAX_PARTS:
        raise VideoError(
            f"{Path(video).name} is too long to describe: it has {len(ranges_s)} shots or "
            f"{PART_S} s stretches, and the limit is {MAX_PARTS}."
        )
    # Parts share twice the frames of one, so that the wait grows slowly with their number.
    most = min(model.max_frames, 2 * model.max_frames // len(ranges_s))
    wanted_s = []
    for start_s, end_s in ranges_s:
        # Qwen fuses frames in twos.
        pairs = max(min(round((end_s - start_s) * _FRAMES_PER_S / 2), most // 2), 1)
        wanted_s.append(np.linspace(start_s, end_s, 4 * pairs + 1)[1::2])
    frames, times_s = frames_at(Path(video), np.concatenate(wanted_s), _LONG_SIDE_PX)
    edges = np.cumsum([len(times) for times in wanted_s])[:-1]
    pieces = zip(ranges_s, np.split(times_s, edges), np.split(frames, edges), strict=True)
    return tuple(Part(*range_s, times, pictures) for range_s, times, pictures in pieces)


def stream_descriptions(
    model: VideoLLM, frames: Sequence[Part], timeline: Timeline, guidance: bool = True
) -> Generator[Descriptions, None, None]:
    """Yield the texts as they grow; the last snapshot is the result. Closing the generator stops the work."""
    applied: Guidance = "off" if not guidance else "decoding" if model.guides_decoding else "prompt"
    words = int(np.clip(_CLIP_WORDS // len(frames), *_PART_WORDS))
    latest = Descriptions(dict.fromkeys(COLUMNS, ""), dict.fromkeys(COLUMNS, ""), 0, applied)
    for part in frames:
        segments = segments_between(timeline, part.start_s, part.end_s)
        asked = prompts(segments, guidance)
        guided = {"injected": cues(segments)} if applied == "decoding" else {}
        requests = [Request(asked[column], words, guided.get(column)) for column in COLUMNS]

        lead = ("" if part is frames[0] else "\n\n") + (part.stamp if len(frames) > 1 else "")
        latest = start = Descriptions(
            {column: latest.texts[column] + lead for column in COLUMNS},
            {column: latest.prompts[column] + lead + asked[column] for column in COLUMNS},
            latest.forced_words,
            applied,
        )
        yield latest  # the prompts can be shown while the frames are encoded
        with closing(model.write(part, requests)) as stream:
            for drafts in stream:
                texts = {c: start.texts[c] + draft.text for c, draft in zip(COLUMNS, drafts, strict=True)}
                forced_words = start.forced_words + sum(draft.forced_words for draft in drafts)
                latest = Descriptions(texts, start.prompts, forced_words, applied)
                yield latest
