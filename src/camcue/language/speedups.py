"""Two changes that make a transformers model decode a few tokens at a time faster."""

from typing import Any

import torch
from torch import nn
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_ATTENTION = "camcue_sdpa"


def speed_up(network: PreTrainedModel) -> None:
    """Change `network` in place, for inference only."""
    AttentionInterface.register(_ATTENTION, _attend_by_group)
    AttentionMaskInterface.register(_ATTENTION, sdpa_mask)
    network.get_decoder().set_attn_implementation(_ATTENTION)
    if network.device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        faster = _PackedLinear if network.dtype == torch.bfloat16 else _HalvedLinear
        for name, module in list(network.named_modules()):
            if type(module) is nn.Linear and ".lora_" not in name:  # peft reads an adapter's weights itself
                network.set_submodule(name, faster(module))


class _PackedLinear(nn.Module):
    """Keeps its weight in oneDNN's layout, to which `nn.Linear` converts it again at every call."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach())
        self.bias = linear.bias

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, "none", [], "")


class _HalvedLinear(nn.Module):
    """Computes in float32 from a float16 weight, since decoding mostly waits for the weights to be read."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._packed = torch.ops.quantized.linear_prepack_fp16(linear.weight.detach(), linear.bias)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(x, self._packed)


def _attend_by_group(
    module: nn.Module,
    query: torch.Tensor,  # (batch, heads, new tokens, width)
    key: torch.Tensor,  # (batch, groups, all tokens, width)
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,  # (batch, 1, new tokens, all tokens)
    **kwargs: Any,
) -> tuple[torch.Tensor, None]:
    """Given a mask, stock attention copies the keys for each head of a group. This stacks the queries."""
    if attention_mask is None:
        return sdpa_attention_forward(module, query, key, value, None, **kwargs)
    batch, heads, _, width = query.shape
    groups = key.shape[1]
    mixed = nn.functional.scaled_dot_product_attention(
        query.reshape(batch, groups, -1, width),
        key,
        value,
        attention_mask.repeat(1, 1, heads // groups, 1),
        scale=kwargs.get("scaling"),
    )
    return mixed.reshape(query.shape).transpose(1, 2).contiguous(), None
