"""An experiment's tables, as Markdown to read and as JSON that also says what made them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from camcue.evaluation.intervals import Interval
from camcue.markdown import table


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def __str__(self) -> str:
        cells = ([f"{x:.3f}" if isinstance(x, float | Interval) else x for x in row] for row in self.rows)
        return f"{self.title}:\n\n{table(self.header, cells)}"


@dataclass(frozen=True)
class Report:
    settings: Mapping[str, object]
    tables: Sequence[Table]

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.tables))

    def save(self, folder: Path, name: str) -> None:
        versions = {package: version(package) for package in ("camcue", "torch", "transformers")}
        (folder / f"{name}.json").write_text(
            json.dumps(asdict(self) | {"versions": versions}, indent=1) + "\n"
        )
        (folder / f"{name}.md").write_text(f"{self}\n")
