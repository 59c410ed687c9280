"""Where sentences end, and when a text has begun to loop."""

import re

_REPEAT_WORDS = 5
_SENTENCE_END = re.compile(
    r"(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bDr)(?<!\bSt)(?<!\be\.g)(?<!\bi\.e)[.!?][\"\u201d')]*$"
)


def ends_sentence(text: str) -> bool:
    """Whether `text` could stop here."""
    return bool(_SENTENCE_END.search(text))


def repeats(text: str) -> bool:
    """Whether the last few words of `text` have come before."""
    words = re.findall(r"\w+", text.lower())
    return (
        len(words) > _REPEAT_WORDS and f" {' '.join(words[-_REPEAT_WORDS:])} " in f" {' '.join(words[:-1])} "
    )
