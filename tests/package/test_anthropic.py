"""Anthropic's tool runner on the memory tool, and the tool in step with the SDK's own."""

import asyncio
from pathlib import Path
from typing import Any

import pytest
from anthropic import Anthropic, AsyncAnthropic
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool
from running import Home
from scripted import Model, Use

from stillso import Memory
from stillso.anthropic import AsyncStillsoMemoryTool, StillsoMemoryTool

FILE = "/memories/work/plan.md"
TURN: dict[str, Any] = {"model": "scripted", "max_tokens": 100, "messages": [{"role": "user", "content": "Go on."}]}


def test_files_last_across_sessions_and_stay_with_their_user(memory: Memory, model: Model, home: Home) -> None:
    model.replies += [Use("memory", {"command": "create", "path": FILE, "file_text": "Ship on Friday\n"}), "Saved."]
    client = Anthropic(base_url=model.url, api_key="none")
    client.beta.messages.tool_runner(tools=[StillsoMemoryTool(memory)], **TURN).until_done()
    assert model.requests[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    memory.close()

    async def view_as(user: str) -> Any:
        model.replies += [Use("memory", {"command": "view", "path": FILE}), "Read."]
        with Memory(home=home, user=user) as later:
            client = AsyncAnthropic(base_url=model.url, api_key="none")
            await client.beta.messages.tool_runner(tools=[AsyncStillsoMemoryTool(later)], **TURN).until_done()
        return model.requests[-1]["messages"][-1]["content"][0]

    assert asyncio.run(view_as("ana"))["content"].endswith("     1\tShip on Friday")
    assert asyncio.run(view_as("bo"))["is_error"]


def test_it_replies_as_the_sdks_own_tool(memory: Memory, tmp_path: Path) -> None:
    moved = "/memories/done/plan.md"
    commands = [
        ("create", {"path": FILE, "file_text": "one\ntwo\nthree\ntwo\nfünf\nsix\nseven"}),
        ("create", {"path": FILE, "file_text": "again"}),
        ("view", {"path": FILE}),
        ("view", {"path": FILE, "view_range": [2, 3]}),
        ("view", {"path": FILE, "view_range": [6, -1]}),
        ("view", {"path": "/memories/wor"}),
        *(("str_replace", {"path": FILE, "old_str": old, "new_str": "5"}) for old in ["two", "nine", "fünf"]),
        *(("insert", {"path": FILE, "insert_line": line, "insert_text": "top\n"}) for line in [99, 0]),
        ("rename", {"old_path": FILE, "new_path": FILE}),
        ("rename", {"old_path": "/memories/work", "new_path": "/memories/done"}),
        ("view", {"path": moved, "view_range": [1, 8]}),
        ("delete", {"path": "/memories"}),
        ("delete", {"path": "/memories/done"}),
        ("view", {"path": moved}),
        ("view", {"path": "/elsewhere"}),
    ]

    def reply(tool: Any, command: str, fields: dict[str, Any]) -> Any:
        try:
            return tool.call({"command": command, **fields})
        except ToolError as refusal:
            return "refused", str(refusal)

    ours, theirs = StillsoMemoryTool(memory), BetaLocalFilesystemMemoryTool(str(tmp_path / "files"))
    for command in commands:
        given, expected = reply(ours, *command), reply(theirs, *command)
        # For a few refusals the SDK passes on its file layer's words, and not the documented ones.
        assert given == expected or (given[0] == "refused" and expected[1].startswith("memory: ")), command


def test_a_folder_is_listed_two_levels_deep(memory: Memory) -> None:
    tool = StillsoMemoryTool(memory)
    for name, size in {"a.md": 0, "b/c/d.md": 1536, ".hidden": 512}.items():
        tool.call({"command": "create", "path": f"/memories/{name}", "file_text": "x" * size})
    listing = str(tool.call({"command": "view", "path": "/memories"})).splitlines()[1:]
    assert listing == ["2.0K\t/memories", "0B\t/memories/a.md", "1.5K\t/memories/b/", "1.5K\t/memories/b/c/"]
    for name in ["../x", "..\\x", "%2e%2e%2fx", "a.md/x", "b", "", "nul\0"]:
        with pytest.raises(ToolError):
            tool.call({"command": "create", "path": f"/memories/{name}", "file_text": "x"})
    tool.clear_all_memory()
    assert memory.artifacts("memories")["results"] == []
