"""`Memory` and `AsyncMemory`, in process and over HTTP."""

import asyncio
import doctest
import json
import os
import pickle
import signal
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pytest
from running import Home, Server
from scripted import Model

import stillso
from stillso import AsyncMemory, Memory, errors, every, types


@pytest.fixture(params=["in process", "over HTTP"])
def options(request: pytest.FixtureRequest, home: Home) -> dict[str, Any]:
    if request.param == "in process":
        return {"home": home}
    server = request.getfixturevalue("server")
    return {"url": server.url, "key": server.key}


@pytest.fixture
def client(options: dict[str, Any]) -> Iterator[Memory]:
    with Memory(**options, user="ana") as opened:
        yield opened


def test_the_example_in_the_package_runs() -> None:
    assert tuple(doctest.testmod(stillso)) == (0, 4)


def test_a_new_value_retires_the_old(client: Memory) -> None:
    client.remember("I live in Berlin.", at=datetime(2024, 5, 1, tzinfo=UTC))
    reply = client.remember("I moved to Lisbon.")
    assert [change["action"] for change in reply["changes"]] == ["superseded"]
    hit = client.recall("Where do I live?")["results"][0]
    assert hit["value"] == "Lisbon"
    assert [fact["value"] for fact in client.facts(as_of=datetime(2024, 6, 1))["results"]] == ["Berlin"]
    prompt = client.context("Where do I live?", budget=500)
    assert "Lisbon" in json.dumps(prompt) and "Berlin" not in json.dumps(prompt)
    for shape, value in [(types.Remembered, reply), (types.Hit, hit), (types.BuiltContext, prompt)]:
        assert shape.__required_keys__ <= value.keys() <= shape.__annotations__.keys()


def test_values_come_back_as_they_went_in_page_after_page(client: Memory) -> None:
    values = [None, False, "naïve 東京 🙂\0", 2**63 - 1, 0.1, {"steps": [1, {"done": None}]}]
    for n, value in enumerate(values):
        client.put(f"k{n}", value)
    assert [fact["value"] for fact in every(client.keys, limit=2)] == values
    assert client.get("k0")["found"] and not client.get("other")["found"]


def test_no_scope_sticks_between_users_or_threads(client: Memory) -> None:
    def visit(user: str) -> Any:
        with client.scoped(user=user) as view:
            view.put("name", user)
        return client.get("name", user=user)["value"]

    users = [f"user {n}" for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(visit, users)) == users
    assert not client.get("name")["found"]
    with pytest.raises(errors.InvalidRequestError, match="`user` is None"):
        client.facts(user=None)


def test_the_async_client_has_the_same_methods(options: dict[str, Any]) -> None:
    async def story() -> list[Any]:
        async with AsyncMemory(**options) as memory:
            await asyncio.gather(*(memory.scoped(user=user).put("name", user) for user in "abc"))
            with pytest.raises(errors.InvalidFilterError):
                await memory.facts(filter="size >", user="a")
            return [(await memory.get("name", user=user))["value"] for user in "abc"]

    assert asyncio.run(story()) == list("abc")
    assert {name for name in dir(Memory) if not name.startswith("_")} <= set(dir(AsyncMemory))


def test_failures_are_typed_and_leave_the_client_usable(client: Memory) -> None:
    with pytest.raises(errors.BudgetTooSmallError) as raised:
        client.context(system="Answer in full sentences. " * 20, budget=10)
    copied = pickle.loads(pickle.dumps(raised.value))
    assert (copied.code, copied.details) == ("budget_too_small", raised.value.details) and copied.hint in str(copied)
    deep: list[Any] = []
    for _ in range(200):
        deep = [deep]
    for bad in [float("nan"), {1, 2}, "\ud800", deep, "x" * (2 << 20)]:
        with pytest.raises((errors.InvalidRequestError, errors.TooLargeError)):
            client.put("key", bad)
    with pytest.raises(errors.InvalidRequestError, match="limt"):
        client.recall("anything", limt=3)
    with pytest.raises(errors.UnknownOperationError):
        client.call("no such")
    assert client.keys()["results"] == []


def test_jq_runs_in_a_child_that_imports_nothing_from_the_working_folder(
    memory: Memory, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "stillso.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    memory.create_artifact("s", "orders.json", '[{"id": 7, "late": true}, {"id": 8}]')
    assert memory.jq_artifact("s", "orders.json", ".[] | select(.late) | .id")["results"] == [7]


def test_other_threads_run_while_a_call_waits(memory: Memory, home: Home) -> None:
    """The engine asks a model that is served by a Python thread, which can answer only if the GIL is free."""
    with Model() as model:
        llm = (
            f'provider = "openai"\nmodel = "m"\nbase_url = "{model.url}/v1"\ncontext_size = 8000\ntimeout_seconds = 60'
        )
        memory.remember("I live in Lisbon.")
        (home.path / "config.toml").write_text(f"[llm]\n{llm}\n")
        with Memory(home=home, user="ana") as asking, pytest.raises(errors.ProviderFailedError):
            asking.answer("Where do I live?")
        model.shutdown()
    assert "Lisbon" in model.last_prompt


def test_the_command_and_the_library_share_a_store(memory: Memory, home: Home) -> None:
    memory.remember("I live in Lisbon.", wait=False)
    memory.close()
    assert [fact["value"] for fact in home.call("facts", user="ana")["results"]] == ["Lisbon"]
    with pytest.raises(errors.InvalidConfigError, match="closed"):
        memory.facts()


def test_a_store_opens_only_with_its_keyring(home: Home, tmp_path: Path) -> None:
    place = {"home": home, "store": tmp_path / "mémoire.db", "keyring": tmp_path / "keys.json"}
    with Memory(**place, actor="planner") as first:
        first.put("plan", "ship")
    with Memory(**place) as second:
        assert second.get("plan")["fact"]["actor"] == "planner"
    with pytest.raises(errors.WrongKeyError):
        Memory(home=home, store=place["store"])


@pytest.mark.parametrize(
    "options",
    [{"url": "memory.db"}, {"url": "http://127.0.0.1"}, {"url": "http://127.0.0.1", "key": "k", "store": "x"}]
    + [{"url": "http://127.0.0.1", "key": "se\ncret"}, {"key": "secret"}, {"user_id": "ana"}, {"store": "mysql://x"}],
)
def test_wrong_options_are_refused(options: dict[str, Any]) -> None:
    with pytest.raises(errors.InvalidConfigError) as raised:
        Memory(**options)
    assert "cret" not in str(raised.value)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_is_refused_and_does_not_hang(memory: Memory) -> None:
    if (child := os.fork()) == 0:
        try:
            memory.facts()
        except errors.InvalidConfigError:
            os._exit(7)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_opens_its_own_after_the_parent_has_used_every_core() -> None:
    def write() -> int:
        with Memory(store=":memory:") as memory:
            turns = [{"role": "user", "content": text} for text in ("I live in Oslo.", "I work at Halden.")]
            return len(memory.append("s", turns)["ids"])

    write()
    if (child := os.fork()) == 0:
        try:
            signal.alarm(60)
            os._exit(write())
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2


def test_a_server_that_refuses_or_stops_is_a_typed_failure(server: Server, model: Model) -> None:
    with pytest.raises(errors.UnauthorizedError):
        Memory(server.url, key="wrong", user="ana").facts()
    with Memory(server.url, key=server.home.key("reader", user="ana")) as reader:
        with pytest.raises(errors.ForbiddenError):
            reader.note("Mine.")
        with pytest.raises(errors.TooLargeError):
            reader.recall("x" * (70 << 20))
        assert reader.facts()["results"] == []
        server.kill()
        with pytest.raises(errors.UnavailableError):
            reader.facts()
    with pytest.raises(errors.UnavailableError, match="status 400"):
        Memory(model.url, key="k").facts()
