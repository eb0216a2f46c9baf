"""The OpenAI Agents SDK's runner on a `StillsoSession`, and the session in step with the SDK's own."""

import asyncio
import json
from typing import Any

from agents import (
    Agent,
    OpenAIResponsesCompactionSession,
    OpenAIResponsesModel,
    RunConfig,
    Runner,
    Session,
    SessionSettings,
    SQLiteSession,
    function_tool,
)
from openai import AsyncOpenAI
from scripted import Compacted, Model, Use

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


def user(text: str) -> Any:
    return {"role": "user", "content": text}


def values(memory: Memory) -> list[str]:
    return sorted(fact["value"] for fact in memory.facts()["results"])


def test_the_sdks_compaction_changes_no_fact(memory: Memory, model: Model) -> None:
    """The provider keeps the first turn and drops the others. The move is told in another session."""
    kept = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "I live in Berlin."}]}
    model.replies += ["Noted.", "Noted.", Compacted([kept]), "Noted."]
    client = AsyncOpenAI(base_url=f"{model.url}/v1", api_key="none")
    agent = Agent("helper", model=OpenAIResponsesModel("scripted", client))
    session = OpenAIResponsesCompactionSession("s", StillsoSession("s", memory), client=client)

    async def say(turn: str) -> None:
        await Runner.run(agent, turn, session=session, run_config=RunConfig(tracing_disabled=True))

    async def story() -> None:
        await say("I live in Berlin.")
        await say("I am allergic to peanuts.")
        memory.remember("I moved to Lisbon.")
        before = memory.history()
        await session.run_compaction({"force": True})
        assert [item["type"] for item in await session.get_items()] == ["message", "compaction"]
        assert memory.history() == before and values(memory) == ["Lisbon", "peanuts"]
        # Said once more, the same words are news.
        await say("I live in Berlin.")

    asyncio.run(story())
    assert values(memory) == ["Berlin", "peanuts"]
    assert memory.artifacts("s")["results"] == []


def test_a_history_that_is_put_back_in_any_way_is_not_read_again(memory: Memory) -> None:
    turns = [user("I live in Berlin."), user("I am allergic to peanuts."), user("I moved to Lisbon.")]

    def refill(*batches: list[Any]) -> None:
        asyncio.run(StillsoSession("it's", memory).clear_session())
        for batch in batches:
            asyncio.run(StillsoSession("it's", memory).add_items(batch))

    # Enough turns that their list takes more than one read.
    refill(turns, [user(f"Hm {n}?") for n in range(200)])
    memory.set_state("it's", {"step": 2})
    memory.forget(query="peanuts")
    before, first_said = memory.history(), memory.messages("it's")["results"][0]["at"]
    for batches in [[turns[:1]], [], [turns[1:2], turns[:1]], [turns]]:
        refill(*batches)
        assert memory.history() == before and values(memory) == ["Lisbon"]
    assert memory.messages("it's")["results"][0]["at"] == first_said
    refill([turns[0], user("I am allergic to shellfish.")])
    assert values(memory) == ["Lisbon", "shellfish"] and memory.state("it's")["state"] == {"step": 2}
