"""Times the labelling, rebalancing and augmenting of a tree of poses the size of MultiCamVideo.

    python benchmarks/dataset_poses.py

Each scene links to one of 200 with random moves, whose JSON is read and parsed anew every time; so the
disk's speed is left out. The videos are empty, since none is opened before it is known to be kept.
"""

import argparse
import json
import os
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from camcue.corpus import cores
from camcue.data.moves import draw_moves
from camcue.dataset.augment import AUGMENTATIONS
from camcue.dataset.balance import split_by_scene
from camcue.dataset.build import Recipe, plan
from camcue.dataset.footage import Footage
from camcue.motion.rules import ROLL, ZOOM
from camcue.motion.trajectory import CameraPath

CAMERAS = [f"cam{number:02}" for number in range(1, 11)]
LENSES = ("f18_aperture10", "f24_aperture5", "f35_aperture2.4", "f50_aperture2.4")
FRAMES, FPS, DISTINCT = 81, 15, 200


def extrinsics(seed: int) -> str:
    """Steady moves with neither roll nor zoom, in a scene 4 m deep, as MultiCamVideo writes them."""
    rates = draw_moves(np.random.default_rng(seed), 8, np.ones(len(CAMERAS))).rates
    rates[:, [ROLL, ZOOM]] = 0
    paths = CameraPath.from_steps(
        np.arange(FRAMES) / FPS, np.repeat(rates[:, None] / FPS, FRAMES - 1, axis=1)
    )
    right, down, forward = np.moveaxis(paths.rotations_c2w, -1, 0)
    groups = np.stack([forward, right, -down, 400 * paths.positions_xyz + 1000], axis=2)
    unreal = (groups[..., [2, 0, 1]] * [1, 1, -1]).reshape(len(CAMERAS), FRAMES, 12).tolist()
    pose = "[{:g} {:g} {:g} 0] " * 3 + "[{:g} {:g} {:g} 1] "
    frames = {
        f"frame{k}": {name: pose.format(*poses[k]) for name, poses in zip(CAMERAS, unreal, strict=True)}
        for k in range(FRAMES)
    }
    return json.dumps(frames, indent=4)


def write_tree(root: Path, scenes: int) -> None:
    folders = [root / "train" / LENSES[k % len(LENSES)] / f"scene{k + 1}" for k in range(scenes)]
    for k, folder in enumerate(folders):
        folder.mkdir(parents=True)
        for name in ("cameras", "videos"):
            if k < DISTINCT:
                (folder / name).mkdir()
            else:
                (folder / name).symlink_to(folders[k % DISTINCT] / name)
        if k < DISTINCT:
            (folder / "cameras" / "camera_extrinsics.json").write_text(extrinsics(k))
            for name in CAMERAS:
                (folder / "videos" / f"{name}.mp4").touch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=13_600)
    scenes = parser.parse_args().scenes
    with TemporaryDirectory() as folder:
        write_tree(Path(folder), scenes)
        start_s, start_cpu_s = time.perf_counter(), sum(os.times()[:4])
        planned = plan(Footage(Path(folder)), Recipe(augmentations=AUGMENTATIONS), cores())
        kept = split_by_scene(planned.samples, seed=0)
        wall_s, cpu_s = time.perf_counter() - start_s, sum(os.times()[:4]) - start_cpu_s
    own_kb, worker_kb = (
        resource.getrusage(w).ru_maxrss for w in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(
        f"{scenes} scenes, {planned.before.total()} segments, {len(kept)} kept: "
        f"{wall_s:.1f} s on {cores()} cores, {cpu_s:.1f} s of CPU, "
        f"at most {(own_kb + cores() * worker_kb) / 1e6:.2f} GB in all processes"
    )


if __name__ == "__main__":
    main()
