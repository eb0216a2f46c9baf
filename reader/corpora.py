"""Joins the public corpora, which are not in this repository, to the labels in `labels/`.

A label names its turn by a hash and its spans by offsets, so it holds none of the text.
"""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path

from turns import HERE, Fact, Turn, parse_head

SOURCES = ["assistant", "coding", "coding-more", "commands", "disclosures", "getting-acquainted", "small-talk"]
SOURCES += ["support"]
LANGUAGES = ["fr", "id", "it", "ja", "ko", "zh"]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def read(folder: Path, source: str) -> list[Turn]:
    """A source's distinct turns, with no labels. Of the turn before, only a closing question is kept."""
    turns = {}
    for line in (folder / f"{source}.jsonl").read_text(encoding="utf-8").split("\n")[:-1]:
        row = json.loads(line)
        asked = re.findall(r"[^.!?]+\?", row.get("before") or "")
        turns[row["text"]] = Turn(row["text"], source, question=asked[-1].strip() if asked else "")
    return list(turns.values())


def parse_fact(label: str) -> Fact:
    """Reads `profile job: 0-14 v5-14`, which is a head, the clause, and each mark's span."""
    head, places = label.split(": ")
    fact = parse_head(head)
    for mark, start, end in re.findall(r"([a-z]?)(-?\d+)-(-?\d+)", places):
        if mark:
            fact.spans.setdefault(mark, []).append((int(start), int(end)))
        else:
            fact.clause = int(start), int(end)
    return fact


def labelled(folder: Path) -> list[Turn]:
    """Every turn that has a label. One that was judged unsure has none."""
    turns = []
    for source in SOURCES:
        lines = (HERE / "labels" / f"{source}.tsv").read_text(encoding="utf-8").splitlines()
        labels = {key: rest for key, *rest in (line.split("\t") for line in lines)}
        for turn in read(folder, source):
            if (found := labels.get(digest(turn.text))) is not None:
                frame = next((label[1:] for label in found if label[0] == "!"), None)
                facts = [parse_fact(label) for label in found if label[0] != "!"]
                turns.append(replace(turn, facts=facts, frame=frame))
    return turns


def foreign(folder: Path) -> list[Turn]:
    turns = (turn for language in LANGUAGES for turn in read(folder, f"getting-acquainted-{language}"))
    return [replace(turn, question="", foreign=True, complete=True) for turn in turns]
