"""The parts of a card."""

import re
from collections.abc import Iterable, Sequence

from huggingface_hub import CardData

PAPER = "[Geometry-Guided Camera Motion Understanding in VideoLLMs](https://arxiv.org/abs/2603.13119)"


def card(front_matter: CardData, *blocks: str) -> str:
    return "\n\n".join([f"---\n{front_matter.to_yaml()}\n---", *filter(None, blocks)]) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def plain(text: str) -> str:
    """A user's words on one line, to be shown as they are and not read as markup."""
    return re.sub(r"([\\`*_\[\]<>&|#$~!])", r"\\\1", " ".join(text.split()))
