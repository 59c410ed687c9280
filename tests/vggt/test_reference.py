"""Against tensors that the authors' code computed from random weights."""

import json

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from camcue.cues.vggt.cameras import decode_poses
from camcue.cues.vggt.model import VGGT, Sizes
from camcue.cues.vggt.pictures import fitted_size, prepare
from camcue.cues.vggt.weights import load_vggt

each_case = pytest.mark.parametrize("case", ["native", "wide", "single"])


@pytest.fixture
def model(shared):
    return load_vggt(str(shared / "vggt/tiny.safetensors"), "cpu", torch.float32)


@pytest.fixture
def cases(shared):
    return load_file(shared / "vggt/tiny_cases.safetensors")


def assert_matches(actual, expected):
    torch.testing.assert_close(torch.as_tensor(actual).float(), expected, atol=1e-5, rtol=1e-4)


def record(*modules):
    outputs = []
    for module in modules:
        module.register_forward_hook(lambda _module, _inputs, output: outputs.append(output))
    return outputs


def poses_by_round(model, tokens, monkeypatch):
    poses = []
    for rounds in range(1, 5):
        monkeypatch.setattr("camcue.cues.vggt.model._POSE_ROUNDS", rounds)
        poses.append(model.camera_head(tokens))
    return torch.stack(poses)


@each_case
def test_every_stage(model, cases, case, monkeypatch):
    aggregator = model.aggregator
    patches = record(aggregator.patch_embed)
    within, across = record(*aggregator.frame_blocks), record(*aggregator.global_blocks)
    images = cases[f"{case}.images"]
    tokens, poses = model(images)

    def by_frame(x):
        return x.reshape(*images.shape[:2], -1, x.shape[-1])

    assert_matches(by_frame(patches[0]), cases[f"{case}.patch_tokens"])
    assert_matches(torch.cat([by_frame(within[0]), by_frame(across[0])], -1), cases[f"{case}.layer0_tokens"])
    layers = [
        torch.cat([by_frame(x)[:, :, 0] for x in pair], -1) for pair in zip(within, across, strict=True)
    ]
    assert_matches(torch.stack(layers), cases[f"{case}.camera_tokens_per_layer"])
    assert_matches(tokens, cases[f"{case}.camera_tokens"])
    assert_matches(poses, cases[f"{case}.pose_enc"])
    assert_matches(poses_by_round(model, tokens, monkeypatch), cases[f"{case}.pose_enc_per_iteration"])


def test_negative_field_of_view_is_fed_back_before_the_relu(model, cases, monkeypatch):
    model.camera_head.pose_branch.fc2.bias.copy_(cases["relu.fc2_bias"])
    poses = poses_by_round(model, cases["wide.camera_tokens"], monkeypatch)
    assert_matches(poses, cases["relu.pose_enc_per_iteration"])


@each_case
def test_extrinsics_and_focal_length(cases, case):
    poses = cases[f"{case}.pose_enc"].double().numpy()
    height, width = cases[f"{case}.images"].shape[-2:]
    path = decode_poses(poses, np.zeros(poses.shape[:2]), np.full(len(poses), height > width))
    w2c = path.rotations_c2w.mT
    extrinsics = np.concatenate([w2c, -w2c @ path.positions_xyz[..., None]], axis=-1)
    assert_matches(extrinsics, cases[f"{case}.extrinsics"])
    axis = int(height > width)
    assert_matches(path.focals * max(height, width), cases[f"{case}.intrinsics"][..., axis, axis])


@pytest.mark.parametrize(("case", "mode"), [("landscape", "crop"), ("large", "crop"), ("portrait", "pad")])
def test_preprocessing(cases, case, mode):
    picture = Image.fromarray(cases[f"pre_{case}.image"].numpy()).convert("RGBA")
    rgb = np.array(Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB"))
    (image,) = prepare(rgb[None], fitted_size(*rgb.shape[:2], 518), torch.device("cpu"))
    assert list(image.shape) == cases[f"pre_{case}.{mode}_shape"].tolist()
    assert ((image[:, ::7, ::7] * 255).round() - cases[f"pre_{case}.{mode}_every7"]).abs().max() <= 1


def test_full_size_keys_and_shapes(shared):
    listing = json.loads((shared / "vggt/checkpoint_keys.json").read_text())
    unused = (*listing["unused_prefixes"], *listing["present_but_unused_keys"])
    with torch.device("meta"):
        shapes = {key: list(tensor.shape) for key, tensor in VGGT(Sizes()).state_dict().items()}
    assert shapes == {key: shape for key, shape in listing["keys"].items() if not key.startswith(unused)}
