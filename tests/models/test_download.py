import hashlib
import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

SERVED, LISTED = "a" * 40, "b" * 40
FILES = {"config.json": "{}", "model.safetensors": "weights", "model.onnx": "unwanted"}


class Mirror(BaseHTTPRequestHandler):
    """Lists one commit as `main`, and has the files of another."""

    def do_GET(self):
        api = "/api/models/org/model"
        tree = [{"type": "file", "path": n, "size": len(t), "oid": n} for n, t in FILES.items()]
        info = {"id": "org/model", "siblings": [{"rfilename": name} for name in FILES]}
        pages = {
            f"{api}/revision/main": json.dumps(info | {"sha": LISTED}),
            f"{api}/revision/{SERVED}": json.dumps(info | {"sha": SERVED}),
            f"{api}/tree/{SERVED}": json.dumps(tree),
        } | {
            f"/org/model/resolve/{revision}/{name}": text
            for revision in ("main", SERVED)
            for name, text in FILES.items()
        }
        body = pages.get(self.path.partition("?")[0], "").encode()
        self.send_response(200 if body else 404)
        if not body and "/resolve/" in self.path:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", SERVED)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET


@pytest.fixture
def download(tmp_path):
    """Runs in a process of its own, because the hub's client reads its settings on import."""
    code = (
        "import json, sys; from tomworld.models.embedded.store import download\n"
        "folder = download(sys.argv[1], '*.safetensors')\n"
        "print(json.dumps({file.name: file.read_text() for file in folder.iterdir()}))"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        Thread(target=mirror.serve_forever).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{mirror.server_port}", "HF_HOME": str(tmp_path)}

        def run(name, **settings):
            env = os.environ | hub | settings
            command = [sys.executable, "-c", code, name]
            return subprocess.run(command, env=env, capture_output=True, text=True)

        yield run
        mirror.shutdown()


def test_files_come_from_the_commit_of_the_config_and_are_found_again_offline(download):
    for offline in "01":
        done = download("org/model", HF_HUB_OFFLINE=offline)
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout) == {"config.json": "{}", "model.safetensors": "weights"}


def test_a_model_without_a_config_is_refused_with_the_command_that_serves_it(download):
    error = download("org/model-GGUF").stderr.splitlines()[-1]
    assert "org/model-GGUF has no config.json" in error
    assert "llama-server -hf" in error
