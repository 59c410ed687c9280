"""LoRA adapters, as peft stores them."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from safetensors.torch import load_file
from transformers import PreTrainedModel
from transformers.utils import cached_file, find_adapter_config_file, is_peft_available

from camcue.errors import ModelError
from camcue.language.offline import offline

if TYPE_CHECKING:
    from peft import LoraConfig

ADAPTER_FILES = ADAPTER_CONFIG, _WEIGHTS = "adapter_config.json", "adapter_model.safetensors"


def read_adapter(name: str) -> "LoraConfig | None":
    """The config of the adapter at a Hub id or folder, which names its base. None for a whole model."""
    if not (file := find_adapter_config_file(name, local_files_only=offline(name))):
        return None
    require_peft()
    from peft import LoraConfig, PeftConfig

    try:
        config = PeftConfig.from_pretrained(str(Path(file).parent))
    except (ValueError, TypeError, KeyError) as error:
        raise ModelError(f"Cannot load {name}: its adapter's config is damaged.") from error
    if not isinstance(config, LoraConfig) or not config.base_model_name_or_path:
        raise ModelError(f"Cannot load {name}: only a LoRA adapter that names its base model can be used.")
    return config


def apply_adapter(network: PreTrainedModel, name: str, config: "LoraConfig") -> None:
    """In place. It is not merged, since a small update is lost when it is added to 16-bit weights."""
    from peft import get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict

    weights = load_file(cast(str, cached_file(name, _WEIGHTS, local_files_only=offline(name))))
    adapted = get_peft_model(network, config)
    wanted = get_peft_model_state_dict(adapted, save_embedding_layers=False)
    if weights.keys() != wanted.keys():  # peft would only warn
        raise ModelError(f"Cannot load {name}: its weights are not those that its config describes.")
    set_peft_model_state_dict(adapted, weights)
    adapted.eval()


def require_peft() -> None:
    if not is_peft_available():
        raise ModelError(
            "Adapters need camcue's `train` extra: run `pip install -e '.[train]'` in its checkout."
        )
