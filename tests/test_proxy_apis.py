"""The official `anthropic` and `openai` clients, through the proxy, to a provider that notes what it is sent.

No model that runs here speaks Messages or Responses, or signs its thinking, so the replies are scripted.
"""

import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anthropic
import openai
import pytest
from running import Home, Server, eventually

THINKING = {"type": "thinking", "thinking": "Look it up.", "signature": "signed"}
TOOL_USE = {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {"city": "Oslo"}}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "weather", "arguments": "{}"}


def text(words):
    return {"type": "text", "text": words}


def said(words):
    content = [{"type": "output_text", "text": words, "annotations": []}]
    return {"type": "message", "id": "msg_1", "status": "completed", "role": "assistant", "content": content}


def as_message(blocks):
    usage = {"input_tokens": 1, "output_tokens": 1}
    whole = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": blocks, "usage": usage}
    events = [{"type": "message_start", "message": whole | {"content": []}}]
    for index, block in enumerate(blocks):
        if block["type"] == "tool_use":
            written = json.dumps(block["input"])
            start = block | {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": half} for half in (written[:5], written[5:])]
        else:
            names = [name for name in block if name != "type"]
            start = block | dict.fromkeys(names, "")
            deltas = [{"type": f"{name}_delta", name: block[name]} for name in names]
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]
    return whole, events


def as_response(items):
    whole = {"id": "resp_1", "object": "response", "status": "completed", "output": items}
    events = [{"type": "response.created", "response": whole | {"status": "in_progress", "output": []}}]
    events += [{"type": "response.output_item.done", "output_index": at, "item": it} for at, it in enumerate(items)]
    return whole, [*events, {"type": "response.completed", "response": whole}]


def as_completion(message):
    return {"id": "c", "choices": [{"index": 0, "finish_reason": "stop", "message": message}]}, []


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.requests, self.headers, self.models = [], [], [], []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        is_list = self.path.endswith("/models")
        self.answer(200 if is_list else 404, "application/json", json.dumps({"data": self.server.models}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.rpartition("/")[2]
        shape = {"messages": as_message, "responses": as_response, "completions": as_completion}.get(route)
        if not shape:
            return self.answer(404, "application/json", "{}")
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        if not self.server.replies:
            return self.answer(429, "application/json", '{"error": {"message": "Slow down."}}')
        whole, events = shape(self.server.replies.pop(0))
        if request.get("stream"):
            lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
            return self.answer(200, "text/event-stream", "".join(lines))
        self.answer(200, "application/json", json.dumps(whole))

    def answer(self, status, kind, body):
        self.send_response(status)
        for header in {"Content-Type": kind, "retry-after-ms": "250", "x-should-retry": "false"}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def provider() -> Iterator[Provider]:
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        yield provider
        provider.shutdown()


@pytest.fixture
def server(home: Home, provider: Provider) -> Iterator[Server]:
    settings = f'base_url = "http://127.0.0.1:{provider.server_port}/v1"\napi_key_env = "UPSTREAM_KEY"'
    (home.path / "config.toml").write_text(f'[proxy]\n{settings}\nheaders = {{ "x-workspace" = "w1" }}\n')
    home.variables["UPSTREAM_KEY"] = "upstream-key"
    with Server(home) as server:
        allergy(server, "latex")
        yield server


def allergy(server, value):
    server.call("remember", user="ana", facts=[{"attribute": "allergy", "value": value, "critical": True}])


def log(server):
    (session,) = server.call("sessions", user="ana")["results"]
    return server.call("messages", user="ana", session=session["id"])["results"]


def openai_client(server):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=server.key, max_retries=0)


@pytest.mark.parametrize("stream", [False, True])
def test_a_claude_tool_loop_keeps_its_prompt_and_its_signed_thinking(server, provider, stream):
    client = anthropic.Anthropic(base_url=server.url, api_key=server.key, max_retries=0)
    system = [text("Be brief.") | {"cache_control": {"type": "ephemeral"}}]
    history = []

    def ask(*content):
        history.append({"role": "user", "content": list(content)})
        request = {"model": "claude-sonnet-4-5", "max_tokens": 99, "system": system, "messages": history}
        request |= {"metadata": {"user_id": "ana"}, "extra_headers": {"anthropic-beta": "a-beta"}}
        if stream:
            with client.messages.stream(**request) as events:
                reply = events.get_final_message()
        else:
            reply = client.messages.create(**request)
        history.append({"role": "assistant", "content": [block.to_dict() for block in reply.content]})
        return provider.requests[-1]

    provider.replies = [[THINKING, TOOL_USE], [text("Rain.")], [text("Bye.")]]
    first = ask(text("I live in Oslo. How is the weather?"))
    assert first["system"][0] == system[0] and "latex" in first["system"][1]["text"]
    headers = provider.headers[0]
    assert [headers[name] for name in ("x-api-key", "anthropic-beta", "x-workspace")] == [
        "upstream-key",
        "a-beta",
        "w1",
    ]

    allergy(server, "wasps")
    second = ask({"type": "tool_result", "tool_use_id": "toolu_1", "content": "I live in Bergen."})
    assert second["system"] == first["system"] and second["messages"][1]["content"] == [THINKING, TOOL_USE]

    third = json.dumps(ask(text("Thanks.")))
    assert "wasps" in third and "signed" not in third and len(log(server)) == 6
    eventually(lambda: "Oslo" in json.dumps(server.call("facts", user="ana")), "the extraction")
    assert "Bergen" not in json.dumps(server.call("facts", user="ana"))


@pytest.mark.parametrize("stream", [False, True])
def test_a_responses_tool_loop_keeps_its_items(server, provider, stream):
    history = []

    def ask(item):
        history.append(item)
        request = {"model": "gpt-5", "instructions": "Be brief.", "input": history, "safety_identifier": "ana"}
        reply = openai_client(server).responses.create(**request, store=False, stream=stream)
        history.extend(it.to_dict() for it in (list(reply)[-1].response if stream else reply).output)
        return provider.requests[-1]

    provider.replies = [[REASONING, CALL], [said("Rain.")]]
    first = ask({"role": "user", "content": "How is the weather?"})
    assert first["instructions"].startswith("Be brief.") and "latex" in first["instructions"]
    assert (first["safety_identifier"], first["store"]) == ("ana", False)
    assert ask({"type": "function_call_output", "call_id": "c1", "output": "Wet."})["input"] == history[:4]
    assert len(log(server)) == 5


def test_a_chat_keeps_what_the_proxy_need_not_change(server, provider):
    marked = text("Be brief.") | {"cache_control": {"type": "ephemeral"}}
    details = [{"type": "reasoning.encrypted", "data": "sealed"}]
    call = {"name": "weather", "arguments": "{}"}
    messages = [
        {"role": "system", "content": [marked]},
        {"role": "developer", "content": "Use metric units."},
        {"role": "user", "content": [{"type": "input_audio", "input_audio": {"data": "UklGRg==", "format": "wav"}}]},
        {"role": "assistant", "content": None, "function_call": call, "reasoning_details": details, "a_new_field": 1},
        {"role": "function", "name": "weather", "content": "Wet."},
    ]
    provider.replies = [{"role": "assistant", "content": "Rain."}]
    openai_client(server).chat.completions.create(model="gpt-4o", messages=messages, user="ana")
    system, developer, *rest = provider.requests[0]["messages"]
    assert (system, rest) == (messages[0], messages[2:])
    assert developer["role"] == "developer" and developer["content"].startswith("Use metric units.\n\n<memory>")


def test_a_providers_advice_on_retrying_reaches_the_client(server):
    with pytest.raises(openai.RateLimitError) as refused:
        openai_client(server).responses.create(model="gpt-5", input="Hello.", user="ana")
    assert [refused.value.response.headers[name] for name in ("retry-after-ms", "x-should-retry")] == ["250", "false"]


def test_a_servers_own_limit_comes_before_the_makers(server, provider):
    provider.models = [{"id": "gpt-4o", "max_model_len": 1000}]
    provider.replies = [{"role": "assistant", "content": "Yes."}]
    turns = [{"role": ("user", "assistant")[n % 2], "content": f"Turn {n}: " + "word " * 50} for n in range(41)]
    openai_client(server).chat.completions.create(model="gpt-4o", messages=turns, user="ana")
    sent = provider.requests[0]["messages"]
    assert sent[-1] == turns[-1] and len(sent) < 15
