"""A LlamaIndex agent on each of the two adapters."""

import asyncio
import json
from pathlib import Path
from typing import Any

import pytest
from llama_index.core.agent.workflow import CodeActAgent, FunctionAgent, ReActAgent
from llama_index.core.llms import ChatMessage, ImageBlock, TextBlock
from llama_index.core.memory import BaseMemory
from llama_index.core.memory import Memory as LlamaMemory
from llama_index.core.workflow import Context
from llama_index.llms.openai_like import OpenAILike
from running import Home, Server
from scripted import Model, Use

from stillso import Memory, errors
from stillso.llama_index import StillsoMemory, StillsoMemoryBlock

ANSWER = "Thought: I can answer.\nAnswer: Done."


def weather(city: str) -> str:
    """The weather in a city."""
    return f"Sunny in {city}"


def scripted(model: Model) -> OpenAILike:
    return OpenAILike(
        model="scripted", api_base=f"{model.url}/v1", api_key="none", is_chat_model=True, is_function_calling_model=True
    )


def run(agent: Any, turn: str, **options: Any) -> None:
    async def within_a_loop() -> None:
        await agent.run(turn, **options)

    asyncio.run(within_a_loop())


async def talk(model: Model, memory: BaseMemory, *turns: str) -> None:
    for turn in turns:
        await FunctionAgent(llm=scripted(model), tools=[weather], streaming=False).run(turn, memory=memory)


def test_an_agent_keeps_its_turns_and_a_new_session_gets_the_current_fact(memory: Memory, model: Model) -> None:
    model.replies += [Use("weather", {"city": "Berlin"}), "It is sunny.", "Noted.", "There."]
    first = StillsoMemory(memory=memory)
    asyncio.run(talk(model, first, "I live in Berlin. How is the weather?", "I moved to Lisbon."))
    assert model.requests[2]["messages"][1:3] == model.requests[1]["messages"][1:]
    assert [turn.role for turn in first.get_all()] == ["user", "assistant", "tool", "assistant", "user", "assistant"]
    asyncio.run(talk(model, StillsoMemory.from_defaults(memory=memory), "Where do I live?"))
    assert "Lisbon" in model.last_prompt and "I live in Berlin" not in model.last_prompt


def test_the_block_takes_flushed_turns_and_serves_another_session(memory: Memory, model: Model) -> None:
    def short_term(session: str, ratio: float) -> LlamaMemory:
        blocks = [StillsoMemoryBlock(memory=memory)]
        return LlamaMemory.from_defaults(
            session, token_limit=1000, chat_history_token_ratio=ratio, token_flush_size=5, memory_blocks=blocks
        )

    # Short-term memory holds one exchange and not two. With room for less than one, LlamaIndex never returns.
    model.replies += ["yes " * 60, "yes " * 60, "Try a soup."]
    asyncio.run(talk(model, short_term("first", 0.1), "I am allergic to peanuts.", "Thank you."))
    assert memory.messages("first")["results"][0]["content"] == "I am allergic to peanuts."
    asyncio.run(talk(model, short_term("second", 0.7), "What should I cook?"))
    assert "peanuts" in model.requests[-1]["messages"][0]["content"]


def test_images_and_extra_fields_come_back(memory: Memory) -> None:
    chat = StillsoMemory(memory=memory)
    turns = [
        ChatMessage(blocks=[TextBlock(text="What is this?"), ImageBlock(url=f"http://127.0.0.1/{n}.png")])
        for n in range(2)
    ]
    turns.insert(1, ChatMessage("A tram.", role="assistant", additional_kwargs={"mood": ["sure"]}))
    chat.put_messages(turns)
    assert chat.get_all() == turns == chat.get()[-3:]
    memory.remember("I live in Lisbon.")
    block, *own = chat.get()[-1].blocks
    assert "Lisbon" in block.text and own == turns[-1].blocks


def test_replacing_the_history_revives_nothing_and_a_reset_keeps_the_facts(memory: Memory) -> None:
    turns = [ChatMessage(text) for text in ["Hello.", "I live in Berlin.", "I moved to Lisbon."]]
    chat = StillsoMemory.from_defaults(memory=memory, session_id="it's", chat_history=turns)
    for history in [turns, turns[:2], turns[1:2], []]:
        chat.set(history)
        assert chat.get_all() == history
    chat.put(turns[0])
    chat.reset()
    assert chat.get_all() == []
    assert [fact["value"] for fact in memory.facts()["results"]] == ["Lisbon"]


def test_a_history_that_is_handed_back_is_not_read_again(memory: Memory) -> None:
    turns = [ChatMessage("I live in Berlin.")]
    chat = StillsoMemory.from_defaults(memory=memory, chat_history=turns)
    memory.remember("I moved to Lisbon.")
    chat.set(chat.get())
    assert chat.get_all() == turns
    for put_back in (chat.set, chat.put_messages):
        chat.reset()
        put_back(turns)
        assert chat.get_all() == turns
    assert [fact["value"] for fact in memory.facts()["results"]] == ["Lisbon"]


@pytest.mark.parametrize("system_prompt", [None, "Be brief."])
@pytest.mark.parametrize("adapter", ["memory", "block"])
def test_a_react_agent_sees_the_memory_at_every_step(
    memory: Memory, model: Model, adapter: str, system_prompt: str | None
) -> None:
    memory.remember("I live in Lisbon.")
    chat: BaseMemory = StillsoMemory(memory=memory)
    if adapter == "block":
        chat = LlamaMemory.from_defaults(memory_blocks=[StillsoMemoryBlock(memory=memory)], insert_method="user")
    model.replies += ['Thought: Look.\nAction: weather\nAction Input: {"city": "home"}', ANSWER]
    agent = ReActAgent(llm=scripted(model), tools=[weather], streaming=False, system_prompt=system_prompt)
    run(agent, "How is the weather where I live?", memory=chat)
    assert [json.dumps(request).count("lives in: Lisbon") for request in model.requests] == [1, 1]
    assert chat.get_all()[0].content == "How is the weather where I live?"


def test_a_code_agent_sees_the_memory_and_instructions_stay_in_the_system_message(memory: Memory, model: Model) -> None:
    memory.remember("I live in Lisbon.")
    memory.set_instructions("Never promise a refund.")
    model.replies.append("There.")
    chat = StillsoMemory(memory=memory)
    run(CodeActAgent(code_execute_fn=weather, llm=scripted(model), streaming=False), "Where do I live?", memory=chat)
    assert "Lisbon" in model.last_prompt
    assert "refund" in chat.get()[0].content and "Lisbon" not in chat.get()[0].content
    chat.insert_method = "system"
    assert "Lisbon" in chat.get()[0].content


@pytest.mark.parametrize("remote", [False, True])
def test_a_saved_context_comes_back_with_its_user_and_session(
    memory: Memory, server: Server, model: Model, remote: bool
) -> None:
    kit = (Memory(server.url, key=server.key) if remote else memory).scoped(user="kit")
    model.replies += [ANSWER, ANSWER]
    agent = ReActAgent(llm=scripted(model), streaming=False)
    context = Context(agent)
    run(agent, "I live in Lisbon.", ctx=context, memory=StillsoMemory(memory=kit, session_id="s"))
    saved = json.dumps(context.to_dict())
    assert not any(secret in saved for secret in (server.key, server.url, str(server.home.path)))
    run(agent, "Where do I live?", ctx=Context.from_dict(agent, json.loads(saved)))
    assert "lives in: Lisbon" in model.last_prompt and len(kit.messages("s")["results"]) == 4


def test_a_restored_memory_reaches_its_own_store_or_none(
    home: Home, server: Server, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    def saved(**options: Any) -> str:
        with Memory(**options, user="kit") as memory:
            return StillsoMemory.from_defaults(memory=memory, chat_history=[ChatMessage("Hello.")]).to_json()

    local, remote = saved(home=home), saved(url=server.url, key=server.key)
    monkeypatch.setenv("STILLSO_STORE", "")
    monkeypatch.setenv("STILLSO_HOME", str(tmp_path / "unused"))
    with Memory(server.url, key=home.key(tenant="other")), Memory(store=":memory:"):
        for state in (local, remote, saved(store=":memory:")):
            with pytest.raises(errors.InvalidConfigError, match="not open"):
                StillsoMemory.from_json(state).get_all()
    assert not (tmp_path / "unused").exists()
    monkeypatch.setenv("STILLSO_HOME", str(home.path))
    assert StillsoMemory.from_json(local).get_all() == [ChatMessage("Hello.")]
    monkeypatch.setenv("STILLSO_STORE", server.url)
    monkeypatch.setenv("STILLSO_KEY", server.key)
    assert StillsoMemory.from_json(remote).get_all() == [ChatMessage("Hello.")]
