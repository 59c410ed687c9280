"""Scores the labelling rules on real camera paths, by what they are told of each scene's depth.

    python benchmarks/dataset_labels.py FOOTAGE

FOOTAGE is as for pose_noise.py.
"""

import argparse
import json
from pathlib import Path

from pose_noise import score

import camcue
from camcue.motion.pose_files import METRIC_DEPTH_M, Poses, read_tum
from camcue.motion.seconds import scene_depth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    footage = parser.parse_args().footage
    clips = map(json.loads, (footage / "truth.jsonl").read_text().splitlines())
    true = {footage / "poses" / f"{Path(c['clip']).stem}.tum": c["depth"] for c in clips if "depth" in c}
    guessed = {file: scene_depth(Poses(read_tum(file), None, False), None) for file in true}
    print("depth    posed_f1  posed_exact  reversed")
    for name, depths in {
        "true": true,
        "4 m": dict.fromkeys(true, METRIC_DEPTH_M),
        "guessed": guessed,
    }.items():
        rows = [row for file, depth in depths.items() for row in camcue.label_poses(file, depth=depth).rows()]
        figures = score(footage, rows)
        print(
            f"{name:7}  {figures['posed_f1']:8.3f}  {figures['posed_exact']:11.3f}  {figures['reversed']:8}"
        )


if __name__ == "__main__":
    main()
