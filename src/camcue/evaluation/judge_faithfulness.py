"""How well each text tells the camera's moves, and how much of the scene it keeps. No model is asked."""

import re
from collections import Counter
from collections.abc import Sequence

from camcue.evaluation.judge_texts import TEXTS, Described
from camcue.evaluation.report import Table
from camcue.language.faithfulness import check

_SHARES = {
    "Moves named": ("named", "moves"),
    "Phrases contradicted": ("contradicted", "phrases"),
    "Things kept": ("kept", "things"),
    "Words forced": ("forced", "words"),
}
# Without a tagger: a thing is the last word of a run that follows a determiner and ends at a function word.
_DETERMINER = r"a|an|the|his|her|its|their|some|several|various|two|three"
_FUNCTION_WORD = (
    rf"{_DETERMINER}|and|or|but|with|without|of|in|on|at|to|from|by|for|as|that|which|who|while|is|are|has|have"
    r"|near|next|behind|over|above|under|through|against|around|across|along|into|towards?|visible|\w+ly"
    r"|(?!building|ceiling)\w{3,}ing|\w{3,}ed"
    r"|(?:appear|show|showcase|feature|capture|begin|suggest|stand|remain|seem|move)s"
)
_NOUN_PHRASE = re.compile(rf"\b(?:{_DETERMINER})(?: (?!(?:{_FUNCTION_WORD})\b)([a-z-]+))+")
_NOT_THINGS = {"video", "scene", "shot", "frame", "camera", "view", "background", "foreground", "setting"}


def faithfulness_table(clips: Sequence[Described]) -> Table:
    rows = []
    for name in TEXTS:
        tallies = [_tally(clip, name) for clip in clips]
        n = sum(tallies, Counter[str]())
        most = max(tally["forced"] / max(tally["words"], 1) for tally in tallies)
        shares = [_share(n[part], n[whole]) for part, whole in _SHARES.values()]
        rows.append([name, *shares, f"{most:.0%}"])
    against = "true labels" if clips[0].clip.labels else "predicted timelines"
    title = f"Faithfulness of {len(clips):,} clips' texts to their {against}"
    return Table(title, ["Text", *_SHARES, "Most in a clip"], rows)


def _tally(clip: Described, name: str) -> Counter[str]:
    text, things = clip.texts[name], _things(clip.texts["baseline"])
    result = check(text, clip.truth)
    words = {word.removesuffix("s") for word in re.findall(r"[a-z-]+", text.lower())}
    return Counter(
        named=len(result.named),
        moves=len(result.named + result.missed),
        contradicted=result.contradicted,
        phrases=len(result.phrases),
        forced=clip.forced_words if name == "guided" else 0,
        words=len(text.split()),
        kept=len(things & words),
        things=len(things),
    )


def _things(text: str) -> set[str]:
    """Roughly, the subjects and objects of a text."""
    return {word.removesuffix("s") for word in _NOUN_PHRASE.findall(text.lower())} - _NOT_THINGS


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part}/{whole})" if whole else "none"
