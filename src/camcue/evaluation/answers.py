"""What models have said, kept under all that was asked of them, so that nothing is asked twice."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from camcue.language.contract import Chat, VideoLLM
from camcue.language.local import LocalModel
from camcue.language.models import default_model, load_model, load_pretrained
from camcue.language.parts import Part
from camcue.language.revisions import model_record
from camcue.training.vision_cache import cache_vision

Model = TypeVar("Model", bound=Chat, covariant=True)
Asked = Mapping[str, Any]  # as JSON, everything on which an answer depends


class AnswerLog:
    """A JSONL file in a cache folder. It only grows, and several runs may share it."""

    def __init__(self, cache: Path) -> None:
        cache.mkdir(parents=True, exist_ok=True)
        self._file = cache / "answers.jsonl"
        self._file.touch()
        self._known: dict[str, Any] = {}
        for line in self._file.read_bytes().splitlines():
            with suppress(ValueError, KeyError, TypeError):  # cut short by a kill: it is asked again
                row = json.loads(line)
                self._known[_key(row["asked"])] = row["answer"]

    def recall(self, wanted: Sequence[Asked], ask: Callable[[list[Asked]], Sequence[Any]]) -> list[Any]:
        """The answer to each of `wanted`. `ask` is given those that have none yet, each once."""
        missing = {key: asked for asked in wanted if (key := _key(asked)) not in self._known}
        if missing:
            answers = dict(zip(missing, ask(list(missing.values())), strict=True))
            # Each row begins with a new line, so that none joins the remains of a broken one.
            rows = (f"\n{json.dumps({'asked': missing[key], 'answer': answers[key]})}" for key in missing)
            with self._file.open("ab") as file:
                file.write("".join(rows).encode())
            self._known |= answers
        return [self._known[_key(asked)] for asked in wanted]


@dataclass(frozen=True)
class Remembering(Generic[Model]):
    """A model whose replies go through a log."""

    model: Model
    record: Mapping[str, Any]  # from `model_record`
    log: AnswerLog

    def reply(self, part: Part | None, prompts: Sequence[str], max_tokens: int) -> list[str]:
        shared = {"model": self.record, "video": part and part_digest(part), "max_tokens": max_tokens}
        return self.log.recall(
            [shared | {"prompt": prompt} for prompt in prompts],
            lambda missing: self.model.reply(part, [asked["prompt"] for asked in missing], max_tokens),
        )


def remembering_videollm(name: str | None, server: str | None, cache: Path) -> Remembering[VideoLLM]:
    """`load_model`'s model, with its replies and its vision tower's features kept in `cache`."""
    if server:
        model = load_model(name, server)
    else:
        network, processor = load_pretrained(name := name or default_model())
        cache_vision(network, cache)
        model = LocalModel(name, network, processor)
    return Remembering(model, model_record(model.name, server), AnswerLog(cache))


def part_digest(part: Part) -> str:
    timing = repr((float(part.start_s), float(part.end_s), part.times_s.tolist(), part.frames.shape))
    return hashlib.sha256(timing.encode() + part.frames.tobytes()).hexdigest()


def _key(asked: Asked) -> str:
    return json.dumps(asked, sort_keys=True)
