"""What stands in for OpenAI's API?

A server on loopback whose chat replies are scripted and whose embeddings are MiniLM's. It counts its own time,
so that no system is charged for it.
"""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .minilm import MiniLm
from .workload import Json

# Under this model's name, each text is embedded once and its vector is kept.
CACHED_MODEL = "minilm-cached"


class Loopback(ThreadingHTTPServer):
    def __init__(self, model: MiniLm) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.model, self.url = model, f"http://127.0.0.1:{self.server_port}/v1"
        # The next chat reply. With none, the last message is echoed.
        self.script: str | None = None
        self.chat_seconds = self.embedding_seconds = 0.0
        self._kept: dict[str, str] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def chat(self, request: Json) -> str:
        message = {"role": "assistant", "content": self.script or request["messages"][-1]["content"]}
        return json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})

    def embeddings(self, request: Json) -> str:
        if request["model"] == CACHED_MODEL:
            vectors = [self._kept_vector(text) for text in request["input"]]
        else:
            vectors = [json.dumps(row) for row in self.model.embed(request["input"]).astype(float).round(6).tolist()]
        rows = ",".join(f'{{"index":{index},"embedding":{vector}}}' for index, vector in enumerate(vectors))
        return f'{{"data":[{rows}]}}'

    def _kept_vector(self, text: str) -> str:
        """Whole numbers parse fastest, and Stillso scales each vector itself."""
        if text not in self._kept:
            self._kept[text] = json.dumps([round(1000 * x) for x in self.model.embed_one(text)], separators=(",", ":"))
        return self._kept[text]


class Handler(BaseHTTPRequestHandler):
    server: Loopback
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        start = time.perf_counter()
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/embeddings"):
            body = self.server.embeddings(request).encode()
            self.server.embedding_seconds += time.perf_counter() - start
        else:
            body = self.server.chat(request).encode()
            self.server.chat_seconds += time.perf_counter() - start
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""
