"""Scores the classifier over VGGT's poses on real camera paths, against the noise added to them.

    python benchmarks/pose_noise.py FOOTAGE

FOOTAGE holds `poses/` in TUM format, `truth.jsonl` with each clip's depth, and its scorer `score.py`.
Every run also has VGGT's wander in focal length, and an error of 20% in the scene's scale.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from camcue.classifier.constraints import decode
from camcue.classifier.model import SHIPPED, MotionClassifier
from camcue.cues.vggt.pose_tokens import FRAMES, pose_tokens
from camcue.data.pose_noise import PoseNoise, add_pose_noise
from camcue.motion.pose_files import read_tum
from camcue.motion.seconds import nearest_poses, second_edges_s, take
from camcue.motion.trajectory import CameraPath

TURNS_DEG = (0.0, 0.05, 0.1, 0.2, 0.5, 1.0)
SEEDS = 10


def seconds_of(path: CameraPath, depth: float) -> CameraPath:
    """A batch of the path's seconds, in scene depths."""
    seconds = take(path, nearest_poses(path, second_edges_s(path), FRAMES))
    return replace(seconds, positions_xyz=seconds.positions_xyz / depth)


def score(footage: Path, rows: list[dict[str, object]]) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        labels = Path(folder, "labels.jsonl")
        labels.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return json.loads(subprocess.check_output([sys.executable, footage / "score.py", labels]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--checkpoint", default=SHIPPED / "vggt")
    args = parser.parse_args()
    model = MotionClassifier.from_pretrained(args.checkpoint)
    clips = [json.loads(line) for line in (args.footage / "truth.jsonl").read_text().splitlines()]
    paths = {
        clip["clip"]: seconds_of(
            read_tum(args.footage / "poses" / f"{Path(clip['clip']).stem}.tum"), clip["depth"]
        )
        for clip in clips
        if clip["group"] == "posed"
    }

    print(f"degrees  depths  posed_f1  posed_exact  false zooms  (means of {SEEDS} seeds)")
    for turn_deg in TURNS_DEG:
        noise = PoseNoise(np.radians(turn_deg), travel_depths=np.radians(turn_deg), log_scale=0.2)
        runs: list[list[Any]] = []
        for seed in range(SEEDS):
            rng, rows = np.random.default_rng(seed), []
            for name, path in paths.items():
                label_sets = decode(
                    model(pose_tokens(add_pose_noise(rng, path, noise))[0]), model.config.primitives
                )
                rows += [
                    {"video": name, "start": k, "end": k + 1, "labels": x} for k, x in enumerate(label_sets)
                ]
            figures = score(args.footage, rows)
            runs.append(
                [
                    figures["posed_f1"],
                    figures["posed_exact"],
                    np.mean(["zoom" in str(r["labels"]) for r in rows]),
                ]
            )
        f1, exact, zooms = np.mean(runs, axis=0)
        print(f"{turn_deg:7.2f}  {noise.travel_depths:6.4f}  {f1:8.3f}  {exact:11.3f}  {zooms:11.1%}")


if __name__ == "__main__":
    main()
