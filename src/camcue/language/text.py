"""A language model without eyes, run in this process. It can judge descriptions."""

from collections.abc import Sequence
from typing import Any

from transformers import PreTrainedModel, PreTrainedTokenizerBase

from camcue.errors import ModelError
from camcue.language.parts import Part


class TextModel:
    def __init__(self, name: str, network: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        if not tokenizer.chat_template:
            raise ModelError(f"{name} has no chat template; choose a model that follows instructions.")
        tokenizer.padding_side, tokenizer.pad_token = "left", tokenizer.pad_token or tokenizer.eos_token
        self.name, self._tokenizer = name, tokenizer
        self._network: Any = network

    def reply(self, part: Part | None, prompts: Sequence[str], max_tokens: int) -> list[str]:
        if part:
            raise ModelError(f"{self.name} does not take video.")
        inputs: Any = self._tokenizer.apply_chat_template(
            [[{"role": "user", "content": prompt}] for prompt in prompts],
            add_generation_prompt=True,
            padding=True,
            return_tensors="pt",
            enable_thinking=False,  # a reply has room for its answer alone
        )
        tokens = self._network.generate(
            **inputs.to(self._network.device),
            max_new_tokens=max_tokens,
            do_sample=False,
            repetition_penalty=1.0,
        )
        replies = self._tokenizer.batch_decode(
            tokens[:, inputs.input_ids.shape[1] :], skip_special_tokens=True
        )
        return [reply.strip() for reply in replies]
