"""How does the OpenAI Agents SDK keep a conversation in Stillso?

Each item is one message, and comes back as it was given. Facts are drawn from the user's turns.
"""

import asyncio
import contextlib
from typing import Any, cast

from agents import SessionSettings, TResponseInputItem

from stillso import _sessions
from stillso._adapting import Json, hollow, outward, refill, texts, tool_call
from stillso._client import Memory, every
from stillso.errors import NotFoundError

__all__ = ["StillsoSession"]

_SHELL = "openai_agents"
_PAGE = 10_000


class StillsoSession:
    """A `Session` in the scope of `memory`. With `extract=False`, no facts are drawn."""

    def __init__(
        self, session_id: str, memory: Memory, *, session_settings: SessionSettings | None = None, extract: bool = True
    ) -> None:
        self.session_id, self.session_settings = session_id, session_settings
        self._memory, self._extract = outward(memory), extract

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        if limit is None and self.session_settings is not None:
            limit = self.session_settings.limit
        last = limit if limit is not None and 0 <= limit <= _PAGE else None
        items = [item for message in await asyncio.to_thread(self._stored, last) for item in _items(message)]
        return items[-limit:] if limit and limit > 0 else items

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        messages = [_message(dict(item)) for item in items]
        # A compacted history holds only turns that were seen, even where the provider has changed their words.
        is_compacted = any(dict(item).get("type") == "compaction" for item in items)
        await asyncio.to_thread(
            _sessions.add, self._memory, self.session_id, messages, extract=self._extract and not is_compacted
        )

    async def pop_item(self) -> TResponseInputItem | None:
        while latest := await asyncio.to_thread(self._stored, 1):
            # Another caller may take it first.
            with contextlib.suppress(NotFoundError):
                await asyncio.to_thread(self._memory.forget, latest[0]["item"])
                return _items(latest[0])[-1]
        return None

    async def clear_session(self) -> None:
        """Forgets the items, as the SDK does to compact them. Their facts stay."""
        await asyncio.to_thread(_sessions.clear, self._memory, self.session_id)

    def _stored(self, last: int | None) -> list[Json]:
        if last is None:
            return list(every(self._memory.messages, session=self.session_id))
        return self._memory.messages(self.session_id, last=last)["results"]


def _message(item: Json) -> Json:
    chat: Json = {"role": "assistant", "content": None}
    match item:
        case {"role": role, "content": str() | list()}:
            chat["role"] = role
            chat["content"], item["content"] = hollow(item["content"])
        case {"type": "function_call", "call_id": call, "name": name, "arguments": arguments}:
            chat["tool_calls"], item["arguments"] = [tool_call(call, name, arguments)], None
        case {"type": "function_call_output", "call_id": call, "output": str() | list()}:
            chat |= {"role": "tool", "tool_call_id": call}
            chat["content"], item["output"] = hollow(item["output"])
    return chat | {"metadata": {_SHELL: item}}


def _items(message: Json) -> list[TResponseInputItem]:
    items: list[Any]
    match message["metadata"].get(_SHELL):
        case None:
            items = _from_chat(message)
        case {"role": _, "content": shell} as item:
            items = [item | {"content": refill(message["content"], shell)}]
        case item if "tool_calls" in message:
            items = [item | {"arguments": message["tool_calls"][0]["function"]["arguments"]}]
        case item if "tool_call_id" in message:
            items = [item | {"output": refill(message["content"], item["output"])}]
        case item:
            items = [item]
    return cast(list[TResponseInputItem], items)


def _from_chat(message: Json) -> list[Json]:
    """The items for a message that another program appended to the session."""
    text = "\n".join(texts(message.get("content")))
    if message["role"] in ("tool", "function"):
        return [{"type": "function_call_output", "call_id": message.get("tool_call_id", ""), "output": text}]
    calls = [
        {"type": "function_call", "call_id": call["id"], **call["function"]} for call in message.get("tool_calls") or []
    ]
    return [{"role": message["role"], "content": text}, *calls] if text or not calls else calls
