"""How does LlamaIndex keep its memory in Stillso?

`StillsoMemory` holds the whole conversation. `StillsoMemoryBlock` adds long-term memory to LlamaIndex's own `Memory`.
"""

import asyncio
import json
import uuid
from itertools import groupby
from typing import Any

from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock
from llama_index.core.memory import BaseMemory, BaseMemoryBlock
from pydantic import ConfigDict, Field

from stillso._adapting import Json, heeded, hollow, quoted, record, refill, texts, tool_call
from stillso._client import Memory, every

__all__ = ["StillsoMemory", "StillsoMemoryBlock"]

_SHELL = "llama_index"
_ROLES = {"chatbot": "assistant", "model": "assistant"}
# A pasted file can pass the limit on a query. Its end is enough to recall with.
_QUERY = 8000


class StillsoMemory(BaseMemory):
    """A session in the scope of `memory`. `get` gives current facts and the conversation within `token_limit`."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    memory: Memory = Field(exclude=True, repr=False)
    session_id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    token_limit: int = 30_000

    @classmethod
    def class_name(cls) -> str:
        return "StillsoMemory"

    @classmethod
    def from_defaults(cls, **kwargs: Any) -> "StillsoMemory":
        history = kwargs.pop("chat_history", None)
        made = cls(memory=kwargs.pop("memory", None) or Memory(), **kwargs)
        if history:
            made.set(history)
        return made

    def get(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        budget = self.token_limit - kwargs.get("initial_token_count", 0)
        query = input[-_QUERY:] if isinstance(input, str) and input.strip() else None
        prompt = heeded(self.memory.context(query, session=self.session_id, budget=budget))["messages"]
        # A turn that the prompt holds unchanged gets back what the chat shape lacks, such as images.
        originals: dict[str, list[Json]] = {}
        for stored in self.memory.messages(self.session_id, last=len(prompt))["results"]:
            originals.setdefault(_identity(stored), []).append(stored)
        return [_restored((originals.get(_identity(turn)) or [turn]).pop()) for turn in reversed(prompt)][::-1]

    def get_all(self) -> list[ChatMessage]:
        return [_restored(stored) for stored in every(self.memory.messages, session=self.session_id)]

    def put(self, message: ChatMessage) -> None:
        self.put_messages([message])

    def put_messages(self, messages: list[ChatMessage]) -> None:
        if messages:
            record(self.memory, self.session_id, [_stored(message) for message in messages])

    def set(self, messages: list[ChatMessage]) -> None:
        held, wanted = list(every(self.memory.messages, session=self.session_id)), list(map(_stored, messages))
        same = 0
        while same < min(len(held), len(wanted)) and _restored(held[same]) == _restored(wanted[same]):
            same += 1
        # Reading an old turn again would bring back what it said as news.
        said = {_identity(stored) for stored in held}
        for is_old, turns in groupby(wanted[same:], lambda turn: _identity(turn) in said):
            record(self.memory, self.session_id, list(turns), extract=not is_old)
        if held[same:]:
            self._forget(f" AND position BETWEEN {held[same]['position']} AND {held[-1]['position']}")

    def reset(self) -> None:
        """Empties the conversation. Its facts stay."""
        self._forget("")

    def _forget(self, narrowed: str) -> None:
        self.memory.forget(filter=f"session = {quoted(self.session_id)}{narrowed}", kinds=["message"])


class StillsoMemoryBlock(BaseMemoryBlock[str]):
    """Gives what is true now and what the latest turn recalls, and takes the turns that leave short-term memory."""

    name: str = "stillso"
    memory: Memory = Field(exclude=True, repr=False)
    token_limit: int = 2000

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> str:
        asked = [message.content for message in messages or [] if message.role == "user" and message.content]
        query = asked[-1][-_QUERY:] if asked else None
        prompt = heeded(await asyncio.to_thread(self.memory.context, query, budget=self.token_limit))["messages"]
        return "\n".join(text for turn in prompt for text in texts(turn.get("content")))

    async def _aput(self, messages: list[ChatMessage]) -> None:
        for session, turns in groupby(messages, lambda turn: turn.additional_kwargs.get("session_id", self.name)):
            await asyncio.to_thread(record, self.memory, session, list(map(_stored, turns)))


def _stored(message: ChatMessage) -> Json:
    shell = message.model_dump(mode="json", exclude_none=True)
    chat: Json = {"role": _ROLES.get(shell["role"], shell["role"])}
    chat["content"], shell["blocks"] = hollow(shell["blocks"])
    extra = shell["additional_kwargs"]
    calls = [
        tool_call(block.tool_call_id or "", block.tool_name, _as_json(block.tool_kwargs))
        for block in message.blocks
        if isinstance(block, ToolCallBlock)
    ]
    if calls := calls or [call for call in extra.get("tool_calls") or [] if "function" in call]:
        chat["tool_calls"] = calls
    if "tool_call_id" in extra:
        chat["tool_call_id"] = extra["tool_call_id"]
    return chat | {"metadata": {_SHELL: shell}}


def _restored(turn: Json) -> ChatMessage:
    if shell := turn.get("metadata", {}).get(_SHELL):
        return ChatMessage.model_validate(shell | {"blocks": refill(turn.get("content"), shell["blocks"])})
    blocks: list[Any] = [TextBlock(text=text) for text in texts(turn.get("content"))]
    for call in turn.get("tool_calls") or []:
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        blocks.append(ToolCallBlock(tool_call_id=call["id"], tool_name=name, tool_kwargs=arguments))
    extra = {"tool_call_id": turn["tool_call_id"]} if "tool_call_id" in turn else {}
    return ChatMessage(role=turn["role"], blocks=blocks, additional_kwargs=extra)


def _identity(turn: Json) -> str:
    calls = [call.get("id") for call in turn.get("tool_calls") or []]
    return json.dumps([turn["role"], "\n".join(texts(turn.get("content"))), calls, turn.get("tool_call_id")])


def _as_json(arguments: Json | str) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
