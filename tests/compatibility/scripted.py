"""Scripted models, which make the stored files and later carry on from them."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tomworld import Reply

# A cache key holds the address, so the address must be the same in every run. It names no real
# host: calls reach the server of `proxy` instead, on whichever port that gets.
SERVED = "openai/scripted@http://model.invalid/v1"


class LastNamed:
    """Answers with whichever option the story named last."""

    name = "last-named"

    def __init__(self):
        self.requests = []

    def complete(self, requests):
        self.requests += requests
        return [Reply(self.answer(request)) for request in requests]

    def answer(self, request):
        story = request.prompt.rpartition("Question:")[0]
        return max(request.options, key=story.rfind, default="I cannot tell.")


class Narrator:
    """Repeats the plain words of each event."""

    name = "narrator"

    def complete(self, requests):
        events = [re.search(r"The next event:\n(.*)", request.prompt) for request in requests]
        return [Reply(event[1] if event else "It was a grey morning.") for event in events]


class Literal:
    """The judge in the manual."""

    name = "literal"

    def choose(self, passage, choices):
        return [next((a for a in c.accounts if a in passage), None) for c in choices]


@contextmanager
def proxy():
    """Yields the variables that send calls for `SERVED` to a local server, and a list of calls."""
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            last_line = calls[-1]["messages"][-1]["content"].splitlines()[-1]
            text = re.split(r", | or |: ", last_line)[-1]
            choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
            usage = {"prompt_tokens": 10, "completion_tokens": 2}
            body = json.dumps({"choices": [choice], "usage": usage}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield {"http_proxy": f"http://127.0.0.1:{server.server_port}", "no_proxy": ""}, calls
        finally:
            server.shutdown()
