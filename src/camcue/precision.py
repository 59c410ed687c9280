"""The precision that suits a device."""

import torch


def fastest_dtype(device: torch.device) -> torch.dtype:
    """16 bits where the hardware computes in them, since emulating them is slower than float32."""
    if device.type == "cuda":
        # ZeroGPU answers this query itself, without initialising CUDA.
        return torch.bfloat16 if torch.cuda.get_device_capability(device) >= (8, 0) else torch.float16
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.float32
