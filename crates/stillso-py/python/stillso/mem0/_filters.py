"""What does one of Mem0's filters say in the engine's language?

Names and values are always quoted, and an operator that is not known is refused.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from stillso._adapting import quoted

# A fact that two agents state has both as tags, where its metadata can name only one.
LABELS = ("agent_id", "run_id")
_COMPARISONS = {"eq": "=", "gt": ">", "gte": ">=", "lt": "<", "lte": "<="}


def entity(name: str, value: object) -> str:
    """An id as Mem0 keeps it: as trimmed text, so that 7 and "7" are one user."""
    if value is None or isinstance(value, Mapping | list) or not str(value).strip():
        raise ValueError(f"Invalid {name}: it must be one id, and cannot be empty.")
    return str(value).strip()


def split(filters: Mapping[str, Any] | None, **ids: object) -> tuple[str | None, str]:
    """The user, and the condition within their memory. `ids` are those that Mem0 1.x takes as arguments."""
    terms = _terms(filters or {}) + [(name, value) for name, value in ids.items() if value is not None]
    if not any(name in ("user_id", *LABELS) for name, _ in terms):
        raise ValueError("At least one of 'user_id', 'agent_id', or 'run_id' must be provided.")
    users = [entity(name, value) for name, value in terms if name == "user_id"]
    if any(user == "*" or user != users[0] for user in users):
        raise ValueError("`user_id` must name exactly one user, as each has a memory of their own.")
    return (users[0] if users else None), _all([term for term in terms if term[0] != "user_id"])


def _terms(filters: Mapping[str, Any]) -> list[tuple[str, Any]]:
    inner = [term for part in filters.get("AND", []) for term in _terms(part)]
    return [(name, value) for name, value in filters.items() if name != "AND"] + inner


def _all(terms: list[tuple[str, Any]]) -> str:
    return f"({' AND '.join(_term(name, wanted) for name, wanted in terms) or 'true'})"


def _term(name: str, wanted: Any) -> str:
    if name == "user_id":
        raise ValueError("`user_id` cannot stand inside OR or NOT, as each user has a memory of their own.")
    if name in ("OR", "NOT"):
        either = f"({' OR '.join(_all(_terms(part)) for part in wanted) or 'false'})"
        return either if name == "OR" else _negated(either)
    if name == "metadata" and isinstance(wanted, Mapping):
        return _all(list(wanted.items()))
    field = "created_at" if name == "created_at" else 'metadata."' + name.replace('"', '""') + '"'
    if wanted == "*":
        return f"{field} IS NOT NULL"
    tests = wanted if isinstance(wanted, Mapping) else {"in" if isinstance(wanted, list) else "eq": wanted}
    return f"({' AND '.join(_test(name, field, test, value) for test, value in tests.items())})"


def _test(name: str, field: str, test: str, value: Any) -> str:
    match test:
        case "eq" if value is None:
            return f"{field} IS NULL"
        case "eq" if name in LABELS:
            value = entity(name, value)
            return f"({field} = {_literal(value)} OR {quoted(f'{name}:{value}')} IN tags)"
        case "eq" | "gt" | "gte" | "lt" | "lte":
            return f"{field} {_COMPARISONS[test]} {_literal(value)}"
        case "in":
            return f"({' OR '.join(_test(name, field, 'eq', each) for each in value) or 'false'})"
        case "ne" | "nin":
            return _negated(_test(name, field, "eq" if test == "ne" else "in", value))
        case "contains" | "icontains":
            pattern = quoted("%" + re.sub(r"([%_\\])", r"\\\1", str(value)) + "%")
            return f"({field} {'LIKE' if test == 'contains' else 'ILIKE'} {pattern} OR {_literal(value)} IN {field})"
    raise ValueError(f"Unsupported metadata filter operator: {test}")


def _negated(condition: str) -> str:
    """For Mem0 a missing field fails a test, and so passes its opposite. In SQL it would fail both."""
    return f"(NOT ({condition}) OR ({condition}) IS NULL)"


def _literal(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError(f"A filter cannot compare with a {type(value).__name__}.")
    return quoted(value) if isinstance(value, str) else json.dumps(value, allow_nan=False)
