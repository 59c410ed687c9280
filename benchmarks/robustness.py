"""Labels copies of single-shot clips with known changes, and compares them with the originals' labels.

    python benchmarks/robustness.py CLIPS runs/copies

Every clip is first trimmed to whole seconds. The copies are kept in the folder, so that a second run only
labels them.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from tqdm import tqdm

from camcue.cli.options import add_backbone_options, labeller
from camcue.corpus import find_videos
from camcue.motion.vocabulary import MIRRORED, REVERSED, STATIC
from camcue.video.decode import frames_at, probe
from camcue.video.write import write_video

Frames = list[np.ndarray]
Labels = frozenset[str]
_MOVE_S, _MOVE_RATE = 4, 0.05  # of an added move: 2.9 degrees a second


@dataclass(frozen=True)
class Change:
    film: Callable[[Frames, int], tuple[Frames, int]]  # frames and their rate, to the same
    expect: Callable[[list[Labels]], list[Labels | None]] = list  # None where nothing follows
    only_fixed: bool = False


def each(edit: Callable[[np.ndarray], np.ndarray]) -> Callable[[Frames, int], tuple[Frames, int]]:
    return lambda frames, fps: ([edit(frame) for frame in frames], fps)


def at_rate(frames: Frames, fps: int, new_fps: int) -> tuple[Frames, int]:
    picks = np.arange(len(frames) // fps * new_fps) * fps / new_fps
    return [frames[min(round(pick), len(frames) - 1)] for pick in picks], new_fps


def portrait(frame: np.ndarray) -> np.ndarray:
    margin = max(0, frame.shape[1] - frame.shape[0] * 9 // 16) // 2
    return frame[:, margin : frame.shape[1] - margin]


def darkened(frame: np.ndarray) -> np.ndarray:
    grain = np.random.default_rng(frame.sum()).integers(0, 5, (*frame.shape[:2], 1), np.uint8)
    return frame // 6 + grain


def overlaid(frame: np.ndarray) -> np.ndarray:
    (height, width), frame = frame.shape[:2], frame.copy()
    for text, (x, y) in {"What did you say to him?": (0.12, 0.9), "TV 24": (0.75, 0.15)}.items():
        corner = int(x * width), int(y * height)
        cv2.putText(frame, text, corner, cv2.FONT_HERSHEY_SIMPLEX, width / 520, (255, 255, 255), 2)
    return frame


def moved(rates: tuple[float, ...], frames: Frames, fps: int) -> tuple[Frames, int]:
    """The view of a tighter lens that pans, rolls and zooms at `rates` inside the picture."""
    height, width = frames[0].shape[:2]

    def lens(focal: float) -> np.ndarray:
        focal_px = focal * max(width, height)
        return np.array([[focal_px, 0, width / 2], [0, focal_px, height / 2], [0, 0, 1]])

    views = []
    for k, frame in enumerate(frames[: _MOVE_S * fps]):
        pan, roll, zoom = np.multiply(rates, k / fps - _MOVE_S / 2)
        turn_w2c = Rotation.from_rotvec([0, pan, roll]).as_matrix().T
        warp = lens(1.2 * np.exp(zoom)) @ turn_w2c @ np.linalg.inv(lens(0.85))
        views.append(cv2.warpPerspective(frame, warp, (width, height)))
    return views, fps


def renamed(names: dict[str, str], seconds: list[Labels]) -> list[Labels | None]:
    return [frozenset(names[name] for name in labels) for labels in seconds]


def added(name: str, *rates: float) -> Change:
    film = partial(moved, tuple(_MOVE_RATE * rate for rate in rates))
    return Change(film, lambda seconds: [frozenset([name]) for _ in seconds[:_MOVE_S]], only_fixed=True)


CHANGES = {
    "original": Change(lambda frames, fps: (frames, fps)),
    "mirrored": Change(each(lambda frame: cv2.flip(frame, 1)), partial(renamed, MIRRORED)),
    "reversed": Change(lambda frames, fps: (frames[::-1], fps), lambda s: renamed(REVERSED, s[::-1])),
    "three-quarter size": Change(
        each(lambda frame: cv2.resize(frame, None, fx=0.75, fy=0.75, interpolation=cv2.INTER_AREA))
    ),
    "another frame rate": Change(lambda frames, fps: at_rate(frames, fps, 30 if fps == 25 else 25)),
    "6 frames a second": Change(partial(at_rate, new_fps=6)),
    "twice as fast": Change(
        lambda frames, fps: (frames[: len(frames) // (2 * fps) * 2 * fps : 2] or frames, fps),
        lambda s: [a if a == b else None for a, b in zip(s[::2], s[1::2], strict=False)],
    ),
    "cropped to portrait": Change(each(portrait)),
    "darkened": Change(each(darkened)),
    "overlaid": Change(each(overlaid)),
    "pan added": added("pan_right", 1, 0, 0),
    "roll added": added("roll_cw", 0, 1, 0),
    "zoom added": added("zoom_in", 0, 0, 1),
}


def whole_seconds(clip: Path) -> tuple[Frames, int]:
    info = probe(clip)
    fps = round(info.fps)
    times_s = np.arange(int(info.duration_s * info.fps + 0.5) // fps * fps) / info.fps
    return list(frames_at(clip, times_s, max(info.width_px, info.height_px))[0]), fps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("folder", type=Path)
    add_backbone_options(parser)
    args = parser.parse_args()
    label = labeller(args)

    seconds, same = Counter[str](), Counter[str]()
    for clip in tqdm(list(find_videos([args.clips])), disable=None):
        source, original = None, list[Labels]()
        for name, change in CHANGES.items():
            if change.only_fixed and set(original) != {frozenset([STATIC])}:
                continue
            copy = args.folder / name / f"{clip.stem}.mp4"
            if not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                source = source or whole_seconds(clip)
                write_video(copy.with_suffix(".partial"), *change.film(*source), quality=18)
                copy.with_suffix(".partial").replace(copy)
            said = [frozenset(segment.labels) for segment in label(copy)]
            original = original or said
            for expected, found in zip(change.expect(original), said, strict=False):
                seconds[name] += expected is not None
                same[name] += expected == found

    print("| Copy | Seconds | With exactly the corresponding labels |\n|---|---|---|")
    for name in list(seconds)[1:]:
        print(f"| {name} | {seconds[name]} | {same[name] / seconds[name]:.1%} |")


if __name__ == "__main__":
    main()
