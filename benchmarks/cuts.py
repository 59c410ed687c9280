"""Cut detection beside PySceneDetect's, on films spliced at run time from a folder of single-shot clips.

python benchmarks/cuts.py FOLDER [--shots 60] [--seed 0]
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import scenedetect

from camcue.video.decode import frames_at, probe
from camcue.video.segments import Sampling, read_windows
from camcue.video.write import write_video

FPS = 24
WIDTH_PX, HEIGHT_PX = 384, 216
Shots = list[np.ndarray]  # each (T, H, W, 3)


def load(path: Path) -> np.ndarray:
    """The clip's first 48 frames at up to 24 a second, so that a clip with a low rate plays fast."""
    info = probe(path)
    frames, _ = frames_at(path, np.arange(0, info.duration_s, 1 / min(info.fps, FPS))[:48], 2 * WIDTH_PX)
    return np.stack([cv2.resize(f, (WIDTH_PX, HEIGHT_PX), interpolation=cv2.INTER_AREA) for f in frames])


def dark(shot: np.ndarray, rng: np.random.Generator) -> Shots:
    return [(shot[:18] * 0.12 + rng.normal(2, 1.5, (*shot[:18].shape[:3], 1))).clip(0).astype(np.uint8)]


def boxed(shot: np.ndarray, _: np.random.Generator) -> Shots:
    """A phone clip between wide bars."""
    narrow = shot[:18, :, ::3]
    return [np.pad(narrow, ((0, 0), (0, 0), (WIDTH_PX // 3,) * 2, (0, 0)))]


def flash(shot: np.ndarray, rng: np.random.Generator) -> Shots:
    lit = shot[:30].astype(np.float32)
    lit[len(lit) // 2 :][: rng.integers(1, 4)] *= rng.uniform(2, 8)
    return [lit.clip(0, 255).astype(np.uint8)]


def whip(shot: np.ndarray, rng: np.random.Generator) -> Shots:
    """The camera swings by two frame widths in 5 to 10 frames, blurred by a 180-degree shutter."""
    length = rng.integers(5, 11)
    swing = np.clip((np.arange(30) - 10) / length, 0, 1)
    offsets_px = (WIDTH_PX * (1 - np.cos(np.pi * swing))).astype(int)
    frames = []
    for frame, (x, next_x) in zip(shot, pairwise(offsets_px), strict=False):
        panorama = np.hstack([frame, frame[::-1], frame[::-1, ::-1]])
        frames.append(cv2.blur(panorama, (1 + (next_x - x) // 2, 1))[:, x : x + WIDTH_PX])
    return [np.stack(frames)]


EDITS: dict[str, Callable[[np.ndarray, np.random.Generator], Shots]] = {
    "plain": lambda shot, _: [shot[:18]],
    "dark and noisy": dark,
    "same palette (a shot, then its mirror image)": lambda shot, _: [shot[:18], shot[-18:, :, ::-1]],
    "three times the speed": lambda shot, _: [shot[::3]],
    "shots of 3 to 8 frames": lambda shot, rng: [shot[: rng.integers(3, 9)]],
    "every frame shown three times": lambda shot, _: [shot[:24:3].repeat(3, axis=0)],
    "between wide bars": boxed,
    "a flash in every shot": flash,
    "a whip pan in every shot": whip,
}


def splice(clips: list[np.ndarray], edit: str, shots: int, seed: int, path: Path) -> list[float]:
    """Writes the film and gives the times of its cuts."""
    rng = np.random.default_rng(seed)
    lengths = []

    def frames() -> Iterator[np.ndarray]:
        for index in np.resize(rng.permutation(len(clips)), shots):
            for shot in EDITS[edit](clips[index], rng):
                lengths.append(len(shot))
                yield from shot

    write_video(path, frames(), FPS, quality=23)
    return list(np.cumsum(lengths)[:-1] / FPS)


def camcue_cuts(path: Path) -> list[float]:
    windows = read_windows(path, Sampling(9, 320, color=False))
    return [b.start_s for a, b in pairwise(windows) if a.shot != b.shot]


def scenedetect_cuts(detector: Callable[[], scenedetect.SceneDetector], path: Path) -> list[float]:
    return [start.seconds for start, _ in scenedetect.detect(str(path), detector())[1:]]


DETECTORS: dict[str, Callable[[Path], list[float]]] = {
    "camcue": camcue_cuts,
    "AdaptiveDetector": partial(scenedetect_cuts, partial(scenedetect.AdaptiveDetector, min_scene_len=3)),
    "ContentDetector": partial(scenedetect_cuts, partial(scenedetect.ContentDetector, min_scene_len=3)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shots", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    paths = sorted(args.folder.iterdir())

    print(f"| Missed / invented | Cuts | {' | '.join(DETECTORS)} |\n|{'---|' * (2 + len(DETECTORS))}")
    clips = [load(path) for path in paths]
    with tempfile.TemporaryDirectory() as folder:
        film = Path(folder, "film.mp4")
        for edit in EDITS:
            truth_s = splice(clips, edit, args.shots, args.seed, film)
            cells = []
            for detect in DETECTORS.values():
                found_s = np.array(detect(film))
                hits = sum(bool((abs(found_s - cut_s) < 1.5 / FPS).any()) for cut_s in truth_s)
                cells.append(f"{len(truth_s) - hits} / {len(found_s) - hits}")
            print(f"| {edit} | {len(truth_s)} | {' | '.join(cells)} |", flush=True)

    cells, costs = [], []
    duration_s = sum(probe(path).duration_s for path in paths)
    for detect in DETECTORS.values():
        start_s = time.process_time()
        cells.append(f"0 / {sum(len(detect(path)) for path in paths)}")
        costs.append(f"{1000 * (time.process_time() - start_s) / duration_s:.0f}")
    print(f"| the clips as they are | 0 | {' | '.join(cells)} |")
    print(f"| CPU ms a second of those, decoding included | | {' | '.join(costs)} |")


if __name__ == "__main__":
    main()
