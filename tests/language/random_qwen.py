"""Randomly initialised Qwen models of the real classes, with a tokenizer of single bytes.

`python tests/language/random_qwen.py FOLDER` saves one of Qwen2.5-VL-7B's size (17 GB), for timing only.
"""

import sys

import torch
import transformers as hf
from tokenizers.pre_tokenizers import ByteLevel

from camcue.language.models import placement

SPECIAL = ["im_start", "im_end", "vision_start", "vision_end", "image_pad", "video_pad"]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% for c in m.content %}"
    "{{ c.text if c.type == 'text' else '<|vision_start|><|video_pad|><|vision_end|>' }}"
    "{% endfor %}<|im_end|>\n{% endfor %}<|im_start|>assistant\n"
)
FAMILIES = {
    "qwen2.5": (hf.Qwen2_5_VLConfig, hf.Qwen2_5_VLProcessor, hf.Qwen2VLVideoProcessor),
    "qwen3": (hf.Qwen3VLConfig, hf.Qwen3VLProcessor, hf.Qwen3VLVideoProcessor),
}


def text_sizes(width, inner, layers, heads, groups, vocabulary, sections):
    return {
        "hidden_size": width,
        "intermediate_size": inner,
        "num_hidden_layers": layers,
        "num_attention_heads": heads,
        "num_key_value_heads": groups,
        "head_dim": width // heads,
        "vocab_size": vocabulary,
        "rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": sections},
    }


# Weights large enough that a wrong position or mask changes the tokens.
TINY_TEXT = text_sizes(64, 64, 2, 4, 2, 264, [2, 3, 3]) | {"initializer_range": 0.3}
TINY_VISION = {"depth": 2, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2, "out_hidden_size": 64}


def save(folder, family, text=TINY_TEXT, vision=TINY_VISION):
    config_class, processor_class, video_class = FAMILIES[family]
    special = [f"<|{name}|>" for name in SPECIAL]
    vocab = {token: i for i, token in enumerate([*sorted(ByteLevel.alphabet()), "<|endoftext|>", *special])}
    tokenizer = hf.Qwen2Tokenizer(vocab=vocab, merges=[], extra_special_tokens=special)
    ids = {f"{name.removesuffix('_pad')}_token_id": vocab[f"<|{name}|>"] for name in SPECIAL[2:]}
    ends = {"bos_token_id": None, "eos_token_id": vocab["<|im_end|>"]}
    deepstack = {"deepstack_visual_indexes": [0]} if family == "qwen3" else {}
    config = config_class(text_config=text | ends, vision_config=vision | deepstack, **ids)
    torch.manual_seed(0)
    device, dtype = placement()
    with torch.device(device):
        hf.AutoModelForImageTextToText.from_config(config, dtype=dtype).save_pretrained(folder)
    processor = processor_class(hf.Qwen2VLImageProcessor(), tokenizer, video_class(), chat_template=TEMPLATE)
    processor.save_pretrained(folder)


if __name__ == "__main__":
    vision = {"depth": 32, "hidden_size": 1280, "intermediate_size": 3420, "out_hidden_size": 3584}
    save(sys.argv[1], "qwen2.5", text_sizes(3584, 18944, 28, 28, 4, 152064, [16, 24, 24]), vision)
