"""A VideoLLM run in this process, through transformers."""

import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import cast

import numpy as np
import torch
from transformers import BatchFeature, PreTrainedModel, ProcessorMixin
from transformers.video_utils import VideoMetadata

from camcue.errors import ModelError
from camcue.language.branches import Branches
from camcue.language.contract import Draft, Request
from camcue.language.parts import Part
from camcue.language.speedups import speed_up
from camcue.language.writer import Writer

_TICKS_PER_S = 1000  # processors take a time as a frame index and a rate; this keeps uneven times true


class LocalModel:
    """Encodes a part once and decodes all of its texts together."""

    guides_decoding = True

    def __init__(self, name: str, network: PreTrainedModel, processor: ProcessorMixin) -> None:
        config = network.config.get_text_config()
        if not hasattr(processor, "video_processor"):
            raise ModelError(f"{name} does not take video.")
        if set(getattr(config, "layer_types", None) or ()) - {"full_attention"}:
            raise ModelError(f"{name} has layers without full attention, so it can only be used on a server.")
        speed_up(network)
        self.name, self.network, self.processor = name, network, processor
        self.max_frames = 6 if network.device.type == "cpu" else 16
        self._context_tokens = config.max_position_embeddings
        self._end_tokens = end_tokens(network, processor)
        self._lock = threading.Lock()  # held for a step, never across a yield, so requests take turns

    def write(self, part: Part, requests: Sequence[Request]) -> Generator[list[Draft], None, None]:
        with self._plain_errors():
            with self._lock:
                writers = [Writer(asked, self.processor.tokenizer, self._end_tokens) for asked in requests]
                branches, tokens = self.start(part, [request.prompt for request in requests])
            while tokens:
                with self._lock:
                    logits = branches.extend(tokens)
                    tokens = {row: ids for row in logits if (ids := writers[row].advance(logits[row]))}
                yield [writer.draft for writer in writers]

    def reply(self, part: Part | None, prompts: Sequence[str], max_tokens: int) -> list[str]:
        replies: list[list[int]] = [[] for _ in prompts]
        with self._plain_errors(), self._lock:
            branches, tokens = self.start(part, prompts)
            for _ in range(max_tokens):
                likeliest = {row: int(logits.argmax()) for row, logits in branches.extend(tokens).items()}
                tokens = {row: [token] for row, token in likeliest.items() if token not in self._end_tokens}
                if not tokens:
                    break
                for row, ids in tokens.items():
                    replies[row] += ids
        return [self.processor.tokenizer.decode(ids, skip_special_tokens=True).strip() for ids in replies]

    def start(self, part: Part | None, prompts: Sequence[str]) -> tuple[Branches, dict[int, list[int]]]:
        """Encode what the prompts share, the video included; also returns the rest of each prompt."""
        inputs = chat_inputs(self.processor, part, prompts[0])
        tokens = inputs["input_ids"][0].tolist()
        # Rendered without the frames, the chats part ways as many tokens before their end as with them.
        chats = [
            self.processor.apply_chat_template(_chat(part, prompt), add_generation_prompt=True)
            for prompt in prompts
        ]
        rows = self.processor.tokenizer(chats, add_special_tokens=False)["input_ids"]
        common = len(list(takewhile(lambda ids: len(set(ids)) == 1, zip(rows[0][:-1], *rows, strict=False))))
        tails = [row[common:] for row in rows]
        shared = len(tokens) - len(tails[0])
        if tokens[shared:] != tails[0]:
            raise ModelError(
                f"{self.name} puts the video after the prompt, so it can only be used on a server."
            )
        if shared + max(map(len, tails)) > self._context_tokens:
            raise ModelError(
                f"{len(part.frames) if part else 0} frames and a prompt are too long for {self.name}."
            )
        prefix = {name: x[:, :shared] if x.shape == (1, len(tokens)) else x for name, x in inputs.items()}
        return Branches(self.network, BatchFeature(prefix).to(self.network.device)), dict(enumerate(tails))

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except torch.OutOfMemoryError as error:
            raise ModelError(f"{self.name} ran out of memory; choose a smaller model.") from error


def end_tokens(network: PreTrainedModel, processor: ProcessorMixin) -> frozenset[int]:
    """The tokens that end a reply."""
    ends = network.generation_config.eos_token_id or processor.tokenizer.eos_token_id
    return frozenset(np.atleast_1d(ends).tolist())


def chat_inputs(processor: ProcessorMixin, part: Part | None, prompt: str) -> BatchFeature:
    """The model's inputs for one prompt, with the frames' true times from the part's start."""
    # Without both, processors silently drop frames or make up their times.
    timing = {"do_sample_frames": False, "video_metadata": [_metadata(part)]} if part else {}
    inputs = processor.apply_chat_template(
        _chat(part, prompt),
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        processor_kwargs=timing,
    )
    return cast(BatchFeature, inputs)


def _chat(part: Part | None, prompt: str) -> list[dict]:
    """The user's turn: the video, if any, and then the words."""
    video = [{"type": "video", "video": part.frames}] if part else []
    return [{"role": "user", "content": [*video, {"type": "text", "text": prompt}]}]


def _metadata(part: Part) -> VideoMetadata:
    length_s = part.end_s - part.start_s
    return VideoMetadata(
        total_num_frames=max(round(length_s * _TICKS_PER_S), 1),
        fps=_TICKS_PER_S,
        duration=length_s,
        frames_indices=[max(round((time_s - part.start_s) * _TICKS_PER_S), 0) for time_s in part.times_s],
    )
