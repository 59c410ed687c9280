"""What results hold, in figures and as a plot."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from camcue import storage
from camcue.corpus.search import Query, runs
from camcue.errors import CamcueError
from camcue.motion.exports import Record

_UNKNOWN = "unknown"
_LENGTHS = ("under 2 s", "2 to 5 s", "5 to 10 s", "10 s or more")
_EDGES_S = (2, 5, 10)
_COLOURS = ("#c3d7ee", "#7fa9d8", "#2b6cb0", "#14375e")
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


@dataclass
class Tally:
    """Of one primitive."""

    videos: int = 0
    moves: int = 0
    seconds: list[float] = field(default_factory=lambda: [0.0] * len(_LENGTHS))  # by the move's length


class Summary:
    """A video that a manifest listed twice counts once."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.videos = self.failed = self.shots = 0
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self.holds_s: dict[str | None, float] = defaultdict(float)  # by steadiness
        self.unknown_s = 0.0
        seen = set()
        for record in records:
            if (key := hash((record.video, record.error, record.own_rows[0].get("start")))) not in seen:
                seen.add(key)
                self._add(record)

    @property
    def total_s(self) -> float:
        return sum(self.holds_s.values())

    def _add(self, record: Record) -> None:
        if record.error:
            self.failed += 1
            return
        timeline = record.timeline()
        self.videos += 1
        self.shots += len(timeline.shots())
        for segment in timeline:
            self.holds_s[segment.steadiness] += segment.end - segment.start
            self.unknown_s += 0 if segment.labels else segment.end - segment.start
        for name in {name for segment in timeline for name in segment.labels}:
            tally = self.tallies[name]
            tally.videos += 1
            for held in runs(timeline, Query((name,))):
                length_s = round(held[-1].end - held[0].start, 4)
                tally.moves += 1
                tally.seconds[bisect_right(_EDGES_S, length_s)] += length_s

    def _ranked(self) -> list[tuple[str, Tally]]:
        return sorted(self.tallies.items(), key=lambda item: (-sum(item[1].seconds), item[0]))

    def _share(self, seconds: float) -> float:
        return seconds / (self.total_s or 1)

    def _headline(self) -> str:
        counts = {"videos": self.videos, "shots": self.shots, "seconds": self.total_s, "failed": self.failed}
        return ", ".join(f"{name}: {count:,.0f}" for name, count in counts.items())

    def __str__(self) -> str:
        lines = [self._headline(), "", f"{'':12}{'seconds':>12}{'of time':>10}{'moves':>10}{'videos':>10}"]
        for name, tally in self._ranked():
            seconds = sum(tally.seconds)
            lines.append(
                f"{name:12}{seconds:12,.1f}{self._share(seconds):10.1%}{tally.moves:10,}{tally.videos:10,}"
            )
        holds = sorted(((hold, s) for hold, s in self.holds_s.items() if hold), key=lambda item: -item[1])
        for group in ([(_UNKNOWN, self.unknown_s)], holds):
            lines += [*(f"{name:12}{s:12,.1f}{self._share(s):10.1%}" for name, s in group if s), ""]
        return "\n".join(lines).rstrip()

    def plot(self, target: str) -> None:
        """Each primitive's share of the time, by how long it is held."""
        from matplotlib.figure import Figure  # slow to load

        if (suffix := storage.suffix(target := storage.place(target))) not in _PLOT_SUFFIXES:
            raise CamcueError(f"End the name of the plot {target} with {', '.join(_PLOT_SUFFIXES)}.")
        ranked = self._ranked()
        figure = Figure((8, 1.8 + 0.28 * len(ranked)), layout="constrained")
        axes = figure.subplots()
        for index, (length, colour) in enumerate(zip(_LENGTHS, _COLOURS, strict=True)):
            lefts = [100 * self._share(sum(tally.seconds[:index])) for _, tally in ranked]
            widths = [100 * self._share(tally.seconds[index]) for _, tally in ranked]
            axes.barh([name for name, _ in ranked], widths, left=lefts, color=colour, label=length)
        axes.set(title=self._headline(), xlabel="% of the time; a second may hold several moves")
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(title="held for", loc="outside right upper", frameon=False)
        with storage.replacing(target) as file:
            figure.savefig(file, format=suffix[1:], dpi=120)
