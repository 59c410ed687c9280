"""The real Hub client against a read-only Hub on the loopback interface."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, hf_hub_url

from camcue.cues.vggt.sources import find_checkpoint
from camcue.errors import ModelError

COMMIT = "0" * 40
REPOS = {
    "org/both": ["README.md", "model.pt", "model.safetensors"],
    "org/named": ["LICENSE", "vggt_1B_commercial.pt"],
    "org/gated": ["model.pt"],
    "org/empty": ["README.md"],
}


class Hub(BaseHTTPRequestHandler):
    """Every file holds its own name."""

    def do_GET(self):
        repo, _, name = self.path.removeprefix("/api/models")[1:].partition("/resolve/main/")
        if repo not in REPOS:
            self.reply(404, error="RepoNotFound")
        elif not name:
            siblings = [{"rfilename": file} for file in REPOS[repo]]
            self.reply(200, json.dumps({"id": repo, "sha": COMMIT, "siblings": siblings}))
        elif repo == "org/gated":
            self.reply(401, error="GatedRepo")
        else:
            self.reply(200, name)

    do_HEAD = do_GET

    def reply(self, status, body="", error=""):
        self.send_response(status)
        headers = {
            "Content-Length": len(body),
            "ETag": "a" * 40,
            "X-Repo-Commit": COMMIT,
            "X-Error-Code": error,
        }
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body.encode())


@pytest.fixture(autouse=True)
def stop_hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    # Downloads use the template, which was built from the endpoint on import.
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    assert hf_hub_url("org/both", "model.pt").startswith(url)

    def stop():
        server.shutdown()
        server.server_close()

    yield stop
    stop()


@pytest.mark.parametrize("repo", ["org/both", "org/named"])
def test_one_listed_file_is_fetched_and_then_needs_no_hub(repo, stop_hub):
    path = find_checkpoint(repo)
    assert path.read_text() == REPOS[repo][-1]
    assert list(path.parent.iterdir()) == [path]
    stop_hub()
    assert find_checkpoint(repo) == path


@pytest.mark.parametrize(
    ("repo", "message"),
    [("org/gated", "is gated"), ("org/absent", "neither a local path"), ("org/empty", "no VGGT weights")],
)
def test_refusals(repo, message):
    with pytest.raises(ModelError, match=message):
        find_checkpoint(repo)


def test_no_connection(stop_hub):
    stop_hub()
    with pytest.raises(ModelError, match="Cannot download org/both"):
        find_checkpoint("org/both")


def test_offline_mode(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="Cannot download org/both"):
        find_checkpoint("org/both")
