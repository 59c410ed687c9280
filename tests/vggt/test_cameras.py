import numpy as np
import pytest
import torch
from PIL import Image

from camcue.cues.vggt.cameras import decode_poses, estimate_cameras
from camcue.cues.vggt.pictures import fitted_size, prepare
from camcue.cues.vggt.weights import load_vggt
from camcue.errors import ModelError

STILL = [0, 0, 0, 0, 0, 0, 1, 1, 1]


@pytest.fixture
def model(tiny_checkpoint):
    return load_vggt(tiny_checkpoint, "cpu", torch.float32)


def limit_memory(model, most_segments):
    """Makes larger batches fail as they would on a full GPU; gives the batch sizes tried."""
    tried = []

    def check(_model, inputs):
        tried.append(len(inputs[0]))
        if tried[-1] > most_segments:
            raise torch.OutOfMemoryError

    model.register_forward_pre_hook(check)
    return tried


def path_to(pose, portrait=False):
    return decode_poses(np.array([[STILL, pose]], float), np.array([[0.0, 1.0]]), np.array([portrait]))


def test_mixed_sizes_are_batched_and_keep_their_order(model, noise_windows):
    windows = noise_windows((30, 56), (56, 30), (27, 55), (56, 56), (30, 56))
    alone = [estimate_cameras(model, [window]) for window in windows]
    tried = limit_memory(model, 16)
    cameras = estimate_cameras(model, windows, batch_size=16)
    assert tried == [3, 1, 1]
    assert cameras.tokens.shape == (5, 8, 64)
    assert not cameras.tokens.is_inference()  # a classifier can train on them
    torch.testing.assert_close(cameras.tokens, torch.cat([one.tokens for one in alone]))
    for field, values in vars(cameras.path).items():
        np.testing.assert_allclose(values, [getattr(one.path, field)[0] for one in alone], atol=1e-5)
    np.testing.assert_array_equal(cameras.path.times_s, [window.times_s for window in windows])


@pytest.mark.parametrize(("size", "fov_index"), [((28, 56), 8), ((56, 28), 7)])
def test_focal_length_comes_from_the_long_side(model, noise_windows, size, fov_index):
    (window,) = noise_windows(size)
    _, poses = model(prepare(window.frames, size, model.device)[None])
    focals = estimate_cameras(model, [window]).path.focals
    np.testing.assert_allclose(2 * np.arctan(0.5 / focals), poses[..., fov_index], atol=1e-5)


def test_batch_is_halved_until_it_fits(model, noise_windows):
    windows = noise_windows(*[(28, 28)] * 9)
    expected = estimate_cameras(model, windows).tokens
    tried = limit_memory(model, 3)
    torch.testing.assert_close(estimate_cameras(model, windows, batch_size=8).tokens, expected)
    assert tried == [8, 4, 2, 2, 2, 2, 1]


def test_no_room_for_one_segment(model, noise_windows):
    limit_memory(model, 0)
    with pytest.raises(ModelError, match="too little free memory"):
        estimate_cameras(model, noise_windows((28, 28)))


@pytest.mark.parametrize(
    ("change", "axis", "amount"),
    [
        # World-to-camera: the world turns and shifts against the camera.
        ({4: -np.tan(0.05)}, 0, 0.1),  # pan right
        ({3: -np.tan(0.05)}, 1, 0.1),  # tilt up
        ({5: -np.tan(0.05)}, 2, 0.1),  # roll clockwise
        ({0: -0.1}, 3, 0.1),  # truck right
        ({1: 0.1}, 4, 0.1),  # crane up
        ({2: -0.1}, 5, 0.1),  # dolly in
        ({8: 2 * np.arctan(np.tan(0.5) / 2)}, 6, np.log(2)),  # zoom in
    ],
)
def test_directions(change, axis, amount):
    path = path_to([change.get(index, value) for index, value in enumerate(STILL)])
    np.testing.assert_allclose(path.steps()[0, 0], amount * np.eye(7)[axis], atol=1e-9)


@pytest.mark.parametrize("fov_rad", [0.0, 4.0])
def test_impossible_field_of_view_gives_a_finite_lens(fov_rad):
    assert 0 < path_to([*STILL[:7], fov_rad, fov_rad]).focals[0, 1] < 60


@pytest.mark.parametrize("value", [np.nan, 0.0])
def test_broken_poses_are_refused(value):
    with pytest.raises(ModelError, match="not numbers"):
        path_to([value] * 9)


@pytest.mark.parametrize(
    ("size", "fitted"),
    [((189, 336), (196, 336)), ((334, 188), (336, 196)), ((336, 336), (336, 336)), ((2, 336), (14, 336))],
)
def test_sizes_are_whole_patches(size, fitted):
    assert fitted_size(*size, max(size)) == fitted


def test_portrait_frames_are_resized_like_pillow_between_white_sides(noise_windows):
    # Away from black and white, where clipping depends on which of its passes Pillow does first.
    frames = (noise_windows((60, 25))[0].frames // 2 + 64)[..., ::-1]
    image = (prepare(frames, (56, 28), torch.device("cpu"))[0] * 255).round().permute(1, 2, 0).numpy()
    expected = Image.fromarray(frames[0]).resize((28, 56), Image.Resampling.BICUBIC)
    np.testing.assert_allclose(
        image, np.pad(expected, [(0, 0), (14, 14), (0, 0)], constant_values=255), atol=1
    )
