"""A LlamaIndex agent on each of the two adapters."""

import asyncio

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import ChatMessage, ImageBlock, TextBlock
from llama_index.core.memory import BaseMemory
from llama_index.core.memory import Memory as LlamaMemory
from llama_index.llms.openai_like import OpenAILike
from scripted import Model, Use

from stillso import Memory
from stillso.llama_index import StillsoMemory, StillsoMemoryBlock


def weather(city: str) -> str:
    """The weather in a city."""
    return f"Sunny in {city}"


async def talk(model: Model, memory: BaseMemory, *turns: str) -> None:
    llm = OpenAILike(
        model="scripted", api_base=f"{model.url}/v1", api_key="none", is_chat_model=True, is_function_calling_model=True
    )
    for turn in turns:
        await FunctionAgent(llm=llm, tools=[weather], streaming=False).run(turn, memory=memory)


def test_an_agent_keeps_its_turns_and_a_new_session_gets_the_current_fact(memory: Memory, model: Model) -> None:
    model.replies += [Use("weather", {"city": "Berlin"}), "It is sunny.", "Noted.", "There."]
    first = StillsoMemory(memory=memory)
    asyncio.run(talk(model, first, "I live in Berlin. How is the weather?", "I moved to Lisbon."))
    assert model.requests[2]["messages"][1:4] == model.requests[1]["messages"][1:]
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
