"""Markdown, for reports and cards."""

import re
from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def plain(text: str) -> str:
    """A user's words on one line, to be shown as they are and not read as markup."""
    return re.sub(r"([\\`*_\[\]<>&|#$~!])", r"\\\1", " ".join(text.split()))
