"""What the camera does over a clip: labelled segments, and the spans they merge into."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import fmean
from typing import Any

from camcue.motion.vocabulary import AXES, axis_moves

ROW_FORMAT = 1


@dataclass(frozen=True)
class Segment:
    """About a second of one shot. Times are seconds from the clip's first frame; `end` is exclusive."""

    shot: int
    start: float
    end: float
    labels: tuple[str, ...]  # empty where nothing could be measured
    scores: Mapping[str, float]  # every primitive's probability; all 0 where nothing could be measured
    rates: Mapping[str, float] = field(default_factory=dict)  # per second along `AXES`; 0 where not labelled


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

    @property
    def caption(self) -> str:
        """The labels for people to read: `pan left + tilt up`."""
        return " + ".join(self.labels).replace("_", " ") or "unknown"


@dataclass(frozen=True)
class Timeline:
    """A clip's segments in order, without gaps. Iterating gives the segments."""

    video: str
    backbone: str
    segments: tuple[Segment, ...]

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
                    f"  {span.start:8.2f} - {span.end:7.2f} s  {span.caption:40}{confidence}".rstrip()
                )
        return "\n".join(lines)

    def shots(self) -> list[tuple[Segment, ...]]:
        """The segments of each shot."""
        return [tuple(group) for _, group in groupby(self.segments, key=lambda segment: segment.shot)]

    def spans(self) -> list[Span]:
        """The timeline with held moves merged."""
        spans = []
        for (shot, labels), group in groupby(self.segments, key=lambda s: (s.shot, s.labels)):
            held = list(group)
            scores = [segment.scores[name] for segment in held for name in labels]
            spans.append(Span(shot, held[0].start, held[-1].end, labels, fmean(scores or [0.0])))
        return spans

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
                "backbone": self.backbone,
                "format": ROW_FORMAT,
            }
            for segment in self.segments
        ]
