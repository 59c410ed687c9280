import json
import shutil
import time

import opentimelineio
import pytest
from playwright.sync_api import expect, sync_playwright

from camcue.demo.files import sweep

PATIENCE_MS = 300_000  # a first run downloads the model


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH (apt install chromium)")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        yield context.new_page()


def drop(page, clip):
    page.locator("#upload input[type=file]").set_input_files(clip)


def test_a_clip_from_upload_to_download(page, real_demo, clips):
    requested, errors = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", errors.append)
    page.goto(real_demo.url)
    drop(page, clips["left"])

    spans, video = page.locator(".span"), page.locator(".viewer video")
    expect(spans.locator("b")).to_have_text(["pan left", "static"])
    expect(page.locator(".timeline header")).to_contain_text("measured by point tracks")
    expect(video).to_have_js_property("readyState", 4)
    video.evaluate("video => video.pause()")
    drawn = []
    for index, start_s, caption in [(1, 2, "static"), (0, 0, "pan left")]:
        spans.nth(index).click()
        expect(page.locator(".span.current b")).to_have_text(caption)
        assert video.evaluate("video => video.currentTime") == pytest.approx(start_s, abs=0.05)
        track = "document.querySelector('video').textTracks[0]"
        page.wait_for_function(f"{track}.mode == 'showing' && {track}.activeCues[0]?.text == '{caption}'")
        drawn.append(page.locator(".camera").first.bounding_box()["x"])
    assert drawn[0] < drawn[1]  # the wedge has swung to the left

    with page.expect_download() as download:
        page.get_by_role("link", name="JSONL").click()
    assert download.value.suggested_filename == "left.camcue.jsonl"
    rows = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    assert [(row["video"], *row["labels"]) for row in rows] == [
        ("left.mp4", move) for move in ("pan_left", "pan_left", "static")
    ]

    with page.expect_download() as download:
        page.get_by_role("link", name="Markers").click()
    (marked,) = opentimelineio.adapters.read_from_string(download.value.path().read_text()).find_clips()
    assert marked.media_reference.target_url == "left.mp4"
    assert [(m.name, m.marked_range.start_time.value) for m in marked.markers] == [
        ("pan left", 0),
        ("static", 20),
    ]

    expect(page.locator(".status")).to_contain_text("Done", timeout=PATIENCE_MS)
    expect(page.locator(".credit")).to_contain_text("SmolVLM2-256M-Video-Instruct")
    assert [len(text.split()) > 10 for text in page.locator(".text").all_inner_texts()] == [True] * 3
    expect(page.locator(".injected mark.agrees")).to_contain_text(["pans left", "holds still"])
    expect(page.locator(".injected header")).to_contain_text("guided decoding")

    page.get_by_text("The exact prompts").click()
    expect(page.locator(".prompts pre").last).to_contain_text("camera motion: [pan-left, pan-left, static]")
    expect(page.locator(".frames figcaption").first).to_have_text("0.20 s")

    page.set_viewport_size({"width": 380, "height": 800})
    page.wait_for_function("document.documentElement.scrollWidth <= 380")
    assert [url for url in requested if not url.startswith((real_demo.url, "data:", "blob:"))] == []
    assert errors == []


def test_text_stays_text_and_old_work_stops(page, puppet_demo, puppet, clips, monkeypatch):
    page.goto(puppet_demo.url)
    name = "${1+1} &amp; 100% 片.MP4"
    drop(page, {"name": name, "mimeType": "video/mp4", "buffer": clips["left"].read_bytes()})
    expect(page.locator(".status")).to_contain_text("Done")
    expect(page.locator(".viewer video")).to_have_js_property("duration", 3)
    baseline = page.locator(".baseline .text")
    expect(baseline).to_have_text(
        "<img src=x> ${1+1} {{value}} The camera ✓pans left. The camera ✗zooms out."
    )
    expect(page.locator(".baseline footer b")).to_have_text(["1 of 2", "1"])

    page.get_by_label("off", exact=True).check()
    expect(page.locator(".injected header")).to_contain_text("no guidance")
    expect(page.locator(".status")).to_contain_text("Done")

    monkeypatch.setattr(puppet, "endless", True)
    page.get_by_role("button", name="Left", exact=True).click()
    expect(baseline).to_have_text("Still going.")
    page.get_by_role("button", name="Right", exact=True).click()
    assert puppet.stopped.acquire(timeout=60), "a new clip must stop the last one's text"
    expect(page.locator(".span b").first).to_have_text("pan right")
    expect(baseline).to_have_text("Still going.")

    drop(page, {"name": "notes.mp4", "mimeType": "video/mp4", "buffer": b"not a video"})
    expect(page.locator(".problem")).to_have_text("notes.mp4 is not a video, or is too damaged to open.")
    expect(page.locator(".span, .text, .viewer video")).to_have_count(0)
    assert puppet.stopped.acquire(timeout=60)

    page.get_by_role("button", name="Left", exact=True).click()
    expect(baseline).to_have_text("Still going.")
    page.close()
    assert puppet.stopped.acquire(timeout=60), "a closed tab must stop its text"


def test_the_disk_holds_only_the_clip_on_the_page(page, puppet_demo, clips):
    def soon_holds(*names):
        deadline_s = time.monotonic() + 60
        while sorted(file.name for file in puppet_demo.folder.rglob("*.*")) != sorted(names):
            assert time.monotonic() < deadline_s, list(puppet_demo.folder.rglob("*"))
            time.sleep(0.1)

    sweep(puppet_demo.folder, before_s=time.time() + 1)
    page.goto(puppet_demo.url)
    for side in ("left", "right"):
        drop(page, clips[side])
        expect(page.locator(".span b").first).to_have_text(f"pan {side}")
        expect(page.locator(".status")).to_contain_text("Done")
        soon_holds(f"{side}.mp4", "preview.mp4")

    sweep(puppet_demo.folder, before_s=time.time() + 1)
    page.get_by_label("off", exact=True).check()
    expect(page.locator(".problem")).to_contain_text("drop it again")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert "pan_right" in download.value.path().read_text(encoding="utf-8")

    drop(page, clips["left"])
    soon_holds("left.mp4", "preview.mp4")
    page.close()
    soon_holds()
