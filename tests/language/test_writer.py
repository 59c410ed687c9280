import pytest
import torch
from transformers import AutoTokenizer

from camcue.language.contract import Request
from camcue.language.writer import Writer


@pytest.mark.parametrize("words", range(6, 30, 2))
def test_a_model_that_wants_to_stop_early_still_tells_every_move(smol_name, words):
    tokenizer = AutoTokenizer.from_pretrained(smol_name)
    cues = ("The camera pans left,", "It then tilts up,")
    writer = Writer(Request("", words, cues), tokenizer, {tokenizer.eos_token_id})
    script = " ".join(
        f"A {thing} sits." for thing in ("cat", "dog", "bird", "fox", "cow", "hen", "pig", "bee")
    )
    for token in tokenizer.encode(5 * f" {script}", add_special_tokens=False):
        logits = torch.zeros(len(tokenizer))
        logits[token], logits[tokenizer.eos_token_id] = 10, 20
        if not writer.advance(logits):
            break
    assert 0 < writer.draft.text.find("pans left") < writer.draft.text.find("tilts up")
