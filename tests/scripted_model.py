"""A model on loopback that follows a script, in the streaming APIs of Anthropic, OpenAI (Responses) and Gemini."""

import json
import threading
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass
class Call:
    tool: str
    arguments: Json


Step = str | Call


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


def anthropic(step: Step, name: str) -> list[Json]:
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{name}", "name": step.tool, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}, "tool_use"
    else:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{name}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(step: Step, name: str) -> list[Json]:
    if isinstance(step, Call):
        item = {"type": "function_call", "call_id": name, "name": step.tool, "arguments": json.dumps(step.arguments)}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    return [
        {"type": "response.created", "response": {"id": name}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": name}},
    ]


def gemini(step: Step, _name: str) -> list[Json]:
    part = {"functionCall": {"name": step.tool, "args": step.arguments}} if isinstance(step, Call) else {"text": step}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS = {"/messages": anthropic, "/responses": responses, ":streamGenerateContent": gemini}


class ScriptedModel(ThreadingHTTPServer):
    """Each script is known by its prompt. A request that holds several prompts is for the one scripted last."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts: dict[str, list[Step]] = {}
        self.requests: dict[str, list[Json]] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def script(self, prompt: str, *steps: Step) -> None:
        self.scripts[prompt], self.requests[prompt] = list(steps), []

    def answer(self, request: Json) -> Step:
        # An agent's own errands, such as finding a title, come without tools.
        text = "\n".join(strings(request)) if request.get("tools") else ""
        for prompt, steps in reversed(self.scripts.items()):
            if prompt in text:
                self.requests[prompt].append(request)
                return steps.pop(0) if steps else "The script has ended."
        return "Nothing is scripted for this."

    def told(self, prompt: str, index: int = 0) -> str:
        """All the text of one of the requests that were made for a prompt."""
        return "\n".join(strings(self.requests[prompt][index]))

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        body, path = self.rfile.read(int(self.headers["Content-Length"])), self.path.partition("?")[0]
        api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
        if api is None:
            return self.send_error(404)
        events = api(self.server.answer(json.loads(body)), uuid.uuid4().hex)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_: Any) -> None:
        pass
