"""What every back end is asked, and what it answers."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Protocol

from camcue.language.parts import Part


@dataclass(frozen=True)
class Request:
    """One text to write about a part."""

    prompt: str
    words: int  # the text stops at the first sentence's end after this many of the model's own
    # Guided decoding: the openings of the camera's sentences, in order. The model may say nothing else
    # about the camera. None leaves it free.
    cues: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Draft:
    """A text so far."""

    text: str = ""
    forced_words: int = 0


class Chat(Protocol):
    """A model that answers short questions."""

    name: str

    def reply(self, part: Part | None, prompts: Sequence[str], max_tokens: int) -> list[str]:
        """The likeliest reply to each prompt, about the frames if there are any. Nothing steers it."""
        ...


class VideoLLM(Chat, Protocol):
    """A model that writes about frames. Any number of threads may use it at once."""

    max_frames: int  # of one part
    guides_decoding: bool  # whether it obeys `Request.cues`

    def write(self, part: Part, requests: Sequence[Request]) -> Generator[list[Draft], None, None]:
        """Stream a draft for each request. Closing the generator stops the work."""
        ...
