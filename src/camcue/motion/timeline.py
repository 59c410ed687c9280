"""What the camera does over a clip: labelled segments, and the spans they merge into."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from statistics import fmean, median
from typing import Any, Self

from camcue.motion.pace import speed_words, steadiness_word
from camcue.motion.vocabulary import AXES, axis_moves

ROW_FORMAT = 1

_parse_rate = lru_cache(Fraction)  # a corpus has millions of rows and a few rates


@dataclass(frozen=True)
class Segment:
    """About a second of one shot. Times are seconds from the clip's first frame; `end` is exclusive."""

    shot: int
    start: float
    end: float
    labels: tuple[str, ...]  # empty where nothing could be measured
    scores: Mapping[str, float]  # every primitive's probability; all 0 where nothing could be measured
    rates: Mapping[str, float] = field(default_factory=dict)  # per second along `AXES`; 0 where not labelled
    shake: float | None = None  # the picture's tremor, in long sides; None where not measured

    @classmethod
    def merged(cls, held: Sequence[Self], labels: tuple[str, ...]) -> Self:
        """Consecutive segments as one, with their mean scores and rates and their median shake."""
        scores, rates = _means([one.scores for one in held]), _means([one.rates for one in held])
        return cls(held[0].shot, held[0].start, held[-1].end, labels, scores, rates, median_shake(held))

    @property
    def confidence(self) -> float:
        """The mean score of the labels; 0 where there are none."""
        return fmean([self.scores[name] for name in self.labels] or [0.0])

    @property
    def speeds(self) -> dict[str, str]:
        """`slow`, `medium` or `fast` for each labelled move."""
        return speed_words(self.labels, self.rates)

    @property
    def steadiness(self) -> str | None:
        """`steady`, `handheld` or `shaky`."""
        return steadiness_word(self.shake)


def median_shake(segments: Sequence[Segment]) -> float | None:
    shakes = [segment.shake for segment in segments if segment.shake is not None]
    return median(shakes) if shakes else None


def _means(values: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {name: fmean([each.get(name, 0.0) for each in values]) for name in values[0]}


def labelled_rates(labels: tuple[str, ...], rates: Sequence[float]) -> dict[str, float]:
    """A segment's `rates`, from those along all `AXES`: the others hold only noise and shake."""
    moves = axis_moves(labels)
    named = zip(AXES.items(), rates, strict=True)
    return {axis: rate if names[rate > 0] in moves else 0.0 for (axis, names), rate in named}


@dataclass(frozen=True)
class Span:
    """Consecutive segments of one shot that hold the same labels."""

    shot: int
    start: float
    end: float
    labels: tuple[str, ...]
    confidence: float  # the mean score of the labels; 0 where there are none
    speeds: Mapping[str, str] = field(default_factory=dict)  # as a segment's, from the mean rates
    steadiness: str | None = None  # as a segment's, from the median shake

    @classmethod
    def over(cls, held: Sequence[Segment]) -> Self:
        one = Segment.merged(held, held[0].labels)
        return cls(one.shot, one.start, one.end, one.labels, one.confidence, one.speeds, one.steadiness)

    @property
    def caption(self) -> str:
        """The span for people to read: `slow pan left + tilt up, handheld`. The usual goes unsaid."""
        moves = (f"{self.speeds.get(name, 'medium')} {name}".removeprefix("medium ") for name in self.labels)
        hold = "" if self.steadiness in (None, "steady") else f", {self.steadiness}"
        return (" + ".join(moves).replace("_", " ") or "unknown") + hold


@dataclass(frozen=True)
class Timeline:
    """A clip's segments in order, without gaps. Iterating gives the segments."""

    video: str
    backbone: str
    segments: tuple[Segment, ...]
    fps: Fraction | None = None  # the clip's nominal frame rate

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, Any]]) -> Self:
        """The inverse of `rows()`."""
        segments = (
            Segment(
                row["shot"], row["start"], row["end"], tuple(row["labels"]), row["scores"], row["rates"],
                row.get("shake"),
            )
            for row in rows
        )  # fmt: skip
        fps = rows[0].get("fps")
        return cls(rows[0]["video"], rows[0]["backbone"], tuple(segments), _parse_rate(fps) if fps else None)

    def __iter__(self) -> Iterator[Segment]:
        return iter(self.segments)

    def __len__(self) -> int:
        return len(self.segments)

    def __str__(self) -> str:
        lines = [self.video]
        for shot, spans in groupby(self.spans(), key=lambda span: span.shot):
            lines.append(f"  shot {shot}")
            for span in spans:
                confidence = f"{span.confidence:.2f}" if span.labels else ""
                lines.append(
                    f"  {span.start:8.2f} - {span.end:7.2f} s  {span.caption:48} {confidence}".rstrip()
                )
        return "\n".join(lines)

    def shots(self) -> list[tuple[Segment, ...]]:
        """The segments of each shot."""
        return [tuple(group) for _, group in groupby(self.segments, key=lambda segment: segment.shot)]

    def spans(self) -> list[Span]:
        """The timeline with held moves merged."""
        return [Span.over(list(held)) for _, held in groupby(self.segments, key=lambda s: (s.shot, s.labels))]

    def rows(self) -> list[dict[str, Any]]:
        """One JSON-ready row for each segment."""
        return [
            {
                "video": self.video,
                "shot": segment.shot,
                "start": round(segment.start, 6),
                "end": round(segment.end, 6),
                "labels": list(segment.labels),
                "scores": {name: round(score, 4) for name, score in segment.scores.items()},
                "rates": {axis: round(rate, 4) for axis, rate in segment.rates.items()},
                "speeds": segment.speeds,
                "shake": None if segment.shake is None else round(segment.shake, 6),
                "steadiness": segment.steadiness,
                "fps": str(self.fps) if self.fps else None,
                "backbone": self.backbone,
                "format": ROW_FORMAT,
            }
            for segment in self.segments
        ]
