import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from camcue.cues.vggt.model import VGGT, Sizes
from camcue.video.segments import Window


@pytest.fixture(scope="session")
def tiny_state():
    """Random weights in the real layout, unused heads included. Camera tokens have 64 channels."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        sizes = Sizes(width=32, heads=2, grid_side=5, embedder_depth=1, aggregator_depth=2, head_depth=1)
        state = {key: t + 0.02 * torch.randn_like(t) for key, t in VGGT(sizes).state_dict().items()}
    state["camera_head.pose_branch.fc2.bias"][6:] += 0.5  # upright, with a field of view above zero
    unused = ["aggregator.patch_embed.mask_token", "depth_head.a", "point_head.a", "track_head.a"]
    return state | {key: torch.zeros(1, 32) for key in unused}


@pytest.fixture(scope="session")
def tiny_checkpoint(tiny_state, tmp_path_factory):
    """The path of a tiny random model.safetensors."""
    path = tmp_path_factory.mktemp("vggt") / "model.safetensors"
    save_file(tiny_state, path)
    return str(path)


@pytest.fixture
def noise_windows():
    """Makes consecutive windows of 8 random frames, one for each (height, width)."""

    def make(*sizes_px):
        rng = np.random.default_rng(0)
        return [
            Window(0, k, k + 1, k + np.arange(8) / 8, rng.integers(256, size=(8, *size, 3), dtype=np.uint8))
            for k, size in enumerate(sizes_px)
        ]

    return make
