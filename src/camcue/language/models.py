"""Choose and load a VideoLLM."""

from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForImageTextToText, AutoProcessor, PreTrainedModel, ProcessorMixin

from camcue.errors import ModelError
from camcue.language.contract import VideoLLM
from camcue.language.local import LocalModel
from camcue.language.server import ServerModel
from camcue.precision import fastest_dtype

CPU_MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
GPU_MODEL = "Qwen/Qwen2.5-VL-7B-Instruct"


def load_model(name: str | None = None, server: str | None = None) -> VideoLLM:
    """Load a model by Hub id or folder, or reach one at the base URL of an OpenAI-compatible `server`."""
    if server:
        return ServerModel(name, server)
    name = name or (GPU_MODEL if torch.cuda.is_available() else CPU_MODEL)
    return LocalModel(name, *load_pretrained(name))


def load_pretrained(name: str) -> tuple[PreTrainedModel, ProcessorMixin]:
    """The stock network, on the GPU if there is one, and its processor."""
    device, dtype = placement()
    try:
        processor = AutoProcessor.from_pretrained(name, trust_remote_code=False)
        loaded: Any = AutoModelForImageTextToText.from_pretrained(
            name, dtype=dtype, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
        network, report = loaded
        if report["missing_keys"]:  # transformers would leave them random
            raise ModelError(f"Cannot load {name}: its checkpoint lacks some of the weights.")
        return network.to(device), processor
    except torch.OutOfMemoryError as error:
        raise ModelError(f"{name} does not fit in the GPU's memory; choose a smaller model.") from error
    except OSError as error:
        reason = "no such model with safetensors weights is on this machine or could be downloaded"
        raise ModelError(f"Cannot load {name}: {reason}.") from error
    except (SafetensorError, RuntimeError) as error:
        raise ModelError(f"Cannot load {name}: its weights are damaged or do not fit its config.") from error
    except (ValueError, ImportError) as error:
        raise ModelError(f"Cannot load {name}: transformers cannot run it as a VideoLLM.") from error


def placement() -> tuple[str, torch.dtype]:
    """The device to run on, and the smallest type that it computes with natively."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return device, fastest_dtype(torch.device(device))
