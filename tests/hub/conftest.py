"""A small Hub on loopback, for the real client. It knows neither Xet nor the rules for cards."""

import base64
import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

TOKEN = "hf_loopback"
API = r"/api/(model|dataset|space)s/([^/]+/[^/]+)"
WEB = r"/(?:(dataset|space)s/)?([^/]+/[^/]+)"


@dataclass
class Repo:
    files: dict[str, bytes] = field(default_factory=dict)
    visibility: str = "public"
    hardware: str = "cpu-basic"

    @property
    def commit(self):
        return sha1(repr(sorted((path, sha1(data)) for path, data in self.files.items())).encode())


def sha1(data):
    return hashlib.sha1(data).hexdigest()


class Hub(ThreadingHTTPServer):
    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.home = home
        self.repos = {}  # by (type, id)
        self.blobs = {}  # by SHA-256
        self.requests = []
        self.faults = []  # each (part of a path, status or "drop" or "drop the reply") strikes once, in turn

    def add(self, kind, repo_id, files):
        self.repos[kind, repo_id] = Repo(files)

    def python(self, *args, token=TOKEN, cwd=None):
        """Runs a client in its own process, since it reads these settings on import."""
        env = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "HUGGING"))}
        env |= {"HF_ENDPOINT": self.url, "HF_HOME": str(self.home), "HF_TOKEN": token}
        env |= {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
        return subprocess.run([sys.executable, *args], env=env, cwd=cwd, capture_output=True, text=True)


class Handler(BaseHTTPRequestHandler):
    def route(self):
        path = unquote(urlsplit(self.path).path)
        self.server.requests.append((self.command, path))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.fault = next((fault for part, fault in self.server.faults[:1] if part in path), None)
        if self.fault:
            del self.server.faults[0]
        if self.fault == "drop":
            return None
        if isinstance(self.fault, int):
            return self.reply({"error": "Try again"}, self.fault)
        if self.command == "POST" and self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid credentials"}, 401)
        if path == "/api/repos/create":
            return self.create(**json.loads(self.body))
        if path == "/api/validate-yaml":
            return self.reply({})
        if path.startswith("/blobs/"):
            self.server.blobs[hashlib.sha256(self.body).hexdigest()] = self.body
            return self.reply({})
        for pattern, handle in {
            API + r"(?:/revision/[^/]+)?": self.info,
            API + r"/tree/[^/]+(?:/(.+))?": self.tree,
            API + r"/paths-info/[^/]+": self.paths_info,
            API + r"/preupload/[^/]+": self.preupload,
            API + r"/commit/[^/]+": self.commit,
            API + r"/(?:runtime|hardware)": self.runtime,
            WEB + r"\.git/info/lfs/objects/batch": self.batch,
            WEB + r"/resolve/[^/]+/(.+)": self.resolve,
        }.items():
            if match := re.fullmatch(pattern, path):
                kind, self.repo_id, *rest = match.groups()
                repo = self.server.repos.get((kind or "model", self.repo_id))
                return handle(repo, *rest) if repo else self.miss("RepoNotFound")
        self.miss("EntryNotFound")

    do_GET = do_HEAD = do_POST = do_PUT = route

    def create(self, name, organization, type="model", visibility="public", hardware="cpu-basic", **_):
        repo_id = f"{organization or 'me'}/{name}"
        existed = (type, repo_id) in self.server.repos
        self.server.repos.setdefault((type, repo_id), Repo({}, visibility, hardware))
        prefix = "" if type == "model" else f"/{type}s"
        self.reply({"url": f"{self.server.url}{prefix}/{repo_id}"}, 409 if existed else 200)

    def info(self, repo):
        siblings, private = [{"rfilename": path} for path in repo.files], repo.visibility == "private"
        self.reply({"id": self.repo_id, "sha": repo.commit, "siblings": siblings, "private": private})

    def tree(self, repo, folder):
        self.list_files(repo, [path for path in repo.files if not folder or path.startswith(f"{folder}/")])

    def paths_info(self, repo):
        self.list_files(repo, repo.files.keys() & parse_qs(self.body.decode())["paths"])

    def list_files(self, repo, paths):
        self.reply(
            [
                {"type": "file", "path": p, "size": len(repo.files[p]), "oid": sha1(repo.files[p])}
                for p in paths
            ]
        )

    def preupload(self, _):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {
            path: "lfs" if path.endswith((".mp4", ".parquet", ".safetensors")) else "regular"
            for path in paths
        }
        self.reply({"files": [{"path": p, "uploadMode": modes[p], "shouldIgnore": False} for p in paths]})

    def batch(self, _):
        actions = {"upload": {"href": f"{self.server.url}/blobs/"}}
        blobs = json.loads(self.body)["objects"]
        self.reply(
            {"objects": [b if b["oid"] in self.server.blobs else b | {"actions": actions} for b in blobs]}
        )

    def commit(self, repo):
        for line in self.body.splitlines():
            match json.loads(line):
                case {"key": "file", "value": {"path": path, "content": content}}:
                    repo.files[path] = base64.b64decode(content)
                case {"key": "lfsFile", "value": {"path": path, "oid": oid}}:
                    repo.files[path] = self.server.blobs[oid]
                case {"key": "deletedFile", "value": {"path": path}}:
                    del repo.files[path]
        url = f"{self.server.url}/{self.repo_id}/commit/{repo.commit}"
        self.reply({"commitUrl": url, "commitOid": repo.commit})

    def runtime(self, repo):
        if self.command == "POST":
            repo.hardware = json.loads(self.body)["flavor"]
        self.reply({"stage": "BUILDING", "hardware": {"current": None, "requested": repo.hardware}})

    def resolve(self, repo, path):
        if path not in repo.files:
            return self.miss("EntryNotFound")
        self.reply(repo.files[path], headers={"ETag": sha1(repo.files[path]), "X-Repo-Commit": repo.commit})

    def miss(self, code):
        self.reply({}, 404, {"X-Error-Code": code})

    def reply(self, content, status=200, headers=None):
        if self.fault == "drop the reply":
            return
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path / "hf") as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
