"""The Hub's client, and its failures as plain sentences."""

from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, HTTPError, LocalEntryNotFoundError

from camcue.errors import CamcueError

UNREACHABLE = HTTPError, LocalEntryNotFoundError  # the latter is how a download says so


def signed_in() -> HfApi:
    """A client, if there is a token. Makes no request."""
    if not (token := get_token()):
        raise CamcueError("There is no Hugging Face token: run `hf auth login`, or set HF_TOKEN.")
    return HfApi(token=token)


@contextmanager
def plain_errors(repo_id: str) -> Iterator[None]:
    try:
        yield
    except HFValidationError as error:
        raise CamcueError(f"{repo_id} is not a repository's name, such as you/camcue.") from error
    except HfHubHTTPError as error:
        cause = error.server_message or error.response.reason_phrase
        raise CamcueError(f"The Hub refused {repo_id}: {cause.rstrip('.')}.") from error
    except UNREACHABLE as error:
        raise CamcueError(
            "Cannot reach the Hugging Face Hub; check the connection and run it again."
        ) from error
