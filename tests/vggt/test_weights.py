import argparse
import logging
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from camcue.cues.vggt.model import VGGT, Sizes
from camcue.cues.vggt.weights import load_vggt
from camcue.errors import ModelError

BIAS = "aggregator.global_blocks.1.attn.proj.bias"


def save(state, path):
    (save_file if path.suffix == ".safetensors" else torch.save)(state, path)
    return str(path)


@pytest.mark.parametrize("name", ["model.safetensors", "other.pt"])
@pytest.mark.parametrize("by_folder", [False, True])
def test_round_trip_leaves_out_the_unused_heads(tiny_state, tmp_path, name, by_folder):
    file = save(tiny_state, tmp_path / name)
    loaded = load_vggt(str(tmp_path) if by_folder else file, "cpu", torch.float32).state_dict()
    assert len(loaded) == len(tiny_state) - 4
    assert all(torch.equal(tensor, tiny_state[key]) for key, tensor in loaded.items())


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_only_the_aggregators_matrices_lose_precision(tiny_checkpoint, dtype):
    model = load_vggt(tiny_checkpoint, "cpu", dtype)
    for key, tensor in model.state_dict().items():
        matrix = key.startswith("aggregator.") and key.split(".")[-2] in ("qkv", "proj", "fc1", "fc2")
        assert tensor.dtype == (dtype if matrix else torch.float32), key
    images = torch.rand(1, 2, 3, 28, 42, generator=torch.Generator().manual_seed(0))
    exact = load_vggt(tiny_checkpoint, "cpu", torch.float32)(images)
    torch.testing.assert_close(model(images), exact, atol=0.02, rtol=0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({BIAS: None}, f"{BIAS} is missing"),
        ({BIAS: torch.zeros(5)}, f"{BIAS} has the wrong shape"),
        ({"extra": torch.zeros(1), "more": torch.zeros(1)}, "extra is unknown, and 1 more"),
        ({"aggregator.patch_embed.pos_embed": None}, "not a VGGT checkpoint"),
    ],
)
def test_loading_is_strict(tiny_state, tmp_path, change, message):
    state = {key: tensor for key, tensor in (tiny_state | change).items() if tensor is not None}
    with pytest.raises(ModelError, match=message):
        load_vggt(save(state, tmp_path / "model.safetensors"))


def test_a_full_size_file_short_of_a_whole_block_is_refused(tmp_path):
    with torch.device("meta"):
        shapes = VGGT(Sizes(head_depth=3)).state_dict()
    zero = torch.zeros(())
    state = {key: zero.expand(tensor.shape) for key, tensor in shapes.items()}
    with pytest.raises(ModelError, match=r"camera_head\.trunk\.3\..* is missing"):
        load_vggt(save(state, tmp_path / "model.pt"))


@pytest.mark.parametrize("name", ["model.safetensors", "model.pt"])
@pytest.mark.parametrize("kept_bytes", [0, 100, -100])
def test_truncated_file(tiny_state, tmp_path, name, kept_bytes):
    path = Path(save(tiny_state, tmp_path / name))
    path.write_bytes(path.read_bytes()[:kept_bytes])
    with pytest.raises(ModelError, match="truncated"):
        load_vggt(str(path))


@pytest.mark.parametrize(
    ("content", "message"), [({"args": argparse.Namespace()}, "plain weights"), ([1, 2], "not a VGGT")]
)
def test_pt_file_of_something_else(tmp_path, content, message):
    with pytest.raises(ModelError, match=message):
        load_vggt(save(content, tmp_path / "model.pt"))


def test_paths_without_one_checkpoint(tmp_path):
    for source in (str(tmp_path / "absent"), "weights/absent.pt"):
        with pytest.raises(ModelError, match="no such file"):
            load_vggt(source)
    with pytest.raises(ModelError, match=r"no \.safetensors or \.pt"):
        load_vggt(str(tmp_path))
    (tmp_path / "a.pt").touch()
    (tmp_path / "b.pt").touch()
    with pytest.raises(ModelError, match=r"several checkpoints \(a\.pt, b\.pt\)"):
        load_vggt(str(tmp_path))


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_absent_gpu(tiny_checkpoint):
    with pytest.raises(ModelError, match="finds none"):
        load_vggt(tiny_checkpoint, "cuda")


@pytest.mark.parametrize(("name", "warnings"), [("model.pt", 1), ("vggt_1B_commercial.pt", 0)])
def test_licence_warning(tiny_state, tmp_path, caplog, name, warnings):
    with caplog.at_level(logging.WARNING):
        load_vggt(save(tiny_state, tmp_path / name))
    assert caplog.text.count("non-commercial") == warnings
