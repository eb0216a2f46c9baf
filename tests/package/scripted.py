"""A model on the loopback interface that gives scripted replies, in OpenAI's two APIs and Anthropic's."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass
class Use:
    """A reply that calls a tool."""

    tool: str
    arguments: Json


@dataclass
class Compacted:
    """A reply to a request for compaction, which keeps these items."""

    kept: list[Json]


def compaction(reply: Compacted, id: str) -> Json:
    summary = {"type": "compaction", "id": f"item_{id}", "encrypted_content": "AAAA"}
    return {"object": "response.compaction", "created_at": 0, "output": [*reply.kept, summary]}


def chat_completion(reply: str | Use, id: str) -> Json:
    message: Json = {"role": "assistant", "content": reply}
    if isinstance(reply, Use):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        message |= {"content": None, "tool_calls": [{"id": id, "type": "function", "function": function}]}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if isinstance(reply, Use) else "stop"}
    return {"object": "chat.completion", "created": 0, "choices": [choice]}


def response(reply: str | Use, id: str) -> Json:
    item: Json
    if isinstance(reply, Use):
        item = {"type": "function_call", "call_id": id, "name": reply.tool, "arguments": json.dumps(reply.arguments)}
    else:
        part = {"type": "output_text", "text": reply, "annotations": []}
        item = {"type": "message", "role": "assistant", "content": [part]}
    return {"object": "response", "status": "completed", "output": [item | {"id": f"item_{id}", "status": "completed"}]}


def message(reply: str | Use, id: str) -> Json:
    block: Json = {"type": "text", "text": reply}
    if isinstance(reply, Use):
        block = {"type": "tool_use", "id": id, "name": reply.tool, "input": reply.arguments}
    stop, usage = "tool_use" if isinstance(reply, Use) else "end_turn", {"input_tokens": 1, "output_tokens": 1}
    return {"type": "message", "role": "assistant", "content": [block], "stop_reason": stop, "usage": usage}


SHAPES = {
    "/v1/chat/completions": chat_completion,
    "/v1/responses": response,
    "/v1/responses/compact": compaction,
    "/v1/messages": message,
}


class Model(ThreadingHTTPServer):
    """Add to `replies`, and read what was asked in `requests`. With no reply left, it sends an error page."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies: list[str | Use | Compacted] = []
        self.requests: list[Json] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def last_prompt(self) -> str:
        return json.dumps(self.requests[-1])


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if not self.server.replies:
            return self.send_error(400)
        id = f"n{len(self.server.requests)}"
        reply = SHAPES[self.path.partition("?")[0]](self.server.replies.pop(0), id)
        body = json.dumps(reply | {"id": id, "model": "scripted"}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
