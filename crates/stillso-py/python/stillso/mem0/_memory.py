"""What does each of Mem0's calls do here?

`user_id` names the space. `agent_id` and `run_id` are labels within it, so a call with only those goes through every
user's space. A memory is a fact, or a note where Mem0 keeps a text as it is.
"""

import warnings
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from itertools import chain, islice
from typing import Any, Self
from uuid import UUID

from stillso import _client
from stillso._adapting import Json, heeded, outward, texts
from stillso._client import every
from stillso._threads import awaitable
from stillso.errors import InvalidRequestError, NotFoundError
from stillso.mem0 import _filters, _items
from stillso.mem0._items import FIRST, MARK
from stillso.types import Change, HitKind

_KINDS: list[HitKind] = ["fact", "note", "message"]
_EVENTS = {"added": "ADD", "scheduled": "ADD", "superseded": "UPDATE", "retracted": "DELETE"}
_UNSET: Any = object()

Id = str | int | UUID


class Memory:
    """Mem0's `Memory`, over `memory` or else the store that the command uses. Mem0's `config` has no effect."""

    def __init__(self, config: object = None, *, memory: _client.Memory | None = None) -> None:
        if isinstance(config, _client.Memory):
            config, memory = None, config
        _ignored(config=config)
        self._memory, self._owns = memory or _client.Memory(), memory is None

    @classmethod
    def from_config(cls, config_dict: Mapping[str, Any]) -> Self:
        """The entry `stillso` holds the arguments of `stillso.Memory`. The others have no effect."""
        _ignored(**{name: value for name, value in config_dict.items() if name not in ("stillso", "version")})
        made = cls(memory=_client.Memory(**config_dict.get("stillso", {})))
        made._owns = True
        return made

    def add(
        self,
        messages: str | Json | Sequence[Json],
        *,
        user_id: Id | None = None,
        agent_id: Id | None = None,
        run_id: Id | None = None,
        metadata: Mapping[str, Any] | None = None,
        timestamp: float | str | datetime | None = None,
        expiration_date: str | date | None = None,
        infer: bool = True,
        memory_type: str | None = None,
        prompt: str | None = None,
    ) -> Json:
        _ignored(memory_type=memory_type, prompt=prompt)
        user, _ = _filters.split(None, user_id=user_id, agent_id=agent_id, run_id=run_id)
        ids = _labels(agent_id, run_id)
        tags = [f"{name}:{value}" for name, value in ids.items()]
        labels: Json = dict(tags=tags, metadata={**(metadata or {}), **ids, MARK: True})
        labels["at"] = datetime.fromtimestamp(timestamp, UTC) if isinstance(timestamp, int | float) else timestamp
        labels["expires_at"] = _items.end_of(expiration_date)
        turns = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
        memory, results = self._of(user), []
        for turn in [turns] if isinstance(turns, dict) else turns:
            if not (text := "\n".join(texts(turn.get("content")))).strip():
                continue
            if infer and turn.get("role") == "user":
                changes = heeded(memory.remember(text, **labels))["changes"]
                results += [event for change in changes if (event := self._event(user, change, tags))]
            elif (
                not infer and turn.get("role") != "system" and (note := heeded(memory.note(text, **labels)).get("note"))
            ):
                results.append({"id": _items.public_id(note, user), "memory": note["text"], "event": "ADD"})
        return {"results": results}

    def search(
        self,
        /,
        query: str,
        *,
        top_k: int = 20,
        filters: Mapping[str, Any] | None = None,
        limit: int | None = None,
        threshold: float | None = None,
        rerank: bool = False,
        explain: bool = False,
        reference_date: str | date | None = None,
        show_expired: bool = False,
        **ids: Id | None,
    ) -> Json:
        _ignored(threshold=threshold, explain=explain, show_expired=show_expired)
        named, condition = _filters.split(filters, **ids)
        most, results = limit or top_k, []
        for user in self._reached(named):
            found = self._of(user).recall(query, kinds=_KINDS, limit=most, filter=condition, as_of=reference_date)
            # Mem0's results have no way to mark a value as disputed or outdated.
            hits = [hit for hit in heeded(found)["results"] if hit.get("status") != "flagged"]
            results += [_items.shown(hit, user) for hit in hits if not hit.get("outdated")]
        if named is None:
            results.sort(key=lambda item: item["score"], reverse=True)
        return {"results": results[:most]}

    def get_all(
        self,
        /,
        *,
        filters: Mapping[str, Any] | None = None,
        top_k: int = 20,
        limit: int | None = None,
        show_expired: bool = False,
        **ids: Id | None,
    ) -> Json:
        _ignored(show_expired=show_expired)
        named, condition = _filters.split(filters, **ids)
        most = limit or top_k
        found = ((item, user) for user in self._reached(named) for item in self._current(user, condition, most))
        return {"results": [_items.shown(item, user) for item, user in islice(found, most)]}

    def get(self, memory_id: str) -> Json | None:
        user, item = self._find(memory_id)
        return _items.shown(item, user) if item else None

    def update(
        self,
        memory_id: str,
        text: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        expiration_date: str | date | None = _UNSET,
        data: str | None = None,
    ) -> Json:
        user, old = self._require(memory_id)
        memory, text = self._of(user), text or data or old["text"]
        labels: Json = dict(tags=old["tags"], metadata={**old["metadata"], **(metadata or {})})
        labels["expires_at"] = old.get("expires_at") if expiration_date is _UNSET else _items.end_of(expiration_date)
        successor = labels | {"metadata": labels["metadata"] | {FIRST: _items.first_id(old)}}
        if "attribute" in old and text == old["text"]:
            memory.edit(old["id"], value=old["value"], ttl=None if labels["expires_at"] else 0, **labels)
        elif "attribute" in old:
            self._restate(memory, old, text, labels, successor)
        elif heeded(memory.note(text, **successor)).get("note"):
            memory.forget(old["id"])
        return {"message": "Memory updated successfully!"}

    def delete(self, memory_id: str) -> Json:
        user, item = self._require(memory_id)
        heeded(self._of(user).forget(item["id"]))
        return {"message": "Memory deleted successfully!"}

    def delete_all(self, user_id: Id | None = None, agent_id: Id | None = None, run_id: Id | None = None) -> Json:
        named, condition = _filters.split(None, user_id=user_id, agent_id=agent_id, run_id=run_id)
        for memory in map(self._of, self._reached(named)):
            if labels := _labels(agent_id, run_id):
                _leave_to_others(memory, condition, labels)
            # Most users hold nothing of one agent or run, and that is worth no notice.
            if (reply := memory.forget(filter=condition, kinds=_KINDS))["results"]:
                heeded(reply)
        return {"message": "Memories deleted successfully!"}

    def history(self, memory_id: str) -> list[Json]:
        user, _, condition = _items.parse_id(memory_id)
        memory = self._of(user)
        facts = [fact for fact in every(memory.history, filter=condition) if not fact.get("doubt")]
        return _items.history(memory_id, [*facts, *every(memory.notes, filter=condition)])

    def reset(self) -> None:
        """Erases what was written through this interface, for every user. The rest of the store stays."""
        for user in self._reached(None):
            self._of(user).erase(filter=f"metadata.{MARK} = true")

    def close(self) -> None:
        if self._owns:
            self._memory.close()

    def _of(self, user: str | None) -> _client.Memory:
        return outward(self._memory if user is None else self._memory.scoped(user=user))

    def _reached(self, user: str | None) -> list[str | None]:
        return self._memory._users() if user is None else [user]

    def _current(self, user: str | None, condition: str, limit: int) -> list[Json]:
        facts = every(self._of(user).facts, filter=f"status = 'active' AND {condition}")
        return list(islice(chain(facts, every(self._of(user).notes, filter=condition)), limit))

    def _find(self, memory_id: str) -> tuple[str | None, Mapping[str, Any] | None]:
        user, first, condition = _items.parse_id(memory_id)
        if found := self._current(user, condition, 1):
            return user, found[0]
        try:
            # `search` also finds sentences that gave no fact, and only a dry run shows a message by its id.
            hit = self._of(user).forget(first, dry_run=True)["results"][0]
        except (NotFoundError, InvalidRequestError):
            return user, None
        return user, hit if hit["kind"] == "message" else None

    def _require(self, memory_id: str) -> tuple[str | None, Mapping[str, Any]]:
        user, item = self._find(memory_id)
        if item is None:
            raise ValueError(f"Memory with id {memory_id} not found")
        return user, item

    def _event(self, user: str | None, change: Change, tags: list[str]) -> Json | None:
        fact, previous, event = change["fact"], change.get("previous"), _EVENTS.get(change["action"])
        if previous and event == "UPDATE":
            fact["metadata"][FIRST], tags = _items.first_id(previous), previous["tags"] + tags
        if event == "UPDATE" or (change["action"] == "duplicate" and not set(tags) <= set(fact["tags"])):
            tags = list(dict.fromkeys(fact["tags"] + tags))
            self._of(user).edit(fact["id"], value=fact["value"], tags=tags, metadata=fact["metadata"])
        before = {"previous_memory": previous["text"]} if previous and event == "UPDATE" else {}
        return {"id": _items.public_id(fact, user), "memory": fact["text"], "event": event, **before} if event else None

    @staticmethod
    def _restate(memory: _client.Memory, old: Mapping[str, Any], text: str, labels: Json, successor: Json) -> None:
        """Replaces a fact with the first that `text` states, or with a note if it states none."""
        label = old["text"].removesuffix(str(old["value"]))
        if text.startswith(label) and (value := text.removeprefix(label).strip()):
            heeded(memory.edit(old["id"], value=value, **successor))
            return
        reply = heeded(memory.remember(text, **labels))
        stated = [change["fact"] for change in reply["changes"] if change["fact"]["status"] == "active"]
        if stated:
            memory.edit(stated[0]["id"], value=stated[0]["value"], **successor)
        elif message := reply.get("message"):
            memory.note(text, **successor)
            if reply["unread"]:
                memory.forget(message)
        if reply.get("message") and all(fact["id"] != old["id"] for fact in stated):
            memory.forget(old["id"])


class AsyncMemory:
    """Mem0's `AsyncMemory`, with the arguments of `Memory`."""

    def __init__(self, config: object = None, *, memory: _client.Memory | None = None) -> None:
        self.sync = Memory(config, memory=memory)

    @classmethod
    def from_config(cls, config_dict: Mapping[str, Any]) -> Self:
        made = cls.__new__(cls)
        made.sync = Memory.from_config(config_dict)
        return made

    add = awaitable(Memory.add)
    search = awaitable(Memory.search)
    get_all = awaitable(Memory.get_all)
    get = awaitable(Memory.get)
    update = awaitable(Memory.update)
    delete = awaitable(Memory.delete)
    delete_all = awaitable(Memory.delete_all)
    history = awaitable(Memory.history)
    reset = awaitable(Memory.reset)

    def close(self) -> None:
        self.sync.close()


def _labels(agent_id: Id | None, run_id: Id | None) -> dict[str, str]:
    given = {"agent_id": agent_id, "run_id": run_id}
    return {name: _filters.entity(name, value) for name, value in given.items() if value is not None}


def _leave_to_others(memory: _client.Memory, condition: str, labels: Mapping[str, str]) -> None:
    """Takes `labels` off the facts that another agent or run stated too, where Mem0 would keep that one's own row."""
    for fact in list(every(memory.facts, filter=f"status = 'active' AND {condition}")):
        tags, metadata = fact["tags"], fact["metadata"]
        for name, value in labels.items():
            rest = [tag for tag in tags if tag != f"{name}:{value}"]
            others = [tag.removeprefix(f"{name}:") for tag in rest if tag.startswith(f"{name}:")]
            if others and rest != tags:
                tags, metadata = rest, metadata | {name: others[0]}
        if tags != fact["tags"]:
            heeded(memory.edit(fact["id"], value=fact["value"], tags=tags, metadata=metadata))


def _ignored(**arguments: object) -> None:
    if given := [name for name, value in arguments.items() if value]:
        warnings.warn(f"Stillso does not use Mem0's {', '.join(given)}.", stacklevel=3)
