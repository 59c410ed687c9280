import json
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from camcue.data.examples import scripted_path
from camcue.data.render import make_scene, render
from camcue.video.write import write_video

FPS = 7  # so that a segment holds every frame of its second


@pytest.fixture(scope="session")
def filmed():
    """Frames along a path, in one of two scenes."""
    scene = cache(lambda kind: make_scene(1, kind))
    return lambda path, kind="desert", size_wh=(128, 96): list(render(scene(kind), path, size_wh))


@pytest.fixture(scope="session")
def footage(tmp_path_factory, filmed):
    """Three sound videos of two seconds and a frame, with poses in three places, and five faulty ones."""
    root = tmp_path_factory.mktemp("footage")
    (root / "poses").mkdir()

    def tum(path, count=None):
        quaternions = Rotation.from_matrix(path.rotations_c2w).as_quat()
        rows = np.column_stack([path.times_s, 4 * path.positions_xyz, quaternions])[:count]
        return "\n".join(" ".join(map(str, row)) for row in rows)

    def nerfstudio(path):
        matrices = np.dstack([path.rotations_c2w * [1, -1, -1], path.positions_xyz]).tolist()
        frames = [{"file_path": f"{k}.png", "transform_matrix": m} for k, m in enumerate(matrices)]
        return json.dumps({"fl_x": 0.9 * 128, "w": 128, "h": 96, "frames": frames})

    paths = {name: scripted_path([((name,), 15 / FPS)], FPS) for name in ("pan_left", "dolly_in", "tilt_up")}
    frames = {name: filmed(path) for name, path in paths.items()}
    pan, room = paths["pan_left"], filmed(paths["pan_left"], "room")
    for name, pictures, pose_file, text in [
        ("pan", frames["pan_left"], "pan.tum", tum(pan)),
        ("dolly", frames["dolly_in"], "poses/dolly.txt", tum(paths["dolly_in"])),
        ("tilt", frames["tilt_up"], "tilt.json", nerfstudio(paths["tilt_up"])),
        ("cut", frames["pan_left"][:11] + room[11:], "cut.tum", tum(pan)),
        ("miscounted", room, "miscounted.tum", tum(pan, 12)),
        ("unposed", room, "other.txt", ""),
        ("garbled", room, "garbled.tum", "0 1 2"),
        ("corrupt", room, "corrupt.tum", tum(pan)),
    ]:
        write_video(root / f"{name}.mp4", pictures, FPS, quality=10)
        (root / pose_file).write_text(text)
    (root / "corrupt.mp4").write_bytes((root / "corrupt.mp4").read_bytes()[:2000])
    return root
