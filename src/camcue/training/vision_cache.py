"""What a VideoLLM's frozen vision tower makes of frames, kept on disk. It is most of a short reply's cost."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedModel
from transformers.modeling_outputs import BaseModelOutputWithPooling

from camcue.training.folders import save_whole

_UNREAD = {"last_hidden_state", "hidden_states", "attentions"}  # by the language model, and far larger


def cache_vision(network: PreTrainedModel, cache: Path) -> None:
    """Change `network` in place. A model and its adapters share a cache as long as their towers are equal."""
    model, of_decoder = network.base_model, set(network.get_decoder().parameters())
    tower = tensors_digest(weight for weight in model.parameters() if weight not in of_decoder)
    folder = cache / f"vision-{tower}"
    folder.mkdir(parents=True, exist_ok=True)
    method = "get_video_features" if hasattr(model, "get_video_features") else "get_image_features"
    encode = getattr(model, method)

    def recall(*args: Any, **kwargs: Any) -> BaseModelOutputWithPooling:
        file = folder / f"{tensors_digest(x for x in (*args, *kwargs.values()) if torch.is_tensor(x))}.pt"
        try:
            features = torch.load(file, map_location=network.device, weights_only=True)
        except Exception:  # not there yet, or damaged, for which torch raises every kind
            features = {name: x for name, x in encode(*args, **kwargs).items() if name not in _UNREAD}
            save_whole(features, file)
        outputs = BaseModelOutputWithPooling()
        for name, x in features.items():  # Qwen3-VL has more than the class declares
            outputs[name] = x
        return outputs

    setattr(model, method, recall)


def tensors_digest(tensors: Iterable[torch.Tensor]) -> str:
    whole = hashlib.sha256()
    for tensor in tensors:
        whole.update(f"{tensor.dtype}{tensor.shape}".encode())
        whole.update(tensor.detach().cpu().contiguous().flatten().view(torch.uint8).numpy().data)
    return whole.hexdigest()[:32]
