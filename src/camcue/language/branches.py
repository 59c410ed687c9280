"""Several texts that continue one encoded video, decoded together.

The texts are not rows of a batch. Their tokens are packed into one sequence behind the video's, and a mask
lets each see the video and itself alone. So the video's keys and values are stored and read once, nothing
is padded, a finished text costs nothing, and forced words ride along with the other texts' next token.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from transformers import BatchFeature, PreTrainedModel
from transformers.cache_utils import Cache, DynamicLayer

_SHARED = -1  # the owner of the tokens that every branch sees
_SPARE_TOKENS = 512


class _RoomyLayer(DynamicLayer):
    """Appends in place. The stock layer copies all of its keys and values at every step."""

    _room: torch.Tensor | None = None  # (keys and values, 1, heads, capacity, width)

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        start = self.get_seq_length()
        end = start + key_states.shape[-2]
        if self._room is None or end > self._room.shape[-2]:
            room = key_states.new_empty(2, *key_states.shape[:2], end + _SPARE_TOKENS, key_states.shape[-1])
            if self._room is not None:
                room[..., :start, :] = self._room[..., :start, :]
            self._room, self.is_initialized = room, True
        self._room[0, ..., start:end, :] = key_states
        self._room[1, ..., start:end, :] = value_states
        self.keys, self.values = self._room[..., :end, :]
        return self.keys, self.values


class Branches:
    """One request's state. Calls on the same network must not overlap, but requests may interleave."""

    @torch.inference_mode()
    def __init__(self, network: PreTrainedModel, prefix: BatchFeature) -> None:
        """Encode `prefix`: the processor's output for the video and whatever text the branches share."""
        self._network = network
        self._cache = Cache(layer_class_to_replicate=_RoomyLayer)
        # Qwen's video takes fewer positions than tokens. It leaves the difference on the model object,
        # where the next request overwrites it if it has a video, and would inherit it if not.
        vars(network.base_model)["rope_deltas"] = None
        network(**prefix, cache=self._cache, use_cache=True, logits_to_keep=1)
        length = prefix["input_ids"].shape[1]
        self._owners = torch.full((length,), _SHARED)
        shortfall = vars(network.base_model)["rope_deltas"]
        self._first_position = length + (0 if shortfall is None else int(shortfall))

    @torch.inference_mode()
    def extend(self, tokens: Mapping[int, Sequence[int]]) -> dict[int, torch.Tensor]:
        """Append tokens to the numbered branches, in one pass; returns each one's (vocabulary,) logits."""
        counts = torch.tensor([len(ids) for ids in tokens.values()])
        new_owners = torch.tensor(list(tokens)).repeat_interleave(counts)
        self._owners = torch.cat([self._owners, new_owners])
        own = (self._owners == new_owners[:, None]).tril(len(self._owners) - len(new_owners))  # (new, all)
        mask = torch.zeros(own.shape, dtype=self._network.dtype)
        mask.masked_fill_(~own & (self._owners != _SHARED), torch.finfo(mask.dtype).min)
        inputs = {
            "input_ids": torch.tensor([[token for ids in tokens.values() for token in ids]]),
            "position_ids": self._first_position + own.sum(1)[None] - 1,
            "attention_mask": mask[None, None],
            "logits_to_keep": counts.cumsum(0) - 1,
        }
        inputs = {name: tensor.to(self._network.device) for name, tensor in inputs.items()}
        logits = self._network(**inputs, cache=self._cache, use_cache=True).logits[0]
        return dict(zip(tokens, logits.float().cpu(), strict=True))
