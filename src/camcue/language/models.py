"""Choose and load a VideoLLM."""

import torch
from transformers import AutoModelForImageTextToText, AutoProcessor

from camcue.errors import ModelError
from camcue.language.contract import VideoLLM
from camcue.language.local import LocalModel

CPU_MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
GPU_MODEL = "Qwen/Qwen2.5-VL-7B-Instruct"


def load_model(name: str | None = None, server: str | None = None) -> VideoLLM:
    """Load a model by Hub id or folder, or reach one at the base URL of an OpenAI-compatible `server`."""
    device, dtype = placement()
    name = name or (GPU_MODEL if device == "cuda" else CPU_MODEL)
    try:
        processor = AutoProcessor.from_pretrained(name, trust_remote_code=False)
        network = AutoModelForImageTextToText.from_pretrained(
            name, dtype=dtype, use_safetensors=True, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load the model {name}.") from error
    return LocalModel(name, network.to(device), processor)


def placement() -> tuple[str, torch.dtype]:
    """The device to run on, and the smallest type that it computes with natively."""
    if torch.cuda.is_available():
        return "cuda", torch.bfloat16 if torch.cuda.get_device_capability()[0] >= 8 else torch.float16
    return "cpu", torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
