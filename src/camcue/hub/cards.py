"""What every card has."""

from huggingface_hub import CardData

from camcue.markdown import plain

PAPER = "[Geometry-Guided Camera Motion Understanding in VideoLLMs](https://arxiv.org/abs/2603.13119)"


def card(front_matter: CardData, *blocks: str) -> str:
    return "\n\n".join([f"---\n{front_matter.to_yaml()}\n---", *filter(None, blocks)]) + "\n"


def terms(license: str, credit: str | None) -> str:
    return (f"Credit: {plain(credit)}\n\n" if credit else "") + f"Licence: {plain(license)}."
