"""A real Ray cluster of two nodes, and `datasets.map`."""

import pickle
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import camcue


@pytest.fixture
def cluster(faults, tmp_path, monkeypatch):
    """Keeps to this machine: on loopback, with no usage reports."""
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("HOME", str(tmp_path))  # for its token
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    utils = pytest.importorskip("ray.cluster_utils")
    # The dashboard's process asks the clouds' metadata services where it runs, even with everything off.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # a socket's path must be short
        monkeypatch.setenv("RAY_TMPDIR", folder)
        cluster = utils.Cluster()
        node = {"num_cpus": 1, "object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}
        node["include_log_monitor"] = False
        try:
            cluster.add_node(**node, include_dashboard=False, no_monitor=True)
            cluster.add_node(**node)
            yield cluster
        finally:
            cluster.shutdown()


def test_ray_gives_the_rows_of_a_local_run_though_a_worker_is_killed(
    cluster, clips, faults, start, label, tmp_path
):
    Path("bin/e.mp4").write_text("no video")
    Path("list.csv").write_text("path,id\n" + "".join(f"bin/{name}.mp4,{name}\n" for name in "abcde"))
    manifest = f"local://{tmp_path}/list.csv"
    for name in "abcd":
        faults.hold(name)
    output = f"local://{tmp_path}/ray/out.jsonl"
    run = start("label", manifest, "-o", output, "--engine", "ray", "--address", cluster.address)
    faults.wait_until(lambda: len(faults.opened()) == 2 or run.poll() is not None)
    actors = [faults.worker_on(name).parent() for name in faults.opened()]
    assert len({actor.parent().pid for actor in actors}) == 2  # one on each node
    actors[0].kill()
    for name in "abcd":
        faults.release(name)
    said = [line for line in run.communicate()[1].splitlines() if line.startswith("camcue")]  # Ray logs too
    assert said == ["camcue: e.mp4 is not a video, or is too damaged to open."]
    assert faults.opened().count(faults.opened()[0]) == 2

    assert run.returncode == label(manifest, "-o", "local.jsonl") == 1
    assert Path("ray/out.jsonl").read_text() == Path("local.jsonl").read_text()
    assert (label(manifest, "-o", output), label.done) == (1, [])  # either engine resumes the other


def test_datasets_map(clips, faults):
    datasets = pytest.importorskip("datasets")
    labeller = camcue.RowLabeller("clip")
    assert len(pickle.dumps(labeller)) < 1000
    paths = datasets.Dataset.from_dict({"clip": [*clips[:2], "gone.mp4", None]})
    mapped = paths.map(labeller, writer_batch_size=1)
    assert mapped["camera_error"] == [None, None, "gone.mp4 does not exist.", "The row has no video."]
    assert mapped["camera_motion"][2] == []
    for found, row in zip(mapped["camera_motion"][0], camcue.label(clips[0]).rows(), strict=True):
        assert found | {"speeds": {name: word for name, word in found["speeds"].items() if word}} == row

    stored = [{"bytes": Path(video).read_bytes(), "path": video} for video in clips[:2]]
    Path("bin").rename("moved")
    features = datasets.Features(clip=datasets.Video(decode=False))
    embedded = datasets.Dataset.from_dict({"clip": stored}, features)
    streamed = embedded.to_iterable_dataset().map(labeller)
    assert [row["camera_motion"] for row in streamed] == mapped["camera_motion"][:2]
    assert len({faults.worker_on(name).pid for name in "ab"}) == 1
    assert embedded.map(labeller, num_proc=1)["camera_motion"] == mapped["camera_motion"][:2]
    with pytest.raises(camcue.CamcueError, match="batched"):
        embedded.map(labeller, batched=True)
