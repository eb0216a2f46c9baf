"""What do the frameworks' adapters share?

A framework's message is stored in OpenAI's chat shape, so that the engine can read it. What that shape cannot hold
goes in the message's metadata as a shell, with the texts taken out: words are stored once.
"""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from stillso._client import Memory

_MESSAGE_BYTES = 1 << 20

Json = dict[str, Any]
Reply = TypeVar("Reply", bound=Mapping[str, Any])


def heeded(reply: Reply) -> Reply:
    """Logs a reply's notices, as a framework has no place to show them."""
    for notice in reply.get("notices", []):
        logging.getLogger("stillso").warning("%s", notice)
    return reply


def outward(memory: Memory) -> Memory:
    """What a framework reads goes to a model, so internal items are left out unless the client was scoped to them."""
    return memory if "internal" in memory._scope else memory.scoped(internal=False)


def record(memory: Memory, session: str, messages: list[Json], extract: bool = True) -> None:
    """Appends messages. A framework has no tool with which to read an artifact, so tool results stay whole."""
    heeded(memory.append(session, messages, extract=extract, max_tool_bytes=_MESSAGE_BYTES))


def quoted(text: str) -> str:
    """A text as a filter's literal."""
    return "'" + text.replace("'", "''") + "'"


def texts(content: str | Sequence[Json] | None) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content or [] if _is_text(part)]


def hollow(content: str | Sequence[Json]) -> tuple[str | list[Json] | None, list[Json] | None]:
    """A message's content in the chat shape, and its shell."""
    if isinstance(content, str):
        return content, None
    said = texts(content)
    chat = said[0] if len(said) == 1 else [{"type": "text", "text": text} for text in said] or None
    return chat, [part | {"text": None} if _is_text(part) else part for part in content]


def refill(chat: str | Sequence[Json] | None, shell: list[Json] | None) -> Any:
    """The content that `hollow` took apart."""
    if shell is None:
        return "\n".join(texts(chat))
    said = iter(texts(chat))
    return [part | {"text": next(said, "")} if part.get("text", "") is None else part for part in shell]


def tool_call(id: str, name: str, arguments: str) -> Json:
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _is_text(part: object) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str)
