"""A LangGraph graph on a `StillsoStore`, and the store in step with LangGraph's own."""

import asyncio
from typing import Any

import pytest
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, ToolRuntime, tools_condition
from langgraph.runtime import Runtime
from langgraph.store.base import BaseStore, InvalidNamespaceError, PutOp
from langgraph.store.memory import InMemoryStore
from scripted import Model, Use

from stillso import Memory
from stillso.langgraph import StillsoStore


def save(key: str, text: str, runtime: ToolRuntime) -> str:
    """Keep something for later conversations."""
    runtime.store.put(("memories", "ana"), key, {"text": text})
    return "Saved."


def test_what_a_tool_saves_reaches_the_next_conversation(memory: Memory, model: Model) -> None:
    llm = ChatOpenAI(model="scripted", base_url=f"{model.url}/v1", api_key="none").bind_tools([save])

    async def think(state: MessagesState, runtime: Runtime) -> Any:
        found = await runtime.store.asearch(("memories", "ana"), query=state["messages"][0].text, limit=1)
        return {"messages": await llm.ainvoke([("system", str([item.value for item in found])), *state["messages"]])}

    graph = StateGraph(MessagesState).add_node(think).add_node("tools", ToolNode([save]))
    graph.add_edge(START, "think").add_conditional_edges("think", tools_condition).add_edge("tools", "think")
    saved = {"food": "Her favourite food is pizza", "bike": "Rides a red bicycle"}
    model.replies += [*(Use("save", {"key": key, "text": text}) for key, text in saved.items()), "Done.", "Pizza."]

    async def story() -> None:
        for turn in ["Remember my food and my bicycle.", "Which food do I like?"]:
            await graph.compile(store=StillsoStore(memory)).ainvoke({"messages": [("user", turn)]})

    asyncio.run(story())
    assert "pizza" in model.last_prompt and "bicycle" not in model.last_prompt


def test_it_answers_as_langgraphs_own_store(memory: Memory) -> None:
    spaces = [("a",), ("a", "b"), ("a", "bc"), ("ab",), ("it's", "%", "b")]
    filters = [None, {"n": 1}, {"n": {"$gte": 1, "$lt": 4}}, {"n": {"$ne": 2}}, {"in": {"tags": ["x"]}}, {"no": None}]

    def story(store: BaseStore) -> list[Any]:
        for n, space in enumerate(spaces):
            for key in ["k", ".k..", ""]:
                store.put(space, key, {"n": n, "in": {"tags": ["x"] * n}})
        store.put(("a",), "k", {"n": 9, "Case": "A"})
        store.put(("a",), "k", {"n": 9, "Case": "a"})
        store.delete(("a", "b"), "k")
        store.delete(("a",), "never")
        seen: list[Any] = [store.get(("a",), "k").value, store.get(("a", "b"), "k")]
        for prefix in [(), *spaces]:
            for wanted in filters:
                found = store.search(prefix, filter=wanted, limit=99)
                seen.append({(item.namespace, item.key): item.value for item in found})
        asks = [{}, {"max_depth": 1}, {"prefix": ("a", "*")}, {"suffix": ("b",)}, {"offset": 1, "limit": 2}]
        return seen + [store.list_namespaces(**ask) for ask in asks]

    assert story(StillsoStore(memory)) == story(InMemoryStore())


def test_a_query_ranks_only_what_is_indexed_and_pages_do_not_overlap(memory: Memory) -> None:
    store = StillsoStore(memory)
    store.put(("a",), "shown", {"text": "The cat sleeps on the sofa"})
    store.put(("a",), "hidden", {"text": "The cat sleeps in the garden"}, index=False)
    store.put(("ab",), "other", {"text": "The cat sleeps all day"})
    pages = [store.search(("a",), query="Where does the cat sleep?", limit=1, offset=n) for n in range(3)]
    assert [(item.key, item.score is None) for page in pages for item in page] == [("shown", False), ("hidden", True)]


def test_times_follow_puts_and_reads(memory: Memory) -> None:
    def expiry() -> Any:
        return memory.keys()["results"][0].get("expires_at")

    store = StillsoStore(memory)
    store.put(("a",), "k", {"n": 1})
    created = store.get(("a",), "k").created_at
    store.put(("a",), "k", {"n": 2}, ttl=60)
    first, item = expiry(), store.get(("a",), "k", refresh_ttl=False)
    assert item.created_at == created < item.updated_at and expiry() == first
    store.get(("a",), "k")
    assert expiry() > first
    store.put(("a",), "k", {"n": 2})
    store.get(("a",), "k")
    assert expiry() is None


def test_a_batch_with_a_bad_label_writes_nothing(memory: Memory) -> None:
    with pytest.raises(InvalidNamespaceError):
        StillsoStore(memory).batch([PutOp(("a",), "k", {}), PutOp(("a.b",), "k", {})])
    assert memory.keys()["results"] == []
