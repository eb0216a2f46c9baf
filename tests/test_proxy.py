"""The official `openai` client, through the proxy, to the real model at STILLSO_TEST_LLM.

A tap between the proxy and the model keeps what was sent, and answers in the model's place to force a fault.
"""

import json
import os
import threading
import urllib.error
import urllib.request
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urljoin

import openai
import pytest
from running import Home, Server, eventually

LLM = os.environ.get("STILLSO_TEST_LLM", "")
pytestmark = pytest.mark.skipif(not LLM, reason="STILLSO_TEST_LLM names no server; .ci/local-llm starts one")

CITY = {"type": "object", "properties": {"city": {"enum": ["Oslo", "Porto"]}}, "required": ["city"]}
WEATHER = {"type": "function", "function": {"name": "weather", "description": "Get the weather", "parameters": CITY}}


class Tap(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Forward)
        self.requests: list[Any] = []
        self.keys: set[str | None] = set()
        self.fault: tuple[int, str, bytes] | None = None

    def prompt(self) -> str:
        return json.dumps(self.requests[-1]["messages"])


class Forward(BaseHTTPRequestHandler):
    server: Tap

    def do_GET(self) -> None:
        self.forward(None)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(json.loads(body))
        self.server.keys.add(self.headers["Authorization"])
        if self.server.fault:
            self.answer(*self.server.fault)
        else:
            self.forward(body)

    def forward(self, body: bytes | None) -> None:
        request = urllib.request.Request(urljoin(LLM, self.path), body, {"Content-Type": "application/json"})
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            self.answer(response.status, response.headers["Content-Type"], response.readline())
            self.wfile.writelines(response)

    def answer(self, status: int, kind: str, start: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(start)

    def log_message(self, *_: Any) -> None:
        pass


@pytest.fixture
def tap(home: Home) -> Iterator[Tap]:
    with Tap() as tap:
        threading.Thread(target=tap.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{tap.server_port}/v1"
        (home.path / "config.toml").write_text(f'[proxy]\nbase_url = "{url}"\napi_key_env = "UPSTREAM_KEY"\n')
        home.variables["UPSTREAM_KEY"] = "upstream-key"
        yield tap
        tap.shutdown()


class Chat:
    def __init__(self, server: Server, key: str) -> None:
        self.server = server
        self.client = openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0)

    def ask(self, messages: list[Any], stream: bool = False, **more: Any) -> Any:
        """The assistant's message, as a client would put it into its history."""
        request: Any = {"model": "smollm2", "messages": messages, "max_tokens": 8, "temperature": 0, "user": "ana"}
        if not stream:
            return self.client.chat.completions.create(**request | more).choices[0].message.to_dict()
        with self.client.chat.completions.stream(**request | more) as events:
            assert sum(event.type == "chunk" for event in events) > 1
            return events.current_completion_snapshot.choices[0].message.to_dict()

    def logs(self) -> list[list[Any]]:
        """The messages of each of the user's sessions, the shortest first."""
        names = [session["id"] for session in self.server.call("sessions", user="ana")["results"]]
        return sorted((self.server.call("messages", user="ana", session=name)["results"] for name in names), key=len)


@pytest.fixture
def chat(home: Home, tap: Tap) -> Iterator[Chat]:
    with Server(home) as server:
        yield Chat(server, server.key)


def user(text: str) -> dict[str, str]:
    return {"role": "user", "content": text}


def contents(messages: list[Any]) -> list[Any]:
    return [message["content"] for message in messages]


def test_a_fact_from_one_session_is_in_the_next_sessions_prompt(chat: Chat, tap: Tap) -> None:
    chat.ask([user("I am allergic to peanuts.")], stream=True)
    eventually(lambda: chat.server.call("facts", user="ana")["results"], "the extraction")
    question = [{"role": "system", "content": "You are a cook."}, user("Give me a recipe.")]
    chat.ask(question)
    system, request = tap.requests[-1]["messages"]
    assert system["content"].startswith("You are a cook.\n\n<memory>") and "peanuts" in system["content"]
    assert request == question[1] and len(chat.logs()) == 2
    chat.ask(question, user="ben")
    assert "peanuts" not in tap.prompt()
    assert tap.keys == {"Bearer upstream-key"} and "user" not in tap.requests[-1]


@pytest.mark.parametrize("stream", [False, True])
def test_resending_and_regenerating_make_no_duplicates(chat: Chat, tap: Tap, stream: bool) -> None:
    history = [user("Say hello.")]
    chat.ask(history, stream)
    history += [chat.ask(history, stream), user("Name a colour.")]
    chat.ask(history, stream)
    again = chat.ask(history, stream, max_tokens=3)
    assert contents(tap.requests[-1]["messages"]) == contents(history)
    assert [contents(log) for log in chat.logs()] == [contents([*history, again])]


@pytest.mark.parametrize("stream", [False, True])
def test_a_tool_call_and_its_result_pass_through(chat: Chat, tap: Tap, stream: bool) -> None:
    # So small a model calls a tool only after it has seen that done.
    example = {"id": "a", "type": "function", "function": {"name": "weather", "arguments": '{"city":"Porto"}'}}
    history: list[Any] = [
        user("What is the weather in Porto?"),
        {"role": "assistant", "content": None, "tool_calls": [example]},
        {"role": "tool", "tool_call_id": "a", "content": "Sun."},
        user("What is the weather in Oslo?"),
    ]
    call = chat.ask(history, stream, tools=[WEATHER], tool_choice="required", parallel_tool_calls=False, max_tokens=60)
    assert call.get("tool_calls"), "start the model with LLAMA_ARG_CHAT_TEMPLATE_FILE=tests/chatml-with-tools.jinja"
    [made] = call["tool_calls"]
    history += [call, {"role": "tool", "tool_call_id": made["id"], "content": "Rain."}]
    chat.ask(history, stream, tools=[WEATHER], tool_choice="none")
    assert [message["role"] for message in tap.requests[-1]["messages"]] == ["user", "assistant", "tool"] * 2
    [log] = chat.logs()
    assert [message["role"] for message in log] == ["user", "assistant", "tool"] * 2 + ["assistant"]
    assert log[4]["tool_calls"][0]["function"] == {"name": "weather", "arguments": made["function"]["arguments"]}


def test_a_named_session_needs_only_the_new_message_and_takes_edits(chat: Chat, tap: Tap) -> None:
    named = {"X-Stillso-Session": "s", "X-Stillso-User": "ana"}
    first = chat.ask([user("Say hello.")], extra_headers=named, user="ignored")
    chat.ask([user("Name a colour.")], extra_headers=named)
    assert contents(tap.requests[-1]["messages"]) == ["Say hello.", first["content"], "Name a colour."]
    edited = [user("Say hello."), first, user("Name a fruit.")]
    last = chat.ask(edited, extra_headers=named)
    assert [contents(log) for log in chat.logs()] == [contents([*edited, last])]


def test_a_branch_of_an_unnamed_conversation_replaces_nothing(chat: Chat) -> None:
    start = [user("Say hello."), {"role": "assistant", "content": "Hello."}]
    for question in ["Name a colour.", "Name a fruit."]:
        chat.ask([*start, user(question)])
    assert {log[2]["content"] for log in chat.logs()} == {"Name a colour.", "Name a fruit."}


def test_keys_bind_the_user(chat: Chat, home: Home) -> None:
    own = Chat(chat.server, home.key("writer", user="ana"))
    own.ask([user("Say hello.")], user="ben")
    assert len(chat.logs()) == 1 and [model.id for model in own.client.models.list()] == ["smollm2"]
    with pytest.raises(openai.PermissionDeniedError):
        own.ask([user("Say hello.")], extra_headers={"X-Stillso-User": "ben"})
    with pytest.raises(openai.PermissionDeniedError):
        Chat(chat.server, home.key("reader")).ask([user("Say hello.")])
    with pytest.raises(openai.AuthenticationError):
        Chat(chat.server, "wrong").client.models.list()


def test_failures_reach_the_client(chat: Chat, tap: Tap) -> None:
    with pytest.raises(openai.BadRequestError):
        chat.ask([])
    with pytest.raises(openai.UnprocessableEntityError, match="the budget is"):
        chat.ask([user("lamp " * 9000)])
    tap.fault = (429, "application/json", b'{"error": {"message": "slow down"}}')
    with pytest.raises(openai.RateLimitError, match="slow down"):
        chat.ask([user("Say hello.")])
    tap.fault = (401, "application/json", b'{"error": {"message": "bad key upstream-key"}}')
    with pytest.raises(openai.InternalServerError, match="status 401") as refusal:
        chat.ask([user("Say hello.")])
    assert "upstream-key" not in str(refusal.value) and chat.logs() == []
    tap.fault = (200, "text/event-stream", b": the stream ends here\n\n")
    with pytest.raises(openai.APIError, match="broke off"):
        chat.ask([user("Say hello.")], stream=True)
    tap.fault = None
    chat.ask([user("Say hello.")])
    assert [[message["role"] for message in log] for log in chat.logs()] == [["user", "assistant"]]


def test_chat_in_a_terminal_remembers(home: Home, tap: Tap) -> None:
    flags = ["chat", "--model", "smollm2", "--max-tokens", "8"]
    assert home.run(*flags, stdin="I am allergic to peanuts.\n").strip()
    replies = home.run(*flags, "--json", stdin="Give me a recipe.\n\nAnother one.\n").splitlines()
    first = json.loads(replies[0])["message"]["content"]
    assert "peanuts" in tap.requests[-1]["messages"][0]["content"]
    assert contents(tap.requests[-1]["messages"][1:]) == ["Give me a recipe.", first, "Another one."]
