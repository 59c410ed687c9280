"""The demo as a Space."""

import shutil
from pathlib import Path

from huggingface_hub import HfApi, SpaceHardware

from camcue.errors import CamcueError
from camcue.hub.client import plain_errors

# A Space installs nothing of ours, so it keeps the checkout's layout, in which app.py finds src/.
_FOLDERS = ("src/camcue", "space/examples")
_FILES = ("app.py", "LICENSE", "space/README.md", "space/requirements.txt")  # all go to the top


def stage_space(checkout: Path, target: Path) -> None:
    """Copy all that the Space needs into `target`, which must be new or empty."""
    if target.exists() and any(target.iterdir()):
        raise CamcueError(f"{target} is not empty; name a new folder to stage the Space in.")
    for folder in _FOLDERS:
        shutil.copytree(
            checkout / folder, target / folder, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
    for file in _FILES:
        shutil.copy(checkout / file, target)


def push_space(hub: HfApi, staged: Path, repo_id: str, hardware: SpaceHardware | None, public: bool) -> str:
    """Create or update a Space from a staged folder, and return its address.

    One that exists keeps its visibility, and its hardware unless `hardware` is given.
    """
    with plain_errors(repo_id):
        url = hub.create_repo(
            repo_id,
            repo_type="space",
            space_sdk="gradio",
            space_hardware=hardware,  # a free account may create a Space only on ZeroGPU
            private=not public,
            exist_ok=True,
        )
        hub.upload_folder(
            repo_id=url.repo_id,
            repo_type="space",
            folder_path=staged,
            delete_patterns=[f"{folder}/*" for folder in _FOLDERS],  # what an older version left
            commit_message="Update the demo",
        )
        if hardware and hub.get_space_runtime(url.repo_id).requested_hardware != hardware:
            hub.request_space_hardware(url.repo_id, hardware)
    return str(url)
