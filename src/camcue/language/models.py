"""Choose and load a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import (
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING,
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoProcessor,
    AutoTokenizer,
    PreTrainedModel,
    ProcessorMixin,
)

from camcue.errors import ModelError
from camcue.language.adapters import apply_adapter, read_adapter
from camcue.language.contract import Chat, VideoLLM
from camcue.language.local import LocalModel
from camcue.language.offline import offline
from camcue.language.server import ServerModel
from camcue.language.text import TextModel
from camcue.precision import fastest_dtype

CPU_MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
GPU_MODEL = "Qwen/Qwen2.5-VL-7B-Instruct"


def default_model() -> str:
    return GPU_MODEL if torch.cuda.is_available() else CPU_MODEL


def load_model(name: str | None = None, server: str | None = None) -> VideoLLM:
    """Load a model or a LoRA adapter by Hub id or folder, or reach one on an OpenAI-compatible `server`."""
    if server:
        return ServerModel(name, server)
    name = name or default_model()
    return LocalModel(name, *load_pretrained(name))


def load_chat(name: str | None = None, server: str | None = None) -> Chat:
    """As `load_model`, for work that needs no video: the model may be one of text alone."""
    if name and not server:
        with plain_errors(name, "a language model"):
            options = _options(name)
            sees = read_adapter(name) or (
                type(AutoConfig.from_pretrained(name, **options)) in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
            )
            if not sees:
                tokenizer = AutoTokenizer.from_pretrained(name, **options)
                return TextModel(name, _network(AutoModelForCausalLM, name, options), tokenizer)
    return load_model(name, server)


def load_pretrained(name: str, revision: str | None = None) -> tuple[PreTrainedModel, ProcessorMixin]:
    """The stock network, on the GPU if there is one, and its processor. An adapter brings its base."""
    with plain_errors(name):
        if adapter := read_adapter(name):
            with plain_errors(base := str(adapter.base_model_name_or_path)):
                if read_adapter(base):
                    raise ModelError(f"Cannot load {name}: its base is another adapter.")
            network, processor = load_pretrained(base, adapter.revision)
            apply_adapter(network, name, adapter)
            return network, processor
        options = _options(name, revision)
        processor = AutoProcessor.from_pretrained(name, **options)
        return _network(AutoModelForImageTextToText, name, options), processor


def placement() -> tuple[str, torch.dtype]:
    """The device to run on, and the smallest type that it computes with natively."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return device, fastest_dtype(torch.device(device))


@contextmanager
def plain_errors(name: str, kind: str = "a VideoLLM") -> Iterator[None]:
    """What goes wrong in reading a model, as one sentence."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise ModelError(f"{name} does not fit in the GPU's memory; choose a smaller model.") from error
    except OSError as error:
        reason = "no such model with safetensors weights is on this machine or could be downloaded"
        raise ModelError(f"Cannot load {name}: {reason}.") from error
    except (SafetensorError, RuntimeError) as error:
        raise ModelError(f"Cannot load {name}: its weights are damaged or do not fit its config.") from error
    except (ValueError, ImportError) as error:
        raise ModelError(f"Cannot load {name}: transformers cannot run it as {kind}.") from error


def _options(name: str, revision: str | None = None) -> dict[str, Any]:
    return {"revision": revision or "main", "trust_remote_code": False, "local_files_only": offline(name)}


def _network(auto_class: Any, name: str, options: dict[str, Any]) -> PreTrainedModel:
    device, dtype = placement()
    passed_on = {"local_files_only": options["local_files_only"]}  # transformers would not do that itself
    network, report = auto_class.from_pretrained(
        name, dtype=dtype, use_safetensors=True, output_loading_info=True, adapter_kwargs=passed_on, **options
    )
    if report["missing_keys"]:  # transformers would leave them random
        raise ModelError(f"Cannot load {name}: its checkpoint lacks some of the weights.")
    return network.to(device)
