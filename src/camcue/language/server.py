"""A VideoLLM behind an OpenAI-compatible server, such as vLLM or `transformers serve`."""

import os
import threading
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import openai

from camcue.errors import ModelError
from camcue.language.contract import Draft, Request
from camcue.language.parts import Part
from camcue.language.prose import MAX_TOKENS_PER_WORD, whole_sentences
from camcue.video.write import jpeg_url

_REFRESH_S = 0.2


class ServerModel:
    """Sends a part's frames as timed images, in one request for each text. Texts grow by sentences."""

    max_frames = 16
    guides_decoding = False  # the chat API can neither force words nor refuse them

    def __init__(self, name: str | None, url: str) -> None:
        self._url = public_url(url)
        with self._plain_errors():
            # Not OPENAI_API_KEY, the client's default, which must not go to somebody else's server.
            self._client = openai.OpenAI(base_url=url, api_key=os.environ.get("CAMCUE_API_KEY") or "none")
            self.name = name or self._only_model()

    def write(self, part: Part, requests: Sequence[Request]) -> Generator[list[Draft], None, None]:
        pictures = _pictures(part)
        drafts = [Draft()] * len(requests)
        stop = threading.Event()

        def follow(row: int) -> None:
            for text in self._ask(pictures, requests[row], stop):
                drafts[row] = Draft(text)

        pool = ThreadPoolExecutor(len(requests))
        try:
            running = {pool.submit(follow, row) for row in range(len(requests))}
            while running:
                done, running = wait(running, _REFRESH_S)
                for future in done:
                    future.result()
                yield list(drafts)
        finally:
            stop.set()
            pool.shutdown(wait=False)

    def reply(self, part: Part | None, prompts: Sequence[str], max_tokens: int) -> list[str]:
        pictures = _pictures(part) if part else []

        def ask(prompt: str) -> str:
            with self._plain_errors():
                answer = self._client.chat.completions.create(
                    model=self.name,
                    messages=_messages(pictures, prompt),
                    max_tokens=max_tokens,
                    temperature=0,
                )
            if not getattr(answer, "choices", None):  # the client passes on whatever a web server sends
                raise ModelError(f"The server at {self._url} did not answer as a chat model does.")
            return (answer.choices[0].message.content or "").strip()

        with ThreadPoolExecutor(len(prompts)) as pool:
            return list(pool.map(ask, prompts))

    def _ask(self, pictures: list[dict[str, Any]], request: Request, stop: threading.Event) -> Iterator[str]:
        with (
            self._plain_errors(),
            self._client.chat.completions.create(
                model=self.name,
                messages=_messages(pictures, request.prompt),
                max_tokens=MAX_TOKENS_PER_WORD * request.words + 64,  # room to finish a sentence
                temperature=0,
                stream=True,
            ) as chunks,
        ):
            answer = text = ""
            for choice in (choice for chunk in chunks for choice in chunk.choices):
                answer += (choice.delta.content or "") + (" " if choice.finish_reason else "")
                sentences = whole_sentences(answer)
                if stop.is_set() or len(set(sentences)) < len(sentences):  # closed, or looping
                    return
                yield (text := " ".join(sentences))
                if len(text.split()) >= request.words:
                    return
        if not text:
            raise ModelError(f"{self.name} at {self._url} answered without a whole sentence.")

    def _only_model(self) -> str:
        names = [model.id for model in self._client.models.list()]
        if len(names) != 1:
            raise ModelError(f"Name a model, as the server at {self._url} offers {len(names)}.")
        return names[0]

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except openai.APIConnectionError as error:
            raise ModelError(f"Cannot reach a server at {self._url}.") from error
        except openai.APIError as error:
            reason = " ".join(error.message.split())[:200].rstrip(".")
            raise ModelError(f"The server at {self._url} refused the request: {reason}.") from error


def public_url(url: str) -> str:
    """Without a password or a key, since errors and results are passed around."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


def _pictures(part: Part) -> list[dict[str, Any]]:
    pictures: list[dict[str, Any]] = []
    for time_s, frame in zip(part.times_s, part.frames, strict=True):
        pictures.append({"type": "text", "text": f"Video frame at {time_s - part.start_s:.1f} s:"})
        pictures.append({"type": "image_url", "image_url": {"url": jpeg_url(frame)}})
    return pictures


def _messages(pictures: list[dict[str, Any]], prompt: str) -> Any:
    return [{"role": "user", "content": [*pictures, {"type": "text", "text": prompt}]}]
