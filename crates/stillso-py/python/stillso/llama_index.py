"""How does LlamaIndex keep its memory in Stillso?

`StillsoMemory` holds the whole conversation. `StillsoMemoryBlock` adds long-term memory to LlamaIndex's own `Memory`.
"""

import asyncio
import json
import re
import uuid
from itertools import groupby
from typing import Annotated, Any, Literal

from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock
from llama_index.core.memory import BaseMemory, BaseMemoryBlock
from pydantic import BeforeValidator, ConfigDict, Field, PlainSerializer

from stillso import _sessions
from stillso._adapting import Json, heeded, hollow, outward, record, refill, texts, tool_call
from stillso._client import Memory, every
from stillso._saving import Restored, saved

__all__ = ["StillsoMemory", "StillsoMemoryBlock"]

_SHELL = "llama_index"
_ROLES = {"chatbot": "assistant", "model": "assistant"}
# A pasted file can pass the limit on a query. Its end is enough to recall with.
_QUERY = 8000
# Remembered text has every `<` escaped, so the block holds no other such tag.
_BLOCK = re.compile(r"<memory>\n(?:(?!<memory>).)*</memory>\s*\Z", re.DOTALL)

_SavedMemory = Annotated[
    Memory,
    BeforeValidator(lambda given: Restored(given) if isinstance(given, dict) else given),
    PlainSerializer(saved),
]


class StillsoMemory(BaseMemory):
    """A session in the scope of `memory`. `get` gives current facts and the conversation within `token_limit`.

    The facts go into the latest user message, because `ReActAgent` and `CodeActAgent` replace the system message.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True)

    memory: _SavedMemory = Field(repr=False)
    session_id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    token_limit: int = 30_000
    insert_method: Literal["user", "system"] = "user"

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
        for stored in outward(self.memory).messages(self.session_id, last=len(prompt))["results"]:
            originals.setdefault(_identity(stored), []).append(stored)
        turns = [_restored((originals.get(_identity(turn)) or [turn]).pop()) for turn in reversed(prompt)][::-1]
        return _with_block_in_user(turns) if self.insert_method == "user" else turns

    def get_all(self) -> list[ChatMessage]:
        return [_restored(stored) for stored in every(outward(self.memory).messages, session=self.session_id)]

    def put(self, message: ChatMessage) -> None:
        self.put_messages([message])

    def put_messages(self, messages: list[ChatMessage]) -> None:
        _sessions.add(self.memory, self.session_id, list(map(_stored, _without_block(messages))))

    def set(self, messages: list[ChatMessage]) -> None:
        held = list(every(outward(self.memory).messages, session=self.session_id))
        wanted = list(map(_stored, _without_block(messages)))
        same = 0
        while same < min(len(held), len(wanted)) and _restored(held[same]) == _restored(wanted[same]):
            same += 1
        _sessions.replace(self.memory, self.session_id, held[same:], wanted[same:])

    def reset(self) -> None:
        """Empties the conversation. Its facts stay."""
        _sessions.clear(self.memory, self.session_id)


class StillsoMemoryBlock(BaseMemoryBlock[str]):
    """Gives what is true now and what the latest turn recalls, and takes the turns that leave short-term memory."""

    name: str = "stillso"
    memory: _SavedMemory = Field(repr=False)
    token_limit: int = 2000

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> str:
        asked = [message.content for message in messages or [] if message.role == "user" and message.content]
        query = asked[-1][-_QUERY:] if asked else None
        prompt = heeded(await asyncio.to_thread(self.memory.context, query, budget=self.token_limit))["messages"]
        return "\n".join(text for turn in prompt for text in texts(turn.get("content")))

    async def _aput(self, messages: list[ChatMessage]) -> None:
        for session, turns in groupby(messages, lambda turn: turn.additional_kwargs.get("session_id", self.name)):
            await asyncio.to_thread(record, self.memory, session, list(map(_stored, turns)))


def _with_block_in_user(turns: list[ChatMessage]) -> list[ChatMessage]:
    """Moves the memory block. The engine could, but the changed turn would then not get its images back."""
    asked = next((turn for turn in reversed(turns) if turn.role == "user"), None)
    if asked is None or turns[0].role != "system" or not (block := _BLOCK.search(turns[0].content or "")):
        return turns
    asked.blocks.insert(0, TextBlock(text=f"{block[0]}\n\n"))
    instructions = block.string[: block.start()].strip()
    return [ChatMessage(instructions, role="system"), *turns[1:]] if instructions else turns[1:]


def _without_block(turns: list[ChatMessage]) -> list[ChatMessage]:
    """A history that `get` gave may be handed back. Its memory block is not something that anybody said."""

    def is_block(block: object) -> bool:
        return isinstance(block, TextBlock) and bool(_BLOCK.match(block.text))

    stripped = [(turn, [block for block in turn.blocks if not is_block(block)]) for turn in turns]
    return [turn.model_copy(update={"blocks": blocks}) for turn, blocks in stripped if blocks or not turn.blocks]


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
