"""The OpenAI Agents SDK's runner on a `StillsoSession`, and the session in step with the SDK's own."""

import asyncio
import json
from typing import Any

from agents import (
    Agent,
    OpenAIResponsesModel,
    RunConfig,
    Runner,
    Session,
    SessionSettings,
    SQLiteSession,
    function_tool,
)
from openai import AsyncOpenAI
from scripted import Model, Use

from stillso import Memory
from stillso.openai_agents import StillsoSession

ITEMS: list[Any] = [
    {"role": "developer", "content": ""},
    {
        "role": "user",
        "content": [
            {"type": "input_text", "text": "I live in Lisbon."},
            {"type": "input_image", "image_url": "data:image/png;base64,AAAA", "detail": "low"},
            {"type": "input_text", "text": "What is this?"},
        ],
    },
    {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "AAAA"},
    {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "look", "arguments": "{ }"},
    {"type": "function_call_output", "call_id": "c1", "output": [{"type": "input_text", "text": "A tram."}]},
    {"type": "message", "role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]},
]


@function_tool
def weather(city: str) -> str:
    return f"Sunny in {city}"


def test_a_later_run_sees_the_earlier_one(memory: Memory, model: Model) -> None:
    model.replies += [Use("weather", {"city": "Lisbon"}), "It is sunny.", "No."]

    async def story() -> None:
        client = AsyncOpenAI(base_url=f"{model.url}/v1", api_key="none")
        agent = Agent("helper", model=OpenAIResponsesModel("scripted", client), tools=[weather])
        for turn in ["I live in Lisbon. How is the weather?", "Do I need a coat?"]:
            await Runner.run(
                agent, turn, session=StillsoSession("s", memory), run_config=RunConfig(tracing_disabled=True)
            )

    asyncio.run(story())
    assert model.requests[2]["input"][:3] == model.requests[1]["input"]
    assert "Sunny in Lisbon" in model.last_prompt and "It is sunny." in model.last_prompt
    assert [fact["value"] for fact in memory.facts()["results"]] == ["Lisbon"]
    roles = [turn["role"] for turn in memory.context(session="s", budget=2000)["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user", "assistant"]


def test_it_behaves_as_the_sdks_own_session(memory: Memory) -> None:
    async def story(session: Session) -> list[Any]:
        await session.clear_session()
        await session.add_items([])
        seen: list[Any] = [await session.pop_item()]
        await session.add_items(ITEMS)
        seen += [await session.get_items(limit) for limit in (None, 0, 1, 100, 20_000)]
        seen += [await session.pop_item(), await session.pop_item()]
        await session.add_items(ITEMS[:1])
        seen.append(await session.get_items(100))
        await session.clear_session()
        return [*seen, await session.get_items()]

    settings = SessionSettings(limit=3)
    ours = StillsoSession("s", memory, session_settings=settings)
    assert isinstance(ours, Session)
    assert asyncio.run(story(ours)) == asyncio.run(story(SQLiteSession("s", session_settings=settings)))


def test_an_erased_fact_leaves_the_items(memory: Memory) -> None:
    session = StillsoSession("s", memory)
    asyncio.run(session.add_items(ITEMS))
    memory.erase(memory.facts()["results"][0]["id"])
    items = json.dumps(asyncio.run(session.get_items()))
    assert "Lisbon" not in items and "What is this?" in items


def test_messages_that_another_program_appended_become_items(memory: Memory) -> None:
    call = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    turns = [{"role": "user", "content": "Hello."}, {"role": "assistant", "tool_calls": [call]}]
    memory.append("s", [*turns, {"role": "tool", "tool_call_id": "c1", "content": "A tram."}])
    assert asyncio.run(StillsoSession("s", memory).get_items()) == [
        turns[0],
        {"type": "function_call", "call_id": "c1", "name": "look", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": "A tram."},
    ]
