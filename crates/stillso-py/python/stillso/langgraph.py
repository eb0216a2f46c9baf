"""How does LangGraph keep its store in Stillso?

An item is the key `langgraph.LABEL.LABEL..KEY`. No label is empty or holds a dot, so the first `..` ends the namespace,
and a prefix of labels is a prefix of the key.
"""

import asyncio
import math
import operator
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
    validate_op_namespace,
)

from stillso._adapting import Json, heeded, outward, quoted
from stillso._client import Memory, every
from stillso.types import Fact

__all__ = ["StillsoStore"]

_PAGE = 10_000
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class StillsoStore(BaseStore):
    """A store in the scope of `memory`. `search` needs no embedder to be configured."""

    supports_ttl = True

    def __init__(self, memory: Memory, *, ttl: TTLConfig | None = None) -> None:
        self._memory, self.ttl_config = outward(memory), ttl

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        return [self._run(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def _run(self, op: Op) -> Result:
        match op:
            case GetOp():
                fact = heeded(self._memory.get(_key(op))).get("fact")
                return Item(**self._read(fact, op.refresh_ttl)) if fact else None
            case SearchOp():
                return self._search(op)
            case ListNamespacesOp():
                names = {_split(fact)[0] for fact in self._under(())}
                names = {name for name in names if all(_fits(name, wanted) for wanted in op.match_conditions or ())}
                return sorted({name[: op.max_depth] for name in names})[op.offset : op.offset + op.limit]
            case PutOp(value=None):
                heeded(self._memory.delete(_key(op)))
            case PutOp():
                self._put(op)
        return None

    def _put(self, op: PutOp) -> None:
        ttl = None if op.ttl is None else max(1, math.ceil(op.ttl * 60))
        metadata: Json = {"ttl": ttl, "indexed": op.index is not False}
        if old := self._memory.get(_key(op)).get("fact"):
            metadata["created_at"] = _created(old)
        for change in heeded(self._memory.put(_key(op), op.value, metadata=metadata, ttl=ttl))["changes"]:
            # The same value again is the same fact, whose expiry must still follow this put.
            if change["action"] == "duplicate" and (ttl or change["fact"].get("expires_at")):
                self._memory.edit(change["fact"]["id"], value=op.value, metadata=metadata, ttl=ttl or 0)

    def _search(self, op: SearchOp) -> list[SearchItem]:
        """What the query recalls comes first, and then the rest, newest first and with no score."""
        facts = [fact for fact in self._under(op.namespace_prefix) if _meets(fact["value"], op.filter or {})][::-1]
        scores: dict[str, float] = {}
        if facts and op.query and op.query.strip():
            start = _prefix(op.namespace_prefix)
            within = f"key >= {quoted(start)} AND key < {quoted(start[:-1] + '/')} AND metadata.indexed = true"
            hits = heeded(self._memory.recall(op.query, kinds=["fact"], filter=within, limit=_PAGE))["results"]
            scores = {hit["id"]: hit["score"] for hit in hits}
            facts.sort(key=lambda fact: -scores.get(fact["id"], -math.inf))
        page = facts[op.offset : op.offset + op.limit]
        return [SearchItem(**self._read(fact, op.refresh_ttl), score=scores.get(fact["id"])) for fact in page]

    def _under(self, namespace: tuple[str, ...]) -> list[Fact]:
        return list(every(self._memory.keys, prefix=_prefix(namespace), limit=_PAGE))

    def _read(self, fact: Fact, refresh: bool) -> Json:
        if refresh and (ttl := fact["metadata"].get("ttl")):
            self._memory.edit(fact["id"], value=fact["value"], ttl=ttl)
        namespace, key = _split(fact)
        created, updated = map(datetime.fromisoformat, (_created(fact), fact["confirmed_at"]))
        return dict(namespace=namespace, key=key, value=fact["value"], created_at=created, updated_at=updated)


def _prefix(namespace: tuple[str, ...]) -> str:
    return ".".join(["langgraph", *namespace, ""])


def _key(op: GetOp | PutOp) -> str:
    return f"{_prefix(op.namespace)}.{op.key}"


def _split(fact: Fact) -> tuple[tuple[str, ...], str]:
    labels, _, key = (fact.get("key") or "").partition("..")
    return tuple(labels.split(".")[1:]), key


def _created(fact: Fact) -> str:
    return str(fact["metadata"].get("created_at", fact["recorded_at"]))


def _fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    step = -1 if condition.match_type == "suffix" else 1
    pairs = zip(namespace[::step], condition.path[::step], strict=False)
    return len(namespace) >= len(condition.path) and all(wanted in ("*", label) for label, wanted in pairs)


def _meets(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, dict):
        return bool(value == (list(wanted) if isinstance(wanted, tuple) else wanted))
    if any(name.startswith("$") for name in wanted):
        return all(_compares(value, name, bound) for name, bound in wanted.items())
    return isinstance(value, dict) and all(_meets(value.get(name), part) for name, part in wanted.items())


def _compares(value: Any, name: str, bound: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == bound) == (name == "$eq")
    if name not in _ORDERS:
        raise ValueError(f"Unsupported operator: {name}")
    try:
        return bool(_ORDERS[name](float(value), float(bound)))
    except (TypeError, ValueError):
        return isinstance(value, str) and isinstance(bound, str) and bool(_ORDERS[name](value, bound))
