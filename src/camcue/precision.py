"""The precision that suits a device."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


def fastest_dtype(device: torch.device) -> torch.dtype:
    """16 bits where the hardware computes in them, since emulating them is slower than float32."""
    if device.type == "cuda":
        # ZeroGPU answers this query itself, without initialising CUDA.
        return torch.bfloat16 if torch.cuda.get_device_capability(device) >= (8, 0) else torch.float16
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.float32


def no_emulation(device: torch.device) -> AbstractContextManager[Any]:
    """For library code that insists on bfloat16, as Muon does: where that is slow, it gets float32."""
    return nullcontext() if fastest_dtype(device) == torch.bfloat16 else _KeepFloat32()


class _KeepFloat32(TorchFunctionMode):
    def __torch_function__(self, func: Callable, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return args[0].clone() if func is torch.Tensor.bfloat16 else func(*args, **kwargs or {})
