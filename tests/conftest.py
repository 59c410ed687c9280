from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """Third-party footage and reference tensors, which may not be committed."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder
