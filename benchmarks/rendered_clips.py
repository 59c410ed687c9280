"""Short rendered shots with known labels and the faults of real footage, for `rendered.py`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from robustness import darkened, overlaid

from camcue.data.moves import draw_moves, draw_shake
from camcue.data.render import make_scene, render
from camcue.motion.rules import CRANE, DOLLY, PAN, SLIDING_AXES, TILT, TRUCK, ZOOM, label_masks
from camcue.motion.trajectory import CameraPath
from camcue.video.write import write_video

GROUPS = {"random": 200, "arcs": 30, "slow": 70, "lookalikes": 60}  # how many shots of each

_FPS = 8
_SIZES_WH = [(400, 224), (368, 276), (432, 180), (224, 400)]
_MAX_TRAVEL = 0.8  # scene depths; the camera would go through walls


@dataclass(frozen=True)
class Script:
    """What the camera does in a shot of N seconds."""

    scene: int
    steps: np.ndarray  # (N, _FPS, 7), shake included
    focal: float
    masks: np.ndarray  # (N, 17) of the true labels
    rng: np.random.Generator  # for the picture's faults


def draw_script(group: str, seed: int) -> Script:
    scene = 1000 * (1 + list(GROUPS).index(group)) + seed
    rng = np.random.default_rng((3, scene))
    steps, focal, masks = _random_moves(rng) if group == "random" else _held_move(rng, group, seed)
    return Script(scene, steps, focal, masks, rng)


def write_shot(script: Script, target: Path) -> None:
    steps, focal, rng = np.concatenate(script.steps), script.focal, script.rng
    path = CameraPath.from_steps(np.arange(len(steps) + 1) / _FPS, steps, focal)
    middle = len(steps) // 2  # passes through the scene's start pose
    turn = path.rotations_c2w[middle].T
    path = replace(
        path,
        rotations_c2w=turn @ path.rotations_c2w,
        positions_xyz=(path.positions_xyz - path.positions_xyz[middle]) @ turn.T,
        focals=path.focals * focal / path.focals[middle],
    )
    frames: Iterable[np.ndarray] = render(
        make_scene(script.scene), path, _SIZES_WH[script.scene % len(_SIZES_WH)],
        shutter_s=rng.uniform(0.02, 0.05) * (rng.random() < 0.2), grain=rng.uniform(0, 3),
    )  # fmt: skip
    if rng.random() < 0.4:
        frames = _behind_a_bust(rng, frames)
    for edit in (darkened, overlaid):
        frames = map(edit, frames) if rng.random() < 0.1 else frames
    write_video(target.with_suffix(".partial"), frames, _FPS, quality=int(rng.integers(16, 27)))
    target.with_suffix(".partial").replace(target)


def _random_moves(rng: np.random.Generator) -> tuple[np.ndarray, float, np.ndarray]:
    """Four seconds of whatever the training draws, down to moves at the rules' thresholds."""
    times_s = np.tile(np.linspace(0, 1, _FPS + 1), (4, 1))
    while True:
        moves = draw_moves(rng, _FPS + 1, np.ones(4), np.arange(4) == 0, times_s)
        if np.abs(moves.rates[:, TRUCK:]).sum(axis=0).max() < _MAX_TRAVEL:
            return moves.path.steps(), moves.path.focals[0, 0], moves.labels


def _held_move(rng: np.random.Generator, group: str, seed: int) -> tuple[np.ndarray, float, np.ndarray]:
    """Three seconds of one move, a third of them handheld."""
    rates, sign, focal = np.zeros(7), rng.choice([-1, 1]), float(np.exp(rng.uniform(-0.5, 0.5)))
    if group == "slow":
        rates[seed % 7] = sign * np.radians(rng.uniform(1, 3))
    elif group == "arcs":
        rates[[PAN, TRUCK]] = sign * np.exp(rng.uniform(np.log(0.04), np.log(0.3))) * np.array([1, -1])
    else:
        axis = [PAN, TRUCK, TILT, CRANE, DOLLY, ZOOM][seed % 6]
        rates[axis] = sign * np.exp(rng.uniform(np.log(0.05), np.log(0.25)))
    times_s = np.tile(np.linspace(0, 1, _FPS + 1), (3, 1))
    steps = np.tile(rates / _FPS, (3, _FPS, 1))
    shake = draw_shake(rng, times_s, np.full(3, np.abs(rates).max())) * (rng.random() < 1 / 3)
    shake[..., SLIDING_AXES] /= max(focal, 1)
    masks = label_masks(CameraPath.from_steps(times_s, steps, focal), 1.0)
    return steps + shake, focal, masks


def _behind_a_bust(rng: np.random.Generator, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """A mottled head and shoulders that the camera keeps in view, and that sway, lean and nod."""
    blotches = sum(cv2.GaussianBlur(rng.normal(size=(256, 256)), (0, 0), s) * 45 * s for s in (1.5, 4, 9))
    texture = np.dstack([np.clip(blotches + rng.uniform(70, 180), 0, 255).astype(np.uint8)] * 3)
    head = cv2.ellipse(np.zeros((256, 256), np.float32), ((128, 75), (95, 125), 0), 1.0, -1)
    body = cv2.ellipse(np.zeros((256, 256), np.float32), ((128, 240), (240, 230), 0), 1.0, -1)
    size, place, unrest = rng.uniform(0.6, 1.3), rng.uniform(0.35, 0.65), np.exp(rng.uniform(-2, 0))
    hertz, phases = rng.uniform(0.1, 0.8, (2, 2, 4))
    for k, frame in enumerate(frames):
        height, width = frame.shape[:2]
        waves = unrest * np.sin(2 * np.pi * (hertz * k / _FPS + 2 * phases))
        for mask, (x, y, lean, grow) in ((body, waves[0]), (head, waves[0] + waves[1] / 2)):
            scale = size * min(height, width) / 256 * (1 + 0.05 * grow)
            warp = cv2.getRotationMatrix2D((128, 256), 4 * lean, scale)
            warp[:, 2] += (place + 0.05 * x) * width - 128, (1.1 + 0.02 * y) * height - 256
            cover, part = (cv2.warpAffine(image, warp, (width, height)) for image in (mask, texture))
            frame = cv2.blendLinear(part, frame, cover, 1 - cover)
        yield frame
