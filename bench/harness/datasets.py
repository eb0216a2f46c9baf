"""What is in the files that the user supplies?

A file of another shape is refused by name, so that it never yields a score.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from .child import Failed
from .workload import Json

Parsed = TypeVar("Parsed")


@dataclass
class Conversation:
    # Each message has a `name`, its `content`, and its turn's id in `metadata`.
    sessions: dict[str, list[Json]]
    # Each question, with the ids of the turns that answer it.
    questions: list[tuple[str, set[str]]]


@dataclass
class Consolidation:
    sentences: list[str]
    # Questions with their answers, by kind.
    questions: dict[str, list[tuple[str, str]]]


def read(path: Path, parse: Callable[[Any], Parsed]) -> Parsed:
    try:
        return parse(json.loads(path.read_bytes()))
    except (ValueError, LookupError, TypeError, AttributeError) as cause:
        raise Failed(f"{path} does not have the shape that bench/README.md gives: {cause!r}") from cause


def some(items: list[Parsed], what: str) -> list[Parsed]:
    if not items:
        raise ValueError(f"it has no {what}")
    return items


def message(speaker: str, text: str, at: str, turn: str) -> Json:
    return {"role": "user", "name": speaker, "content": text, "at": at, "metadata": {"turn": turn}}


def reshaped(sample: Json) -> Conversation:
    sessions = {
        session["id"]: [message(m["name"], m["content"], m["at"], m["metadata"]["turn"]) for m in session["messages"]]
        for session in some(sample["sessions"], "sessions")
    }
    questions = [(item["query"], set(item["evidence"])) for item in sample["questions"] if item["evidence"]]
    return Conversation(sessions, some(questions, "questions"))


def published(sample: Json) -> Conversation:
    """A sample of the authors' `locomo10.json`. A picture is its caption, and category 5 has no answers."""
    talk, sessions = sample["conversation"], {}
    for name in filter(re.compile(r"session_\d+").fullmatch, talk):
        at = datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC).isoformat()
        sessions[name] = [message(turn["speaker"], captioned(turn), at, turn["dia_id"]) for turn in talk[name]]
    known = {turn["metadata"]["turn"] for turns in sessions.values() for turn in turns}
    # Some labels hold several ids in one string, and some name no turn.
    labelled = [
        (item["question"], known.intersection(re.findall(r"D\d+:\d+", " ".join(item["evidence"]))))
        for item in sample["qa"]
        if item["category"] != 5
    ]
    return Conversation(sessions, some([item for item in labelled if item[1]], "questions"))


def captioned(turn: Json) -> str:
    return f"{turn['text']} [{turn['blip_caption']}]" if turn.get("blip_caption") else str(turn["text"])


def locomo(data: list[Json]) -> list[Conversation]:
    return some([published(sample) if "qa" in sample else reshaped(sample) for sample in data], "conversations")


def consolidation(data: Json) -> Consolidation:
    questions = {
        kind: some([(item["question"], item["answer"]) for item in data[key]], "questions")
        for kind, key in (("Single-hop", "sh"), ("Multi-hop", "mh"))
    }
    return Consolidation(some(data["facts"], "facts"), questions)
