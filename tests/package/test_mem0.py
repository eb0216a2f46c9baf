"""Programs written for Mem0, with one import changed."""

import asyncio
from typing import Any
from uuid import UUID

import pytest
from openai import OpenAI
from running import Home, Server
from scripted import Model

import stillso
from stillso.mem0 import AsyncMemory, Memory


@pytest.fixture
def mem0(memory: stillso.Memory) -> Memory:
    return Memory(memory=memory)


def said(reply: dict[str, Any]) -> list[str]:
    return [item["memory"].rpartition(": ")[2] for item in reply["results"]]


def test_a_chat_loop_gets_the_current_value(home: Home, model: Model, monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("STILLSO_STORE", "STILLSO_KEYRING", "STILLSO_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("STILLSO_HOME", str(home.path))
    mem0, client = Memory(), OpenAI(base_url=f"{model.url}/v1", api_key="none")
    model.replies += ["I live in Paris.", "Noted.", "There."]
    for turn in ["I live in Berlin.", "I moved to Lisbon.", "Where do I live?"]:
        found = mem0.search(query=turn, filters={"user_id": "kit"}, top_k=3)["results"]
        messages: Any = [{"role": "system", "content": "\n".join(item["memory"] for item in found)}]
        messages.append({"role": "user", "content": turn})
        reply = client.chat.completions.create(model="scripted", messages=messages).choices[0].message.content
        mem0.add([*messages, {"role": "assistant", "content": reply}], user_id="kit")
    assert "Lisbon" in model.last_prompt and "Berlin" not in model.last_prompt
    assert [fact["value"] for fact in home.call("facts", user="kit")["results"]] == ["Lisbon"]


def test_a_memory_keeps_its_id_through_every_change(mem0: Memory) -> None:
    [added] = mem0.add("I live in Berlin.", user_id="k:it/é", metadata={"source": "chat"})["results"]
    [moved] = mem0.add("I moved to Lisbon.", user_id="k:it/é")["results"]
    id = added["id"]
    assert (moved["id"], moved["event"], moved["previous_memory"]) == (id, "UPDATE", added["memory"])
    mem0.update(id, data="I live in Porto.")
    mem0.update(id, moved["memory"].replace("Lisbon", "Faro"))
    mem0.update(id, metadata={"checked": True}, expiration_date="2999-01-01")
    [item] = mem0.get_all(user_id="k:it/é")["results"]
    assert item == mem0.get(id) and item["memory"].endswith("Faro") and item["metadata"]["checked"]
    assert item["expiration_date"] == "2999-01-01"
    mem0.delete(id)
    assert [row["event"] for row in mem0.history(id)] == ["ADD", "UPDATE", "UPDATE", "UPDATE", "DELETE"]
    for gone in [id, "not an id"]:
        assert mem0.get(gone) is None
        with pytest.raises(ValueError, match="not found"):
            mem0.delete(gone)


def test_text_that_states_no_fact_is_kept(mem0: Memory) -> None:
    [fact] = mem0.add("I live in Berlin.", user_id="kit")["results"]
    [note] = mem0.add("Call back on Friday", user_id="kit", infer=False)["results"]
    for item, text in [(fact, "Where is home now?"), (note, "Call back on Monday")]:
        mem0.update(item["id"], text)
        assert mem0.get(item["id"])["memory"] == text
    assert len(mem0.get_all(user_id="kit")["results"]) == 2
    assert mem0.add("Could you find a recipe for lentil soup?", user_id="kit")["results"] == []
    [found] = mem0.search("lentil soup", user_id="kit", limit=1)["results"]
    mem0.delete(found["id"])
    assert mem0.search("lentil soup", user_id="kit")["results"] == []


def test_agents_and_runs_are_filters_within_the_user(mem0: Memory) -> None:
    mem0.add("I live in Berlin.", user_id="kit", agent_id="travel", run_id="1")
    mem0.add("I live in Berlin.", user_id="kit", agent_id="chef")
    mem0.add("I am allergic to peanuts.", user_id="kit", agent_id="chef", run_id="2")
    assert said(mem0.get_all(user_id="kit", agent_id="travel")) == ["Berlin"]
    assert said(mem0.get_all(filters={"AND": [{"user_id": "kit"}, {"agent_id": "chef"}]})) == ["Berlin", "peanuts"]
    assert said(mem0.search("Where do I live?", user_id="bo")) == []
    mem0.delete_all(user_id="kit", run_id="2")
    assert said(mem0.get_all(filters={"user_id": "kit"})) == ["Berlin"]
    for wrong in [{}, {"user_id": "*"}, {"agent_id": "a", "OR": [{"user_id": "kit"}]}, {"run_id": {"near": 1}}]:
        with pytest.raises(ValueError):
            mem0.get_all(filters=wrong)
    with pytest.raises(ValueError):
        mem0.delete_all()


def test_every_filter_operator(mem0: Memory) -> None:
    rows = {"a": {"n": 1, 'odd "name': "it's 100%"}, "b": {"n": 2, "kind": "Work", "list": ["x"]}, "c": {}}
    for text, metadata in rows.items():
        mem0.add(text, user_id="kit", metadata=metadata, infer=False)
    cases: list[tuple[dict[str, Any], str]] = [
        ({"n": 1}, "a"),
        ({"n": "*"}, "ab"),
        ({"n": {"ne": 1}}, "bc"),
        ({"n": {"gt": 1, "lte": 2}}, "b"),
        ({"n": {"in": [2, 3]}}, "b"),
        ({"n": {"nin": [2]}}, "ac"),
        ({"kind": "Work"}, "b"),
        ({"kind": {"icontains": "ORK"}}, "b"),
        ({"kind": {"contains": "%"}}, ""),
        ({"list": {"contains": "x"}}, "b"),
        ({'odd "name': {"contains": "'s 100%"}}, "a"),
        ({"OR": [{"n": 1}, {"kind": "Work"}]}, "ab"),
        ({"NOT": [{"n": 1}]}, "bc"),
    ]
    for filters, expected in cases:
        assert sorted(said(mem0.get_all(filters={"user_id": "kit", **filters}))) == list(expected), filters


def test_reset_erases_only_what_came_through_this_interface(memory: stillso.Memory, home: Home) -> None:
    memory.put("plan", "ship")
    with pytest.warns(UserWarning, match="vector_store"):
        mem0 = AsyncMemory.from_config({"vector_store": {"provider": "qdrant"}, "stillso": {"home": home}})

    async def story() -> list[list[str]]:
        await mem0.add("I live in Berlin.", user_id="ana")
        await mem0.add("I live in Oslo.", user_id="bo")
        await mem0.reset()
        return [said(await mem0.get_all(user_id=user)) for user in ("ana", "bo")]

    assert asyncio.run(story()) == [["ship"], []]


@pytest.mark.parametrize("remote", [False, True])
def test_an_agent_or_a_run_alone_reaches_every_user(memory: stillso.Memory, server: Server, remote: bool) -> None:
    mem0 = Memory(memory=stillso.Memory(server.url, key=server.key, user="ana") if remote else memory)
    elsewhere = Memory(memory=memory.scoped(tenant="other"))
    elsewhere.add("I live in Rome.", user_id="kit", agent_id="travel")
    [ownerless] = mem0.add("Book early", agent_id="travel", infer=False)["results"]
    mem0.add("I live in Berlin.", user_id="kit", agent_id="travel")
    mem0.add("I live in Oslo.", user_id="bo", agent_id="travel")
    mem0.add("I am allergic to peanuts.", user_id="bo", agent_id="chef", run_id="r")
    rows = mem0.get_all(filters={"agent_id": "travel"})["results"]
    assert {row.get("user_id") for row in rows} == {None, "kit", "bo"} and mem0.get(ownerless["id"]) in rows
    assert len(mem0.get_all(agent_id="travel", top_k=2)["results"]) == 2
    assert sorted(said(mem0.search("Where do I live?", agent_id="travel", top_k=2))) == ["Berlin", "Oslo"]

    mem0.delete_all(agent_id="travel")
    assert [mem0.get(row["id"]) for row in rows] == [None] * 3
    assert said(mem0.search("Where do I live?", user_id="kit")) == []
    assert said(mem0.get_all(user_id="bo")) == ["peanuts"]
    mem0.delete_all(run_id="r")
    assert said(mem0.get_all(user_id="bo")) == []
    assert said(elsewhere.get_all(agent_id="travel")) == ["Rome"]


def test_a_fact_that_two_agents_stated_stays_for_the_other(mem0: Memory) -> None:
    for agent in ("travel", "chef"):
        mem0.add("I live in Berlin.", user_id="kit", agent_id=agent)
    mem0.delete_all(agent_id="travel")
    assert said(mem0.get_all(agent_id="travel")) == []
    assert [row["agent_id"] for row in mem0.get_all(user_id="kit")["results"]] == ["chef"]
    mem0.delete_all(agent_id="chef")
    assert said(mem0.get_all(user_id="kit")) == []


@pytest.mark.parametrize("id", [7, 0, UUID(int=7), " 7 "])
def test_an_id_is_its_trimmed_text(mem0: Memory, id: Any) -> None:
    text = str(id).strip()
    mem0.add("I live in Berlin.", user_id=id, agent_id=id, run_id=id)
    for name in ("user_id", "agent_id", "run_id"):
        [row] = mem0.get_all(filters={name: text})["results"]
        assert row[name] == text and mem0.get_all(**{name: id})["results"] == [row]
        assert said(mem0.search("Where do I live?", filters={name: id})) == ["Berlin"]
        with pytest.raises(ValueError, match=f"Invalid {name}"):
            mem0.delete_all(**{name: " "})
    mem0.delete_all(user_id=id)
    assert said(mem0.get_all(user_id=text)) == []
