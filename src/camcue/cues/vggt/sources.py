"""From what the user named to one checkpoint file on disk."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from huggingface_hub import HfApi
from huggingface_hub.errors import GatedRepoError, HFValidationError, HTTPError, RepositoryNotFoundError

from camcue.errors import ModelError

_SUFFIXES = (".safetensors", ".pt")  # the better format first
_LISTING_TIMEOUT_S = 10


def find_checkpoint(source: str) -> Path:
    """`source` is a file, a folder or a Hub id. The Hub is asked only if nothing is cached."""
    path = Path(source).expanduser()
    try:
        if path.is_file():
            return path
        if path.is_dir():
            return _in_folder(path)
    except OSError as error:
        raise ModelError(f"Cannot read {source}: {error.strerror}.") from error
    if path.suffix in _SUFFIXES or not re.fullmatch(r"\w[\w.-]*/[\w.-]+", source):
        raise ModelError(f"There are no VGGT weights at {source}: no such file or folder.")
    return _from_hub(source)


def _in_folder(folder: Path) -> Path:
    return folder / _choose((file.name for file in folder.iterdir()), str(folder))


def _choose(names: Iterable[str], place: str) -> str:
    files = sorted(names)
    for suffix in _SUFFIXES:
        matches = [name for name in files if name.endswith(suffix)]
        if f"model{suffix}" in matches:
            return f"model{suffix}"
        if len(matches) > 1:
            raise ModelError(
                f"{place} holds several checkpoints ({', '.join(matches)}); give one file's path."
            )
        if matches:
            return matches[0]
    raise ModelError(f"There are no VGGT weights in {place}: it has no .safetensors or .pt file.")


def _from_hub(repo_id: str) -> Path:
    hub = HfApi()
    try:
        with suppress(FileNotFoundError, ModelError):
            # Ignoring every file accepts a partial snapshot: only one of the formats is ever fetched.
            return _in_folder(
                Path(hub.snapshot_download(repo_id, local_files_only=True, ignore_patterns="*"))
            )
        files = hub.model_info(repo_id, timeout=_LISTING_TIMEOUT_S).siblings or []
        return Path(hub.hf_hub_download(repo_id, _choose((file.rfilename for file in files), repo_id)))
    except GatedRepoError as error:
        raise ModelError(
            f"{repo_id} is gated: apply at https://huggingface.co/{repo_id}, then run `hf auth login`."
        ) from error
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise ModelError(f"{repo_id} is neither a local path nor a Hub model that you can see.") from error
    except (HTTPError, OSError, RuntimeError) as error:  # Xet reports failed transfers as RuntimeError
        raise ModelError(
            f"Cannot download {repo_id} from the Hugging Face Hub: check the connection and the free disk "
            "space, or give the path of a local copy."
        ) from error
