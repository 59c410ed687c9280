"""Pushing a set of files in one commit, beside whatever else a repository holds."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import HfHubHTTPError

from camcue.errors import CamcueError
from camcue.hub.client import UNREACHABLE, plain_errors

RECORD = ".camcue-files.json"  # what the last push wrote: all that the next may replace or delete

_WAITS_S = (1, 2, 8, 30)


@dataclass(frozen=True)
class Upload:
    repo_type: str
    card: str
    files: dict[str, Path]  # by their paths in the repository

    def __str__(self) -> str:
        sizes = {"README.md": len(self.card.encode())} | {n: f.stat().st_size for n, f in self.files.items()}
        lines = [f"{size / 1e6:10.2f} MB  {name}" for name, size in sizes.items()]
        return "\n".join([*lines, f"{sum(sizes.values()) / 1e6:10.2f} MB  in {len(sizes)} files"])


def push(hub: HfApi, upload: Upload, repo_id: str, public: bool, overwrite: bool) -> str:
    """Create or update a repository, and return its address. It changes all at once or not at all.

    The client repeats a failed transfer, but not a failed commit; a new attempt skips what has arrived.
    """
    with plain_errors(repo_id):
        for wait_s in _WAITS_S:
            try:
                return _attempt(hub, upload, repo_id, public, overwrite)
            except UNREACHABLE as error:
                status = error.response.status_code if isinstance(error, HfHubHTTPError) else 503
                if status < 500 and status not in (408, 429):
                    raise
            time.sleep(wait_s)
        return _attempt(hub, upload, repo_id, public, overwrite)


def _attempt(hub: HfApi, upload: Upload, repo_id: str, public: bool, overwrite: bool) -> str:
    repo_type = upload.repo_type
    url = hub.create_repo(repo_id, repo_type=repo_type, private=not public, exist_ok=True)
    info = hub.dataset_info(url.repo_id) if repo_type == "dataset" else hub.model_info(url.repo_id)
    if not (info.private or public):
        raise CamcueError(f"{repo_id} is already public; pass --public to push to it.")
    present = {sibling.rfilename for sibling in info.siblings or ()}
    ours = set()
    if RECORD in present:
        record = hub.hf_hub_download(url.repo_id, RECORD, repo_type=repo_type, revision=info.sha)
        ours = set(json.loads(Path(str(record)).read_bytes())) & present

    files: dict[str, Path | bytes] = {"README.md": upload.card.encode(), **upload.files}
    if not overwrite and (theirs := (files.keys() & present) - ours):
        raise CamcueError(
            f"{repo_id} holds a {min(theirs)} that camcue did not write; pass --overwrite to replace it."
        )
    files[RECORD] = json.dumps(sorted(files), indent=1).encode()
    hub.create_commit(
        url.repo_id,
        [
            *(CommitOperationAdd(name, content) for name, content in files.items()),
            *(CommitOperationDelete(name, is_folder=False) for name in sorted(ours - files.keys())),
        ],
        commit_message=f"Update the {repo_type}",
        repo_type=repo_type,
        parent_commit=info.sha,
    )
    return str(url)
