"""The OpenAI-compatible back end, against a real `transformers serve` on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from transformers.utils import cached_file

from camcue.errors import ModelError
from camcue.language.contract import Request
from camcue.language.describe import stream_descriptions
from camcue.language.models import load_model
from camcue.language.parts import Part
from camcue.language.prose import ends_sentence

RED = Part(0, 1, np.array([0.5]), np.full((1, 64, 64, 3), (220, 0, 0), np.uint8))


@pytest.fixture(scope="module")
def url(smol_name, tmp_path_factory):
    # The real model, except that an image is not cut into 17 tiles.
    folder = tmp_path_factory.mktemp("served")
    snapshot = Path(cached_file(smol_name, "model.safetensors")).parent
    for name in ("config", "generation_config", "processor_config", "chat_template"):
        shutil.copy(cached_file(smol_name, f"{name}.json"), folder)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(cached_file(smol_name, name), folder)
    (folder / "model.safetensors").symlink_to(snapshot / "model.safetensors")
    settings = json.loads(Path(cached_file(smol_name, "preprocessor_config.json")).read_text())
    (folder / "preprocessor_config.json").write_text(json.dumps(settings | {"do_image_splitting": False}))

    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", folder]
    environment = os.environ | {"HF_HUB_OFFLINE": "1"}
    with subprocess.Popen([*command, "--host", host, "--port", str(port)], env=environment) as server:
        try:
            while not listening(host, port):
                assert server.poll() is None, "the server did not start"
                time.sleep(0.2)
            yield f"http://{host}:{port}/v1"
        finally:
            server.terminate()


def listening(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def test_the_frames_and_each_prompt_reach_the_server(url):
    requests = [Request("Describe the color of the frame.", 1), Request("Write a sentence about a cat.", 1)]
    *_, (color, cat) = load_model(server=url).write(RED, requests)
    assert "red" in color.text.lower() and "cat" in cat.text.lower()
    assert ends_sentence(color.text) and ends_sentence(cat.text)


def test_guidance_on_a_server_is_the_prompt_alone(url, timeline_of):
    first = next(stream_descriptions(load_model(server=url), [RED], timeline_of("pan_left")))
    assert first.guidance == "prompt" and "The camera pans left." in first.prompts["injected"]


def test_a_refusal_is_one_sentence(url):
    with pytest.raises(ModelError, match=r"^The server at .* refused the request: .*404.*\.$"):
        list(load_model("any", f"{url}/nowhere").write(RED, [Request("Describe.", 1)]))


def test_an_absent_server_is_one_sentence():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match=r"^Cannot reach a server at http://127\.0\.0\.1:\d+\.$"):
            load_model(server=f"http://127.0.0.1:{closed.getsockname()[1]}")


def test_the_benchmark_asks_a_server(url, quiz_folder, command, tmp_path):
    options = "--conditions", "blind", "true", "--limit", 1, "--frames", 2, "--max-tokens", 3, "-o", "out"
    assert (
        command("evaluate", "vqa", quiz_folder, "--server", url.replace("//", "//me:secret@"), *options)[0]
        == 0
    )
    rows = [json.loads(line) for line in (tmp_path / "out/test-replies.jsonl").read_text().splitlines()]
    assert [row["condition"] for row in rows] == ["blind", "true"] and all(row["letter"] for row in rows)
    assert json.loads((tmp_path / "out/test.json").read_text())["settings"]["models"][0]["server"] == url
    assert not any(b"secret" in file.read_bytes() for file in tmp_path.rglob("*.*"))
