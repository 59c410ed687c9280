"""Timelines as one OpenTimelineIO sequence: a clip for each, with a marker on each span."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from camcue import storage
from camcue.errors import CamcueError
from camcue.motion.exports.records import as_text
from camcue.motion.timeline import Span, Timeline

if TYPE_CHECKING:
    from opentimelineio.schema import Clip

_TIMECODE = re.compile(r"(\d\d):([0-5]\d):([0-5]\d)([:;])(\d{2,3})")
_COLOURS = {
    "pan": "BLUE", "tilt": "CYAN", "roll": "PURPLE", "truck": "GREEN", "crane": "GREEN", "arc": "GREEN",
    "dolly": "RED", "zoom": "PINK",
}  # fmt: skip


@dataclass(frozen=True)
class Media:
    """What an editing program links a clip by."""

    url: str
    timecode: str | None = None  # of the first frame, where the file holds one
    duration_s: float | None = None


@dataclass(frozen=True)
class Sequencing:
    """By default no file is opened, and clips link by the videos' names as given."""

    locate: Callable[[str], Media] = Media
    start_timecode: str | None = None  # of the sequence; by default that of its first video

    def __post_init__(self) -> None:
        if self.start_timecode is not None and not _TIMECODE.fullmatch(self.start_timecode):
            raise CamcueError(f"{self.start_timecode} is not a timecode such as 01:00:00:00 or 01:00:00;00.")


def write_markers(timelines: Iterable[Timeline], file: Path, sequencing: Sequencing) -> None:
    import opentimelineio as otio

    track = otio.schema.Track("Video 1")
    sequence = otio.schema.Timeline(as_text(file.name.rsplit(".", 2)[0]), [track])  # less .otio.partial
    for timeline in timelines:
        if not (fps := timeline.fps):
            raise CamcueError(f"Markers need a frame rate, and the results of {timeline.video} have none.")
        media = sequencing.locate(timeline.video)
        if not len(track):
            start = _frame_number(sequencing.start_timecode or media.timecode, fps)
            sequence.global_start_time = otio.opentime.RationalTime(start, float(fps))
        track.append(_clip(timeline, fps, media))
    file.write_text(sequence.to_json_string(), "utf-8")


def _clip(timeline: Timeline, fps: Fraction, media: Media) -> "Clip":
    from opentimelineio import opentime, schema

    origin = _frame_number(media.timecode, fps)

    def frames(start_s: float, end_s: float) -> opentime.TimeRange:
        # On the media's own timecode. Both ends are rounded, not the length, so that nothing drifts.
        first, end = round(start_s * fps), round(end_s * fps)
        times = (opentime.RationalTime(count, float(fps)) for count in (origin + first, max(1, end - first)))
        return opentime.TimeRange(*times)

    spans, name = timeline.spans(), as_text(str(storage.name(timeline.video)))
    reference = schema.ExternalReference(
        as_text(media.url), frames(0, max(media.duration_s or 0, spans[-1].end))
    )
    reference.name = name
    clip = schema.Clip(name, reference, frames(spans[0].start, spans[-1].end))
    for span in spans:
        note = f"shot {span.shot}, confidence {span.confidence:.2f}"
        confidence = round(span.confidence, 6)
        metadata = {
            "Resolve_OTIO": {"Note": note, "Keywords": list(span.labels)},  # it keeps no `comment`
            "camcue": {"shot": span.shot, "labels": list(span.labels), "confidence": confidence},
        }
        clip.markers.append(
            schema.Marker(span.caption, frames(span.start, span.end), _colour(span), metadata, note)
        )
    return clip


def _colour(span: Span) -> str:
    return _COLOURS.get("".join(span.labels[:1]).partition("_")[0], "YELLOW")


def _frame_number(timecode: str | None, fps: Fraction) -> int:
    """OpenTimelineIO's own parser refuses every rate but SMPTE's, such as a camera's 120."""
    if not (match := _TIMECODE.fullmatch(timecode or "")):
        return 0
    minutes, whole_fps = 60 * int(match[1]) + int(match[2]), round(fps)
    # Drop-frame timecode skips two numbers in thirty at each minute but every tenth.
    drops = match[4] == ";" and fps.denominator == 1001 and whole_fps % 30 == 0
    skipped = drops * whole_fps // 15 * (minutes - minutes // 10)
    return (60 * minutes + int(match[3])) * whole_fps + int(match[5]) - skipped
