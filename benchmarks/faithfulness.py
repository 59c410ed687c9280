"""How well each column tells the timeline of real clips, and how much of the scene it keeps."""

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

import camcue
from camcue.language.describe import sample_frames, stream_descriptions
from camcue.language.faithfulness import check
from camcue.language.models import load_model

# Without a tagger: a thing is the last word of a run that follows a determiner and ends at a function word.
DETERMINER = r"a|an|the|his|her|its|their|some|several|various|two|three"
FUNCTION_WORD = (
    rf"{DETERMINER}|and|or|but|with|without|of|in|on|at|to|from|by|for|as|that|which|who|while|is|are|has|have"
    r"|near|next|behind|over|above|under|through|against|around|across|along|into|towards?|visible|\w+ly"
    r"|(?!building|ceiling)\w{3,}ing|\w{3,}ed"
    r"|(?:appear|show|showcase|feature|capture|begin|suggest|stand|remain|seem|move)s"
)
NOUN_PHRASE = re.compile(rf"\b(?:{DETERMINER})(?: (?!(?:{FUNCTION_WORD})\b)([a-z-]+))+")
NOT_THINGS = {"video", "scene", "shot", "frame", "camera", "view", "background", "foreground", "setting"}


def things(text: str) -> set[str]:
    """Roughly, the subjects and objects of a text."""
    return {word.removesuffix("s") for word in NOUN_PHRASE.findall(text.lower())} - NOT_THINGS


def tally(text: str, baseline: str, forced_words: int, timeline: camcue.Timeline) -> Counter[str]:
    result = check(text, timeline)
    words = {word.removesuffix("s") for word in re.findall(r"[a-z-]+", text.lower())}
    return Counter(
        named=len(result.named),
        moves=len(result.named + result.missed),
        contradicted=result.contradicted,
        phrases=len(result.phrases),
        forced=forced_words,
        words=len(text.split()),
        kept=len(things(baseline) & words),
        things=len(things(baseline)),
    )


def share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part}/{whole})" if whole else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .mp4 clips")
    parser.add_argument("--every", type=int, default=4, help="take every n-th clip in name order")
    parser.add_argument("--skip", type=int, default=0, help="after skipping this many")
    parser.add_argument("--model", help="a Hub id or folder")
    args = parser.parse_args()
    model = load_model(args.model)

    tallies: dict[str, list[Counter[str]]] = defaultdict(list)
    for clip in sorted(args.folder.glob("*.mp4"))[args.skip :: args.every]:
        timeline = camcue.label(clip)
        frames = sample_frames(clip, timeline, model)
        *_, guided = stream_descriptions(model, frames, timeline)
        *_, unguided = stream_descriptions(model, frames, timeline, guidance=False)
        texts = guided.texts | {"injected, guidance off": unguided.texts["injected"]}
        print(timeline, json.dumps(texts, indent=2), sep="\n", flush=True)
        for column, text in texts.items():
            forced_words = guided.forced_words if column == "injected" else 0
            tallies[column].append(tally(text, texts["baseline"], forced_words, timeline))

    print(f"\n{model.name}, {len(tallies['baseline'])} clips\n")
    print("| Text | Moves named | Phrases contradicted | Words forced | Most in a clip | Things kept |")
    print("|---" * 6 + "|")
    for column, clips in tallies.items():
        n = sum(clips, Counter[str]())
        most = max(clip["forced"] / clip["words"] for clip in clips)
        print(
            f"| {column} | {share(n['named'], n['moves'])} | {share(n['contradicted'], n['phrases'])} "
            f"| {share(n['forced'], n['words'])} | {most:.0%} | {share(n['kept'], n['things'])} |"
        )


if __name__ == "__main__":
    main()
