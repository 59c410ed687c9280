"""Fine-tuning a VideoLLM on the training questions: the costly alternative to injection.

The adapter covers the language model's linear layers. The vision tower stays frozen, and its features cached.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel, ProcessorMixin

from camcue.dataset.quiz import Quiz
from camcue.dataset.schema import Question
from camcue.errors import ModelError
from camcue.language.adapters import read_adapter, require_peft
from camcue.language.local import chat_inputs, end_tokens
from camcue.language.models import load_pretrained
from camcue.language.revisions import model_record
from camcue.training.folders import claim
from camcue.training.loop import Fitting, Schedule, fit
from camcue.training.processes import batch_rows, processes
from camcue.training.vision_cache import cache_vision

_SAVE_EVERY = 4  # steps, which are slow


@dataclass(frozen=True)
class Lora:
    model: str  # the base's Hub id or folder
    rank: int = 16
    dropout: float = 0.0


def train_adapter(lora: Lora, quiz: Quiz, fitting: Fitting, cache: Path, folder: Path) -> list[float]:
    """Leaves an adapter in `folder`, and returns the loss of each step that this call ran."""
    require_peft()
    from peft import LoraConfig, get_peft_model

    processes()  # chooses this process's GPU
    is_folder = Path(lora.model).is_dir()
    name = str(Path(lora.model).resolve()) if is_folder else lora.model  # to be found from anywhere
    base = model_record(name)
    if read_adapter(name):
        raise ModelError(f"{name} is an adapter already; name a whole model.")
    claim(folder, {"experiment": "lora", **asdict(lora), "model": base, **quiz.record, **asdict(fitting)})

    network, processor = load_pretrained(name)
    cache_vision(network, cache)
    torch.manual_seed(fitting.seed)
    config = LoraConfig(
        r=lora.rank,
        lora_alpha=2 * lora.rank,
        lora_dropout=lora.dropout,
        target_modules=_decoder_layers(network),
    )
    adapted = get_peft_model(network, config, revision=None if is_folder else base["revision"])

    def loss_at(step: int) -> Iterator[Tensor]:
        rows = batch_rows(len(quiz.questions), fitting.batch, fitting.seed, step).tolist()
        for row in rows:  # one at a time: nothing is padded, and a large model fits
            yield answer_loss(network, processor, quiz, quiz.questions[row]) / len(rows)

    steps = -(-fitting.epochs * len(quiz.questions) // fitting.batch)
    schedule = Schedule(
        steps,
        fitting.learning_rate,
        optimizer=fitting.optimizer,
        warmup_steps=steps // 10,
        save_every=_SAVE_EVERY,
    )
    losses = fit(adapted, loss_at, schedule, folder / "lora.pt")
    if processes().is_main_process:
        adapted.save_pretrained(str(folder), save_embedding_layers=False)
    return losses


def answer_loss(
    network: PreTrainedModel, processor: ProcessorMixin, quiz: Quiz, question: Question
) -> Tensor:
    """The mean cross-entropy of the right letter and the end of the turn, after the benchmark's input."""
    inputs = chat_inputs(processor, quiz.part(question), question.prompt)
    answer = torch.tensor([_answer_tokens(network, processor, question.answer)])
    length = inputs["input_ids"].shape
    said = answer[:, :-1]
    tails = {"input_ids": said, "attention_mask": torch.ones_like(said)}
    for key, value in inputs.items():
        if value.shape == length:  # the others are token types, which are 0 for text
            inputs[key] = torch.cat([value, tails.get(key, torch.zeros_like(said))], dim=1)
    logits = network(**inputs.to(network.device), use_cache=False, logits_to_keep=answer.shape[1]).logits
    return functional.cross_entropy(logits[0].float(), answer[0].to(network.device))


def _answer_tokens(network: PreTrainedModel, processor: Any, letter: str) -> list[int]:
    """As the chat template writes a reply, up to the token that ends it."""
    turns = [
        {"role": role, "content": [{"type": "text", "text": text}]}
        for role, text in {"user": "?", "assistant": letter}.items()
    ]
    opening = processor.apply_chat_template(turns[:1], add_generation_prompt=True)
    chat = processor.apply_chat_template(turns)
    if not chat.startswith(opening):
        raise ModelError(
            f"{network.name_or_path} opens its replies with reasoning; choose one that does not."
        )
    reply = chat.removeprefix(opening)
    tokens, ends = processor.tokenizer.encode(reply, add_special_tokens=False), end_tokens(network, processor)
    return tokens[: next((count for count, token in enumerate(tokens, 1) if token in ends), None)]


def _decoder_layers(network: PreTrainedModel) -> str:
    """A pattern for the names of the language model's linear layers. A tower's have the same endings."""
    decoder = network.get_decoder()
    path = next(name for name, module in network.named_modules() if module is decoder)
    ends = {
        name.rpartition(".")[2] for name, module in decoder.named_modules() if isinstance(module, nn.Linear)
    }
    return rf"{path}\..*\.({'|'.join(sorted(ends))})"
