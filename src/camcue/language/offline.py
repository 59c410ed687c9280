"""Whether to ask the Hub for a model at all."""

from contextlib import suppress
from pathlib import Path

from huggingface_hub import model_info
from huggingface_hub.utils import httpx

_TIMEOUT_S = 10


def offline(name: str) -> bool:
    """For `local_files_only`. Without a network, transformers retries each of a dozen files for 23 s."""
    if Path(name).is_dir():
        return True
    with suppress(OSError, ValueError):  # a refusal or a bad name, which loading will explain
        try:
            model_info(name, timeout=_TIMEOUT_S)
        except httpx.TransportError:
            return True
    return False
