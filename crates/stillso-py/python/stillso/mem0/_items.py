"""How does a fact or a note look as one of Mem0's memories?

Mem0 finds a memory by its id alone, and keeps the id through updates. So the id holds the user, and a successor carries
the first item's id in its metadata.
"""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any
from urllib.parse import quote, unquote

from stillso._adapting import Json, quoted
from stillso.mem0._filters import LABELS

# In metadata: true for everything written through this interface, and the id of the item that began a memory.
MARK, FIRST = "mem0", "mem0_id"


def first_id(item: Mapping[str, Any]) -> str:
    return str(item["metadata"].get(FIRST, item["id"]))


def public_id(item: Mapping[str, Any], user: str | None) -> str:
    return f"{first_id(item)}:{quote(user or '', safe='')}"


def parse_id(memory_id: str) -> tuple[str | None, str, str]:
    """The user, the first item's id, and the condition that picks the memory's items."""
    first, _, user = memory_id.partition(":")
    return unquote(user) or None, first, f"(id = {quoted(first)} OR metadata.{FIRST} = {quoted(first)})"


def shown(item: Mapping[str, Any], user: str | None) -> Json:
    ids = {"user_id": user} | {name: item["metadata"].get(name) for name in LABELS}
    written = item.get("recorded_at") or item.get("created_at") or item.get("at")
    extra = ids | {"score": item.get("score"), "expiration_date": _last_day(item.get("expires_at"))}
    return {
        "id": public_id(item, user),
        "memory": item["text"],
        "hash": hashlib.md5(item["text"].encode(), usedforsecurity=False).hexdigest(),
        "metadata": {name: value for name, value in item["metadata"].items() if name not in (MARK, FIRST, *ids)}
        or None,
        "created_at": written,
        "updated_at": written if FIRST in item["metadata"] else None,
    } | {name: value for name, value in extra.items() if value is not None}


def history(memory_id: str, versions: Sequence[Mapping[str, Any]]) -> list[Json]:
    """Mem0's rows for a memory's versions, which come oldest first."""
    steps = [(version, version["text"], shown(version, None)["created_at"]) for version in versions]
    if versions and versions[-1].get("status") in ("retracted", "superseded"):
        steps.append((versions[-1], None, versions[-1].get("valid_to")))
    return [
        {
            "id": f"{memory_id}:{n}",
            "memory_id": memory_id,
            "old_memory": steps[n - 1][1] if n else None,
            "new_memory": text,
            "event": "DELETE" if text is None else "UPDATE" if n else "ADD",
            "created_at": steps[0][2],
            "updated_at": at if n else None,
            "is_deleted": text is None,
            "actor_id": version.get("actor"),
            "role": None,
        }
        for n, (version, text, at) in enumerate(steps)
    ]


def end_of(day: str | date | None) -> datetime | None:
    """Mem0 serves a memory through its last day."""
    return None if day is None else datetime.fromisoformat(str(day)[:10]).replace(tzinfo=UTC) + timedelta(days=1)


def _last_day(expires_at: str | None) -> str | None:
    return None if expires_at is None else str((datetime.fromisoformat(expires_at) - timedelta(seconds=1)).date())
