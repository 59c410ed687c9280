"""The project's own renderer as a source: every legal combination, with exact poses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from camcue.data.examples import scripted_path
from camcue.data.moves import draw_shake, ease
from camcue.data.render import KINDS, make_scene, render
from camcue.dataset.sample import FRAMES, Sample
from camcue.dataset.source import Clip, each
from camcue.motion.rules import PAN, SLIDING_AXES, TILT
from camcue.motion.seconds import label_sets, take
from camcue.motion.trajectory import CameraPath
from camcue.motion.vocabulary import MAX_LABELS, PRIMITIVES, STATIC, legal_sets

SEGMENTS = 2000  # enough to hold every legal combination

_TAKES_A_SCENE = 10
_TAKE_EVERY_S = 2.0  # subjects move on between takes
_SCENES_A_SEED = 1_000_000
_STATIC_TURNS = 4  # in its deck: it joins no other label, and would otherwise be by far the rarest
_TRIES = 8  # paths drawn at once


@dataclass(frozen=True)
class Renderer:
    segments: int
    seed: int = 0
    primitives: tuple[str, ...] = PRIMITIVES
    kind = "renderer"

    def samples(self, jobs: int) -> Iterator[Sample]:
        scenes = range(-(-self.segments // _TAKES_A_SCENE))
        for takes in each(self._takes, scenes, jobs, "Planning", chunk=256):
            yield from takes

    def film(self, samples: Sequence[Sample], size_px: int) -> Iterator[Clip]:
        scene = make_scene(int(samples[0].source.rpartition("-")[2]))
        for sample in samples:
            rng = np.random.default_rng(int(sample.id, 16))
            frames = render(
                scene,
                replace(sample.path, times_s=sample.source_times_s),
                (size_px, size_px),
                shutter_s=rng.uniform(1 / 60, 1 / 20) * (rng.random() < 0.3),
                grain=rng.uniform(1, 4) * (rng.random() < 0.4),
            )
            yield Clip(sample, list(frames), quality=int(rng.integers(16, 29)))

    def version(self, source: str) -> object:
        return None

    def _takes(self, scene: int) -> list[Sample]:
        scene_seed = (self.seed + 1) * _SCENES_A_SEED + scene
        name, samples = f"{KINDS[scene_seed % len(KINDS)]}-{scene_seed}", []
        for k, index in enumerate(range(self.segments)[scene * _TAKES_A_SCENE :][:_TAKES_A_SCENE]):
            # Sets of one, two and three labels take turns, each from its own deck.
            turn, size = divmod(index, MAX_LABELS)
            deck = _deck(self.primitives, size + 1, self.seed)
            labels = deck[turn % len(deck)]
            path = _draw_path(np.random.default_rng((self.seed, index)), labels)
            frames, times_s = k * FRAMES + np.arange(FRAMES), k * _TAKE_EVERY_S + path.times_s
            samples.append(
                Sample(labels, path, 1.0, True, name, name, _TAKES_A_SCENE * FRAMES, frames, times_s)
            )
        return samples


@cache
def _deck(primitives: tuple[str, ...], size: int, seed: int) -> list[tuple[str, ...]]:
    deck = [labels for labels in legal_sets(primitives) if len(labels) == size]
    deck += [(STATIC,)] * (_STATIC_TURNS - 1) * (size == 1)
    return [deck[k] for k in np.random.default_rng((seed, size)).permutation(len(deck))]


def _draw_path(rng: np.random.Generator, labels: tuple[str, ...]) -> CameraPath:
    """A path, in scene depths, to which the rules give `labels` both with its shake and without."""
    natural = scripted_path([(labels, 1)], fps=2).steps()[0] * 2
    times_s = np.tile(np.linspace(0, 1, FRAMES), (_TRIES, 1))
    while True:
        focals = np.exp(rng.normal(0, 0.35, _TRIES)).clip(0.55, 2.2)  # 85 to 26 degrees
        speeds = np.exp(rng.uniform(np.log(0.3), np.log(1.7), (_TRIES, 1)))
        rates = natural * speeds * rng.uniform(0.65, 1.35, (_TRIES, len(natural)))
        rates[:, SLIDING_AXES] /= np.maximum(focals, 1)[:, None]  # long lenses move gently
        steps = ease(rng, rates, times_s, loose=np.zeros(_TRIES, bool))
        shake = draw_shake(rng, times_s, np.abs(rates).max(axis=1)) * (rng.random((_TRIES, 1, 1)) < 0.4)
        shake[..., [PAN, TILT]] /= np.maximum(focals, 1)[:, None, None]
        meant, filmed = (CameraPath.from_steps(times_s, moves, focals) for moves in (steps, steps + shake))
        for k, pair in enumerate(zip(label_sets(meant, 1.0), label_sets(filmed, 1.0), strict=True)):
            if pair == (labels, labels):
                return _placed(rng, take(filmed, k))


def _placed(rng: np.random.Generator, path: CameraPath) -> CameraPath:
    """Passes near the scene's start pose at a random moment, so that one frame says little of the move."""
    k = rng.integers(2, FRAMES - 2)
    turn = Rotation.from_rotvec(rng.normal(0, [0.05, 0.2, 0.015])).as_matrix() @ path.rotations_c2w[k].T
    positions = (path.positions_xyz - path.positions_xyz[k]) @ turn.T
    offset = rng.uniform([-0.15, -0.06, -0.1], [0.15, 0.0, 0.15])
    return replace(path, rotations_c2w=turn @ path.rotations_c2w, positions_xyz=positions + offset)
