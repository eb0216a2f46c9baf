"""The official MCP client, over both transports and both generations of the protocol."""

import asyncio
import json
import subprocess
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
import pytest
from jsonschema import Draft202012Validator  # type: ignore[import-untyped]
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from running import Home, Server

Connect = Callable[..., AbstractAsyncContextManager[Client]]
SPACE_FIELDS = {"tenant", "user", "agent", "run", "project", "team", "shared", "idempotency_key"}


def over_stdio(home: Home, *flags: str, mode: str = "auto", folder: Path | None = None) -> Client:
    args = ["mcp", "--tenant", "acme", "--user", "ada", *flags]
    launch = StdioServerParameters(command=str(home.binary), args=args, env=home.env, cwd=folder or home.path)
    return Client(launch, mode=mode)


@asynccontextmanager
async def over_http(server: Server, headers: dict[str, str], mode: str = "auto") -> AsyncIterator[Client]:
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


@pytest.fixture(params=["stdio auto", "stdio legacy", "http auto", "http legacy"])
def connect(request: pytest.FixtureRequest, home: Home) -> Connect:
    """Opens a connection for the user `ada` of the tenant `acme`."""
    transport, mode = request.param.split()

    @asynccontextmanager
    async def http(*flags: str) -> AsyncIterator[Client]:
        with Server(home, *flags) as server:
            async with over_http(server, {"Authorization": f"Bearer {home.key(user='ada')}"}, mode) as client:
                yield client

    return http if transport == "http" else lambda *flags: over_stdio(home, *flags, mode=mode)


async def call(client: Client, tool: str, **arguments: Any) -> Any:
    result = await client.call_tool(tool, arguments)
    reply = result.structured_content
    assert isinstance(reply, dict) and result.is_error == ("error" in reply)
    assert result.content[0].type == "text" and json.loads(result.content[0].text) == reply
    return reply


def schemas_in(schema: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield schema
    items = [schema["items"]] if "items" in schema else []
    for inner in [*schema.get("properties", {}).values(), *schema.get("anyOf", []), *items]:
        yield from schemas_in(inner)


@pytest.mark.parametrize("flags", [[], ["--all-tools"]])
def test_schemas_are_in_the_dialect_that_every_client_accepts(connect: Connect, flags: list[str]) -> None:
    async def story() -> Any:
        async with connect(*flags) as client:
            return (await client.list_tools()).tools

    tools = {tool.name: tool for tool in asyncio.run(story())}
    for name, tool in tools.items():
        root = tool.input_schema
        Draft202012Validator.check_schema(root)
        assert tool.description and root["type"] == "object" and "anyOf" not in root, name
        assert not SPACE_FIELDS & root["properties"].keys(), name
        for schema in schemas_in(root):
            assert not {"$ref", "$defs", "$schema", "format", "oneOf", "allOf"} & schema.keys(), name
            assert schema.get("type") != "null" and not isinstance(schema.get("type"), list), name
            assert None not in schema.get("enum", []) and ("items" in schema) == (schema.get("type") == "array"), name
    assert tools["recall"].annotations.read_only_hint and not tools["remember"].annotations.read_only_hint
    assert tools["forget"].annotations.destructive_hint and not tools["remember"].annotations.destructive_hint
    assert tools["create_artifact"].annotations.destructive_hint and tools["edit_artifact"].annotations.destructive_hint
    assert [name in tools for name in ("resolve", "erase", "create_access_key")] == [bool(flags), bool(flags), False]
    if not flags:
        listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools.values()]
        assert len(tools) <= 14 and len(json.dumps(listed)) < 10_000


def test_a_model_remembers_changes_recalls_and_forgets(connect: Connect, home: Home) -> None:
    async def story() -> None:
        async with connect() as client:
            for value, action in [("npm", "added"), ("pnpm", "superseded")]:
                reply = await call(client, "remember", facts=[{"attribute": "package manager", "value": value}])
                assert reply["changes"][0]["action"] == action and len(json.dumps(reply)) < 400
            found = (await call(client, "recall", query="which package manager?", limit="10", kinds='["fact"]'))[
                "results"
            ]
            assert [(fact["value"], fact["origin"]) for fact in found] == [("pnpm", "agent")]
            reply = await call(client, "remember", facts=[{"attribute": "JS package tool", "value": "yarn"}])
            assert "package manager" in json.dumps(reply["near"])
            history = await call(client, "history", attribute="package manager")
            assert [fact["value"] for fact in history["results"]] == ["npm", "pnpm"]
            await call(client, "forget", id=found[0]["id"])

    asyncio.run(story())
    assert [fact["value"] for fact in home.call("facts", tenant="acme", user="ada")["results"]] == ["yarn"]


def test_a_model_cannot_name_a_space_or_call_a_hidden_tool(connect: Connect) -> None:
    async def story() -> None:
        async with connect() as client:
            for field in SPACE_FIELDS | {"origin"}:
                arguments = {field: True if field == "shared" else "stated"}
                reply = await call(client, "remember", facts=[{"attribute": "a", "value": "b"}], **arguments)
                assert reply["error"]["message"] == f"a tool cannot set `{field}`"
            assert (await call(client, "recall", query=7))["error"]["hint"]
            with pytest.raises(MCPError, match="no such tool"):
                await client.call_tool("erase", {"all": True})
            assert (await call(client, "facts"))["results"] == []

    asyncio.run(story())


def test_an_artifact_outlasts_its_connection(connect: Connect) -> None:
    async def once(tool: str, **arguments: Any) -> Any:
        async with connect() as client:
            return await call(client, tool, name="plan.md", **arguments)

    asyncio.run(once("create_artifact", text="First, the tests."))
    assert asyncio.run(once("read_artifact"))["text"] == "First, the tests."


def test_the_project_comes_from_the_git_remote(home: Home, tmp_path: Path) -> None:
    async def story(name: str, tool: str, *flags: str, **arguments: Any) -> Any:
        async with over_stdio(home, *flags, folder=tmp_path / name) as client:
            return await call(client, tool, **arguments)

    for name, value in [("shop", "npm"), ("blog", "pnpm")]:
        subprocess.run(["git", "init", "-q", tmp_path / name], check=True)
        subprocess.run(
            ["git", "-C", tmp_path / name, "remote", "add", "origin", f"git@example.com:a/{name}"], check=True
        )
        asyncio.run(story(name, "remember", facts=[{"attribute": "package manager", "value": value}]))
    facts = asyncio.run(story("shop", "facts"))["results"]
    assert [(fact["value"], fact["project"]) for fact in facts] == [("npm", "example.com/a/shop")]
    assert len(asyncio.run(story("shop", "facts", "--no-project"))["results"]) == 2
    assert asyncio.run(story("shop", "note", "--read-only", text="Hi."))["error"]["code"] == "forbidden"


def test_a_key_for_many_users_takes_the_user_from_a_header(server: Server) -> None:
    async def facts(user: str) -> list[str]:
        headers = {"Authorization": f"Bearer {server.home.key('reader')}", "X-Stillso-User": user}
        async with over_http(server, headers) as client:
            assert all(
                tool.annotations and tool.annotations.read_only_hint for tool in (await client.list_tools()).tools
            )
            return [fact["value"] for fact in (await call(client, "facts"))["results"]]

    server.call("remember", user="ada", facts=[{"attribute": "city", "value": "Porto"}])
    assert [asyncio.run(facts(user)) for user in ("ada", "bo")] == [["Porto"], []]
    assert server.post("/mcp", {})[0] == 400
    bound = {"Authorization": f"Bearer {server.home.key(user='bo')}", "X-Stillso-User": "ada"}
    assert server.post("/mcp", {}, bound)[0] == 403


def test_a_line_that_is_not_json_does_not_end_the_connection(home: Home) -> None:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    lines = [
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        "{not json",
        json.dumps({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "facts"}}),
    ]
    replies = [json.loads(line) for line in home.run("mcp", stdin="\n".join(lines) + "\n").splitlines()]
    assert replies[-1]["result"]["structuredContent"]["results"] == []
    assert home.run("mcp") == ""
