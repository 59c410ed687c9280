import cv2
import numpy as np
import pytest
import torch

from camcue.cues.tracks.flow import Flow, fit_flat, scene_nearness
from camcue.cues.tracks.solver import Guess, adjust
from camcue.cues.tracks.tracker import track
from camcue.data.simulator import simulate
from camcue.motion.trajectory import CameraPath

FOCAL = 0.8


def film(rates, seed):
    """Exact tracks of a cloud of points whose median depth is 1 at the middle frame."""
    rng = np.random.default_rng(seed)
    path = CameraPath.from_steps(np.linspace(0, 1, 9), np.tile(rates, (8, 1)) / 8, FOCAL)
    depths = np.exp(rng.uniform(-0.8, 0.8, 128))
    rays = np.column_stack([rng.uniform(-1, 1, (128, 2)) * [1, 0.6] / (2 * FOCAL), np.ones(128)])
    points = (rays * (depths / np.median(depths))[:, None]) @ path.rotations_c2w[4].T + path.positions_xyz[4]
    seen = (points - path.positions_xyz[:, None]) @ path.rotations_c2w
    return torch.tensor(2 * path.focals[:, None, None] * seen[..., :2] / seen[..., 2:]).float().mT


def as_flow(tracks):
    return Flow.from_tracks(tracks[None], torch.tensor([[1, 0.6]]), torch.ones(1))


def solve(tracks):
    """From a poor guess: a flat scene and the wrong lens."""
    guess = Guess(torch.ones(1, 128), torch.ones(1, 128), torch.tensor([1.0]), torch.zeros(1))
    return adjust(as_flow(tracks), guess)


@pytest.mark.parametrize("seed", range(8))
def test_the_solver_recovers_a_move_despite_outliers_and_lost_tracks(seed):
    rng = np.random.default_rng(seed)
    rates = np.append(rng.uniform(0.05, 0.2, 6) * rng.choice([-1, 1], 6), 0)
    tracks = film(rates, seed)
    tracks[:, :, :12] += torch.tensor(rng.normal(0, 0.02, (9, 2, 12))).float()
    tracks[6:, :, 12:40] = torch.nan
    solved = solve(tracks)
    np.testing.assert_allclose(solved.steps.sum(1)[0], rates, atol=0.02)
    assert solved.focals.item() == pytest.approx(FOCAL, rel=0.05)


def test_turning_and_zooming_leave_no_parallax_but_travel_does():
    def parallax(rates):
        flow = as_flow(film(np.array(rates), 0))
        return fit_flat(flow, flow.seen, rounds=2)[1].abs().mean()

    assert parallax([0.1, -0.1, 0.1, 0, 0, 0, 0.1]) < 0.02 * parallax([0, 0, 0, 0.1, 0, 0, 0])


def test_no_tracks_give_no_motion():
    assert not solve(torch.full((9, 2, 128), torch.nan)).steps.any()


def test_sky_does_not_set_the_scenes_depth():
    assert scene_nearness(torch.tensor([[0.0] * 7 + [3.0] * 3, [1.0, 2, 3] + [torch.nan] * 7])).tolist() == [
        1,
        2,
    ]


@pytest.mark.parametrize(("step_px", "flicker"), [(0.3, 0), (7, 0), (70, 0), (2, 60)])
def test_the_tracker_follows_a_sliding_picture(step_px, flicker):
    noise = np.random.default_rng(0).normal(size=(180, 1000))
    picture = 100 + sum(cv2.GaussianBlur(noise, (0, 0), size) * 35 * size for size in (1.5, 4))
    slides = [np.array([[1, 0, -step_px * k], [0, 1, 0.0]]) for k in range(9)]
    frames = np.stack([cv2.warpAffine(picture, slide, (320, 180)) for slide in slides])
    frames[::2] += flicker
    steps = np.diff(track(frames.clip(0, 255).astype(np.uint8)), axis=1)
    assert np.isfinite(steps[..., 0]).sum(axis=0).min() >= 10
    np.testing.assert_allclose(np.nanmedian(steps, axis=0), np.tile([-step_px, 0], (8, 1)), atol=0.1)


def test_the_simulator_is_seeded_and_its_truth_explains_its_tracks():
    truth = simulate(0, 64)
    assert torch.equal(truth.flow.uv, simulate(0, 64).flow.uv)
    assert not torch.equal(truth.flow.uv, simulate(1, 64).flow.uv)

    solved = adjust(
        truth.flow, Guess(truth.rigid, truth.inverse_depths, truth.focals, truth.labels[:, -2:].amax(1))
    )
    rates = solved.steps.sum(1) / truth.flow.span_s[:, None]
    moving = truth.rates.norm(dim=1) > 0.05
    assert torch.cosine_similarity(rates, truth.rates)[moving].median() > 0.95
