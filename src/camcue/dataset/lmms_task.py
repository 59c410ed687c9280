"""The functions of the exported lmms-eval task. It is copied there, and must not import camcue."""

import re
from pathlib import Path
from typing import Any

# A letter that stands alone, as in "B", "(B) pan-left" or "The answer is B.", but not the "A" of "A pan".
_LETTER = re.compile(r"\b(A(?! [a-z])|[BCD])\b")


def doc_to_visual(doc: dict[str, Any]) -> list[str]:
    return [str(Path(__file__).resolve().parents[1] / doc["video"])]


def doc_to_text(doc: dict[str, Any], lmms_eval_specific_kwargs: object = None) -> str:
    return doc["prompt"]


def process_results(doc: dict[str, Any], results: list[str]) -> dict[str, float]:
    letter = chosen_letter(results[0])
    return {"accuracy": float(letter == doc["answer"]), "unparsed": float(letter is None)}


def chosen_letter(reply: str) -> str | None:
    """None if the reply names no option, or several."""
    letters = set(_LETTER.findall(reply))
    return letters.pop() if len(letters) == 1 else None
