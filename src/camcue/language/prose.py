"""Where sentences end, and when a text has begun to loop."""

import re

MAX_TOKENS_PER_WORD = 4  # a text far past this is not prose, and is stopped
_REPEAT_WORDS = 5
_SENTENCE_END = re.compile(
    r"(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bDr)(?<!\bSt)(?<!\be\.g)(?<!\bi\.e)[.!?][\"\u201d')]*$"
)


def ends_sentence(text: str) -> bool:
    """Whether `text` could stop here."""
    return bool(_SENTENCE_END.search(text))


def whole_sentences(text: str) -> list[str]:
    """The sentences of a growing text, as far as a space shows that they have ended."""
    sentences, start = [], 0
    for space in re.finditer(r"\s+", text):
        if ends_sentence(sentence := text[start : space.start()]):
            sentences.append(" ".join(sentence.split()))
            start = space.end()
    return sentences


def repeats(text: str) -> bool:
    """Whether the last few words of `text` have come before."""
    words = re.findall(r"\w+", text.lower())
    return (
        len(words) > _REPEAT_WORDS and f" {' '.join(words[-_REPEAT_WORDS:])} " in f" {' '.join(words[:-1])} "
    )
