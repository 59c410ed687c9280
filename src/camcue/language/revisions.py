"""Which model a result came from."""

from pathlib import Path
from typing import Any, cast

from transformers.utils import CONFIG_NAME, cached_file

from camcue.language.adapters import ADAPTER_CONFIG, ADAPTER_FILES, read_adapter
from camcue.language.models import placement, plain_errors
from camcue.language.offline import offline
from camcue.language.server import public_url
from camcue.storage import files_sha256

_MODEL_FILES = {".jinja", ".json", ".model", ".safetensors", ".txt"}


def model_record(name: str, server: str | None = None) -> dict[str, Any]:
    """Everything about a model on which its replies depend, as far as it can be known of a server's."""
    if server:
        return {"name": name, "server": public_url(server)}
    with plain_errors(name):
        record = {"name": name, "dtype": str(placement()[1]).removeprefix("torch.")}
        if not (adapter := read_adapter(name)):
            return record | {"revision": _revision(name, is_adapter=False)}
        record |= {"revision": _revision(name, is_adapter=True)}
    with plain_errors(base := str(adapter.base_model_name_or_path)):
        return record | {"base": base, "base_revision": adapter.revision or _revision(base, is_adapter=False)}


def _revision(name: str, is_adapter: bool) -> str:
    """A Hub model's commit, or a digest of a folder's."""
    folder = Path(name)
    if not folder.is_dir():
        config = ADAPTER_CONFIG if is_adapter else CONFIG_NAME
        return Path(cast(str, cached_file(name, config, local_files_only=offline(name)))).parent.name
    if is_adapter:
        return files_sha256(folder / file for file in ADAPTER_FILES)
    return files_sha256(sorted(file for file in folder.iterdir() if file.suffix in _MODEL_FILES))
