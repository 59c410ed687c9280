import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import camcue
from camcue.cli.main import main
from camcue.data.examples import scripted_path
from camcue.motion.pose_files import read_poses
from camcue.motion.vocabulary import OPPOSITE, PRIMITIVES

FPS = 15
SCRIPT = [*((name,) for name in PRIMITIVES if "zoom" not in name), ("crane_up", "pan_left", "roll_cw")]
PRESETS = [
    *(["pan_right"], ["pan_left"], ["tilt_up"], ["tilt_down"], ["dolly_in"], ["dolly_out"]),
    *(["crane_up", "tilt_down"], ["crane_down", "tilt_up"], ["arc_cw"], ["arc_ccw"]),
]


def in_some_world(path, seed=0, scale=4.0):
    turn = Rotation.random(rng=seed).as_matrix()
    positions = scale * (path.positions_xyz @ turn.T + [1, -2, 3])
    return replace(path, rotations_c2w=turn @ path.rotations_c2w, positions_xyz=positions)


PATH = in_some_world(scripted_path([(labels, 1) for labels in SCRIPT], FPS))


def lines(*columns):
    return "".join(" ".join(f"{value:.9f}" for value in row) + "\n" for row in np.column_stack(columns))


def world_to_camera(path):
    return path.rotations_c2w.mT, -np.einsum("nji,nj->ni", path.rotations_c2w, path.positions_xyz)


def tum(path):
    return lines(path.times_s + 1.3e9, path.positions_xyz, Rotation.from_matrix(path.rotations_c2w).as_quat())


def kitti(path):
    return lines(np.dstack([path.rotations_c2w, path.positions_xyz]).reshape(-1, 12))


def realestate(path):
    lens = np.tile([0.9, 1.6, 0.5, 0.5, 0, 0], (len(path.times_s), 1))
    matrices = np.dstack(world_to_camera(path)).reshape(-1, 12)
    return "https://example.org/watch?v=1\n" + lines(path.times_s * 1e6 + 5e6, lens, matrices)


def colmap(path):
    rotations, shifts = world_to_camera(path)
    poses = lines(Rotation.from_matrix(rotations).as_quat(scalar_first=True), shifts).splitlines()
    points = ["", "1.5 2.5 -1 " * 4]
    images = [f"{k + 1} {pose} 1 my frame{k}.png\n{points[k % 2]}\n" for k, pose in enumerate(poses)]
    return "# Image list with two lines of data per image:\n" + "".join(reversed(images))


def nerfstudio(path):
    matrices = np.dstack([path.rotations_c2w @ np.diag([1, -1, -1]), path.positions_xyz]).tolist()
    frames = [
        {"file_path": f"images/{k}.jpg", "transform_matrix": [*matrix, [0, 0, 0, 1]]}
        for k, matrix in enumerate(matrices)
    ]
    return json.dumps({"fl_x": 900, "w": 1000, "h": 500, "frames": frames[::-1]})


def multicam(path):
    def pose(rotation, position):
        right, down, forward = rotation.T
        return " ".join(f"[{z} {x} {-y} 0]" for x, y, z in (forward, right, -down, 100 * position))

    poses = map(pose, path.rotations_c2w, path.positions_xyz)
    return json.dumps({f"frame{k}": {"cam01": text} for k, text in enumerate(poses)}, sort_keys=True)


def saved(folder, write, path=PATH):
    file = folder / ("poses.json" if write in (nerfstudio, multicam) else "poses.txt")
    file.write_text(write(path))
    return file


def labels_of(file, **options):
    return [segment.labels for segment in camcue.label_poses(file, **options)]


@pytest.mark.parametrize("write", [tum, kitti, realestate, colmap, nerfstudio, multicam])
def test_every_format_gives_the_same_path_and_labels(tmp_path, write):
    file, fps = saved(tmp_path, write), FPS if write in (kitti, colmap, nerfstudio) else None
    (poses,) = read_poses(file, fps).values()
    for name in ("times_s", "rotations_c2w", "positions_xyz"):
        np.testing.assert_allclose(getattr(poses.path, name), getattr(PATH, name), atol=1e-6)
    assert poses.path.focals[0] == (0.9 if write in (realestate, nerfstudio) else 1)
    assert labels_of(file, fps=fps, depth=4) == SCRIPT


@pytest.mark.parametrize("write", [tum, kitti, realestate, colmap])
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", ", "),
        lambda text: text.replace(" ", ";"),
        lambda text: re.sub(r"(?<=\d)\.(?=\d)", ",", text.replace(" ", ";")),
        lambda text: "\n" + text.replace(" ", "\t").replace("\n", "\n\n"),
        lambda text: "Take 2 of the kitchen\nfirst second third\n" + text,
    ],
)
def test_resaved_files_read_the_same(tmp_path, write, resave):
    file = tmp_path / "poses.csv"
    file.write_bytes(resave(write(PATH)).encode())
    assert labels_of(file, fps=FPS, depth=4) == SCRIPT


def test_a_header_gives_the_order_of_columns(tmp_path):
    wxyz = Rotation.from_matrix(PATH.rotations_c2w).as_quat(scalar_first=True)
    header = "#timestamp [s], p_x [m], p_y [m], p_z [m], q_w [], q_x [], q_y [], q_z [], speed\n"
    file = saved(tmp_path, lambda p: header + lines(p.times_s, p.positions_xyz, wxyz, p.focals))
    assert labels_of(file) == SCRIPT


def test_kitti_takes_its_times_from_beside_it(tmp_path):
    file = saved(tmp_path, kitti)
    assert len(labels_of(file)) == len(SCRIPT) * FPS / 10
    (tmp_path / "times.txt").write_text(lines(PATH.times_s))
    assert labels_of(file) == SCRIPT


def test_colmap_takes_its_lens_and_depth_from_the_model(tmp_path):
    path = scripted_path([(("truck_left",), 2)], FPS)
    file = saved(tmp_path, colmap, replace(path, positions_xyz=30 * path.positions_xyz))
    (tmp_path / "cameras.txt").write_text("# Camera list\n1 PINHOLE 1000 500 800 800 500 250\n")
    points = [f"{k} 0 0 {z} 0 0 0 0.5 1 2\n" for k, z in enumerate([-90, 20, 30, 50])]
    (tmp_path / "points3D.txt").write_text("# 3D point list\n" + "".join(points))
    (poses,) = read_poses(file, FPS).values()
    assert (poses.depth, poses.path.focals[0]) == pytest.approx((30, 0.8))


def test_missing_poses_leave_a_gap_and_shift_nothing(tmp_path):
    gone = tuple(f"frame{k}.png" for k in range(2 * FPS + 1, 5 * FPS))
    file = saved(tmp_path, lambda p: "\n".join(x for x in colmap(p).splitlines() if not x.endswith(gone)))
    assert labels_of(file, fps=FPS, depth=4) == [*SCRIPT[:2], (), (), (), *SCRIPT[5:]]


@pytest.mark.parametrize(("seed", "scale"), [(0, 1e-3), (1, 1), (2, 1e4)])
def test_poses_without_scale_read_the_same_in_any_world_and_unit(tmp_path, caplog, seed, scale):
    assert labels_of(saved(tmp_path, realestate, in_some_world(PATH, seed, scale))) == SCRIPT
    assert "the scene's depth is a guess" in caplog.text


def test_jitter_on_a_tripod_is_not_scaled_up_into_travel(tmp_path):
    path = scripted_path([(("pan_left",), 20)], FPS)
    jitter = np.random.default_rng(0).normal(size=path.positions_xyz.shape)
    assert set(labels_of(saved(tmp_path, realestate, replace(path, positions_xyz=jitter)))) == {("pan_left",)}


def test_a_file_played_backwards_has_the_opposite_labels(tmp_path):
    backwards = replace(PATH, rotations_c2w=PATH.rotations_c2w[::-1], positions_xyz=PATH.positions_xyz[::-1])
    opposite = [{OPPOSITE.get(name, name) for name in labels} for labels in SCRIPT[::-1]]
    assert list(map(set, labels_of(saved(tmp_path, tum, backwards)))) == opposite


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "", "it has no rows of numbers"),
        ("a.txt", "0 0 0 0 0 0 0 1\n", "at least two poses"),
        ("a.txt", "0 0 0\n1 1 1\n", "its lines have 3 numbers"),
        ("a.txt", "0 0 0 0 0 0 0 1\n\n0.1 0 0 0\n", "line 3 has 4 values"),
        ("a.txt", "0 0 0 0 0 0 0 1\n0.1 nan 0 0 0 0 0 1\n", "line 2 has 'nan'"),
        ("a.txt", "0 0 0 0 0 0 0 1\n0.1 0 0 0 0 0 0 0\n", "quaternion of pose 2"),
        ("a.txt", "0 0 0 0 0 0 0 1\n33000 0 0 0 0 0 0 1\n", "not seem to be in seconds"),
        ("a.txt", "1 0 0 0 0 1 0 0 0 0 1 0\n1 0 0 0 0 1 0 0 0 0 -1 0\n", "pose 2 is not a rotation"),
        ("a.txt", "1 1 0 0 0 0 0 0 1 a.png\n", "--fps"),
        ("a.csv", "#N/A,0,0,0,0,0,0,1\n", "line 1 has '#N/A'"),
        ("a.json", "{", "Expecting property name"),
        ("a.json", '{"poses": []}', "it has neither"),
        ("a.json", '{"frames": [{}]}', "an entry lacks 'file_path'"),
    ],
)
def test_a_bad_file_is_one_sentence(tmp_path, capsys, name, text, cause):
    (tmp_path / name).write_text(text)
    assert main(["poses", str(tmp_path / name)]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert message.startswith(f"camcue: {name} is not") and cause in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--depth", "0"], "depth must be"),
        (["--fps", "-1"], "rate must be"),
        (["--camera", "x"], "it has cam01"),
    ],
)
def test_a_bad_option_is_one_sentence(tmp_path, capsys, options, cause):
    assert main(["poses", str(saved(tmp_path, multicam)), *options]) == 1
    assert cause in capsys.readouterr().err


def test_the_command_writes_rows_and_loads_no_model(tmp_path):
    code = (
        "import sys, camcue.cli.main as cli; assert 'scipy' not in sys.modules;"
        "cli.main(); assert 'torch' not in sys.modules"
    )
    file, out = saved(tmp_path, tum), tmp_path / "out.jsonl"
    subprocess.run([sys.executable, "-c", code, "poses", file, "-o", out], check=True)
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    assert [(row["start"], tuple(row["labels"])) for row in rows] == list(enumerate(SCRIPT))
    pan = rows[SCRIPT.index(("pan_left",))]
    assert (pan["video"], pan["scores"]["pan_left"], pan["scores"]["static"]) == (str(file), 1, 0)
    assert pan["rates"]["pan"] == pytest.approx(-0.18, rel=0.2)


def test_the_ten_presets(shared, tmp_path):
    file, out = shared / "poses/recammaster_camera_extrinsics.json", tmp_path / "out.jsonl"
    assert main(["poses", str(file), "-o", str(out)]) == 0
    rows = [(row["video"][-5:], row["labels"]) for row in map(json.loads, out.read_text().splitlines())]
    assert rows == [(f"cam{k:02}", labels) for k, labels in enumerate(PRESETS, 1) for _ in range(5)]
    assert set(labels_of(file, camera="cam09")) == {("arc_cw",)}
    with pytest.raises(camcue.CamcueError, match="holds 10 cameras"):
        camcue.label_poses(file)


def test_real_realestate_files(shared):
    path = read_poses(shared / "poses/re10k_2c80f9eb0d3b2bb4.txt")[""].path
    travel = (path.positions_xyz[-1] - path.positions_xyz[0]) @ path.rotations_c2w[0]
    assert [path.times_s[-1], *travel] == pytest.approx([2.64, 0.39, -0.10, 0.93], abs=0.01)
    assert set(labels_of(shared / "poses/re10k_2c80f9eb0d3b2bb4.txt")) == {("dolly_in", "pan_right")}


def test_real_paths_agree_with_their_truth(shared, tmp_path):
    footage, out = shared / "footage", tmp_path / "out.jsonl"
    with out.open("w") as file:
        for clip in map(json.loads, (footage / "truth.jsonl").read_text().splitlines()):
            if clip["group"] == "posed":
                poses = footage / "poses" / clip["clip"].replace(".mp4", ".tum")
                rows = camcue.label_poses(poses, depth=clip["depth"]).rows()
                file.writelines(json.dumps(row) + "\n" for row in rows)
    figures = json.loads(subprocess.check_output([sys.executable, footage / "score.py", out]))
    assert figures["posed_f1"] >= 0.97 and figures["reversed"] == 0
