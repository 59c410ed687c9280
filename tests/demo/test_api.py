import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from camcue.demo import limits
from camcue.demo.files import sweep


@pytest.fixture(scope="module")
def client(puppet_demo):
    client = Client(puppet_demo.url, verbose=False, analytics_enabled=False)
    yield client
    client.close()


def describe(client, clip, **options):
    return client.predict(handle_file(clip), api_name="/describe", **options)


def test_it_listens_on_loopback_without_analytics(real_demo):
    assert real_demo.url.startswith("http://127.0.0.1:")
    config = httpx.get(real_demo.url + "config").json()
    assert config["analytics_enabled"] is False
    assert config["max_file_size"] == limits.MAX_MEGABYTES * 2**20


def test_the_motion_streams_before_the_words(client, clips, puppet):
    job = client.submit(handle_file(clips["left"]), guidance="off", api_name="/describe")
    result = job.result()
    assert next(output for output in job.outputs() if output["timeline"])["descriptions"] == {}
    assert [row["labels"] for row in result["timeline"]] == [["pan_left"], ["pan_left"], ["static"]]
    assert result["descriptions"] == dict.fromkeys(("baseline", "filmmaker", "injected"), puppet.text)
    assert (result["model"], result["guidance"]) == ("puppet", "off")
    assert (result["activity"], result["problems"]) == ("", [])
    assert result["frame_times"] == pytest.approx([0.25, 0.75, 1.25, 1.75, 2.25, 2.75], abs=0.051)


def test_eight_visitors_get_their_own_answers(client, clips, puppet_demo, tmp_path):
    def visit(index):
        side = ("left", "right")[index % 2]
        clip = tmp_path / f"visitor {index}.mp4"
        clip.write_bytes(clips[side].read_bytes())
        visitor = Client(puppet_demo.url, verbose=False, analytics_enabled=False)
        result = describe(visitor, clip)
        visitor.close()
        assert (result["timeline"][0]["video"], result["timeline"][0]["labels"]) == (
            clip.name,
            [f"pan_{side}"],
        )
        assert f"The camera pans {side}" in result["prompts"]["injected"]

    with ThreadPoolExecutor(8) as visitors:
        list(visitors.map(visit, range(8)))


def test_visitors_choose_only_a_clip_and_the_switches(client, clips):
    (endpoint,) = client.view_api(return_format="dict")["named_endpoints"].values()
    assert [option["parameter_name"] for option in endpoint["parameters"]] == ["clip", "backbone", "guidance"]
    with pytest.raises(AppError, match="not in the list of choices"):
        describe(client, clips["left"], backbone="vggt")


def test_links_are_not_fetched(client, puppet_demo):
    link = puppet_demo.url + "config"
    with pytest.raises(AppError, match="links are not fetched"):
        describe(client, link)
    assert httpx.get(f"{puppet_demo.url}gradio_api/file={link}").json() == {
        "detail": "Links are not fetched."
    }


def test_other_files_cannot_be_listed_or_named(clips, puppet_demo):
    for path in (puppet_demo.folder, clips["left"]):
        assert httpx.get(f"{puppet_demo.url}gradio_api/file={path}").status_code == 403
    assert call(puppet_demo, clips["left"]).startswith("event: error")


def upload(demo, clip):
    return httpx.post(f"{demo.url}gradio_api/upload", files={"files": (clip.name, clip.read_bytes())})


def call(demo, path):
    address = f"{demo.url}gradio_api/call/describe"
    named = {"path": str(path), "meta": {"_type": "gradio.FileData"}}
    event = httpx.post(address, json={"data": [named, "tracks", "on"]}).json()["event_id"]
    return httpx.get(f"{address}/{event}", timeout=60).text


def test_requests_leave_nothing_on_disk(client, clips, puppet_demo, tmp_path):
    before = set(puppet_demo.folder.iterdir())
    (tmp_path / "notes.mp4").write_text("not a video")
    assert describe(client, clips["left"])["timeline"]
    assert describe(client, tmp_path / "notes.mp4")["problems"]
    assert set(puppet_demo.folder.iterdir()) <= before


def test_an_upload_past_the_limit_is_refused_and_not_kept(clips, puppet_demo, monkeypatch):
    before = set(puppet_demo.folder.iterdir())
    monkeypatch.setattr("camcue.demo.uploads.MAX_MEGABYTES", 0)
    assert upload(puppet_demo, clips["left"]).status_code == 413
    assert set(puppet_demo.folder.iterdir()) <= before


def test_a_request_deletes_only_its_own_upload(clips, puppet_demo):
    mine, theirs = (Path(upload(puppet_demo, clips["left"]).json()[0]) for _ in range(2))
    roundabout = theirs.parent / ".." / ".." / mine.relative_to(puppet_demo.folder)
    assert "pan_left" in call(puppet_demo, roundabout)
    assert not mine.exists() and theirs.exists()


def test_old_files_are_swept(client, clips, puppet_demo):
    (unused,) = upload(puppet_demo, clips["left"]).json()
    sweep(puppet_demo.folder, before_s=time.time() - 60 * limits.KEEP_MINUTES)
    assert Path(unused).exists()
    sweep(puppet_demo.folder, before_s=time.time() + 1)
    assert list(puppet_demo.folder.iterdir()) == []
    assert describe(client, clips["left"])["timeline"]


def test_the_oldest_files_go_when_room_is_short(tmp_path):
    for changed_s, name in enumerate("cab"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "clip.mp4").write_bytes(b"1234")
        os.utime(tmp_path / name, (changed_s, changed_s))
    sweep(tmp_path, before_s=0, room_bytes=10)
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["a", "b"]
