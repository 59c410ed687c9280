"""What the experiments that train on a dataset have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from camcue.classifier.model import ClassifierConfig
from camcue.errors import CamcueError
from camcue.evaluation.report import Report, Table
from camcue.training.features import Split
from camcue.training.folders import claim
from camcue.training.loop import Fitting
from camcue.training.processes import processes

_SIZES = "layers", "width", "heads", "feedforward_width", "dropout"


@dataclass(frozen=True)
class Study:
    train: Split
    scored: Split
    folder: Path
    sizes: ClassifierConfig  # only its `_SIZES` count; the probe and the student take them too
    fitting: Fitting

    def __post_init__(self) -> None:
        width, heads = self.sizes.width, self.sizes.heads
        if width % 2 or width % heads:
            raise CamcueError(f"A width must be even and a multiple of the {heads} heads, unlike {width}.")

    @property
    def primitives(self) -> tuple[str, ...]:
        return self.train.dataset.manifest.primitives

    @property
    def writes(self) -> bool:
        """Whether this is the one process that leaves checkpoints and results."""
        return processes().is_main_process

    def resized(self, layers: int, width: int, heads: int) -> Self:
        sizes = replace(self.sizes, layers=layers, width=width, heads=heads, feedforward_width=2 * width)
        return replace(self, sizes=sizes)

    def claim(self, experiment: str, **particulars: object) -> dict[str, object]:
        """Takes the folder for this run, and returns all the settings on which its training depends."""
        settings = {"experiment": experiment, "train_sha256": self.train.sha256, **asdict(self.fitting)}
        settings |= {name: getattr(self.sizes, name) for name in _SIZES} | particulars
        claim(self.folder, settings)
        return settings

    def report(self, settings: Mapping[str, object], tables: Sequence[Table]) -> Report:
        """Saved under the name of the scored split, so that scoring another replaces nothing."""
        place = {"dataset": str(self.scored.dataset.folder), "scored_sha256": self.scored.sha256}
        report = Report({**settings, **place, "processes": processes().num_processes}, tables)
        if self.writes:
            report.save(self.folder, self.scored.name)
        return report
