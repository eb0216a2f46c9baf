"""What the judge learns from: a held fact, a later turn, and what the one does to the other.

Families are written. The other pairs are mined from turns whose facts are marked.
Run it on a file of families to check it.
"""

import random
import re
import sys
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import corpora
from turns import HERE, VERDICTS, Fact, Turn, parse
from windows import MANY, stem

REPLACES, ENDS, REPEATS, LEAVES = range(len(VERDICTS))
MARKS = {"R": REPLACES, "E": ENDS, "S": REPEATS, "K": LEAVES}
# A word that more held facts than this share says nothing of which one a turn is about.
COMMON = 60


@dataclass
class Family:
    first: Turn
    fact: Fact | None
    later: list[tuple[int, Turn]]

    def is_held_out(self) -> bool:
        return zlib.crc32(self.later[0][1].text.encode()) % 12 == 0


def read(path: Path, known: dict[str, Turn]) -> list[Family]:
    """`known` has turns whose facts are marked elsewhere: real ones by their hash, and written ones by their text."""
    families = []
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        (_, line), *rest = (line.split(": ", 1) for line in block.splitlines())
        source = f"families/{path.stem}"
        key, number = line[1:].split() if line[0] == "@" else (line, "0")
        if line[0] != "@" or key in known:
            first = known.get(key) or parse(line, source)
            later = [(MARKS[mark], replace(known.get(it) or parse(it, source), source=source)) for mark, it in rest]
            families.append(Family(first, first.facts[int(number)] if first.facts else None, later))
    return families


def gather(folder: Path, real: list[Turn], written: list[Turn]) -> list[Family]:
    known = {corpora.digest(turn.text): turn for turn in real} | {turn.text: turn for turn in written}
    paths = sorted((HERE / "families").glob("*.txt")) + sorted((folder / "written").glob("pairs-*.txt"))
    return [family for path in paths for family in read(path, known)]


def words(turn: Turn, fact: Fact, mark: str) -> str:
    return next((turn.text[start:end] for start, end in fact.spans.get(mark, []) if start >= 0), "")


def as_slot(turn: Turn, fact: Fact, mark: str = "v") -> str:
    """The fact as the engine shows a slot, with the span `mark` for its value. Nothing if it has no slot."""
    subject, scope, value = (words(turn, fact, it) for it in ("s", "c", mark))
    attribute = {"*": words(turn, fact, "a"), "-": "", "_": ""}.get(fact.attribute, fact.attribute)
    denial = "not " if "not" in fact.flags else ""
    return attribute and value and f"{subject and subject + ' · '}{attribute}{scope and f' ({scope})'}: {denial}{value}"


def as_held(turn: Turn, fact: Fact | None, rng: random.Random) -> str:
    """The fact as the engine might hold it: as a slot, unless its clause says more."""
    if fact is None:
        return turn.text.rstrip(".")
    slot, subject = as_slot(turn, fact), words(turn, fact, "s")
    clause = turn.text[slice(*fact.clause)] if fact.clause else ""
    more = sum(word not in slot for word in re.findall(r"\w{5,}", clause))
    if not clause or (slot and rng.random() < (0.75, 0.4, 0.05)[min(more, 2)]):
        return slot
    return clause if subject in clause else f"{subject} · {clause}"


def pair(held: str, verdict: int, turn: Turn, weight: float = 1.0) -> Turn:
    return replace(turn, held=held, verdict=verdict, question="", weight=weight)


def written_pairs(families: list[Family], rng: random.Random) -> list[Turn]:
    return [pair(as_held(it.first, it.fact, rng), verdict, turn) for it in families for verdict, turn in it.later]


def own_pairs(turn: Turn, rng: random.Random) -> list[Turn]:
    """A turn that changes something repeats what it states, and ends what it names as old."""
    found = []
    for fact in turn.facts:
        slot = replace(fact, attribute="uses") if fact.attribute == "_" and fact.category in (None, "project") else fact
        if fact.act in ("retract", "void"):
            found.append(pair(as_slot(turn, slot), ENDS, turn))
        elif fact.act in ("assert", "change", "correct"):
            found += [pair(as_held(turn, slot, rng), REPEATS, turn), pair(as_slot(turn, slot, "o"), REPLACES, turn)]
    return [replace(it, source="own") for it in found if it.held]


def stems(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"\w{4,}", text)}


def strangers(facts: list[tuple[Turn, Fact]], turns: list[Turn], rng: random.Random) -> list[Turn]:
    """Each turn beside a fact from elsewhere that shares a word or a many-valued slot with it, and that it leaves."""
    by_word, by_slot = defaultdict(list), defaultdict(list)
    for held in facts:
        first, fact = held
        for word in stems(first.text[slice(*fact.clause)] if fact.clause else ""):
            by_word[word].append(held)
        if fact.attribute in MANY or fact.category == "todo":
            by_slot[fact.category, fact.attribute].append(held)
    found = []
    for turn in turns:
        pools = [by_word[word] for word in sorted(stems(turn.text)) if len(by_word[word]) < COMMON]
        pools += [by_slot[own.category, own.attribute if own.attribute != "_" else "-"] for own in turn.facts] * 3
        if pools := [pool for pool in pools if pool]:
            first, fact = rng.choice(rng.choice(pools))
            contested = {own.attribute for own in turn.facts} - MANY - {"-", "_", "*"}
            is_named = bool(turn.facts or turn.frame) and stems(words(first, fact, "v")) <= stems(turn.text)
            if fact.attribute not in contested and not is_named and first.text != turn.text:
                found.append(replace(pair(as_held(first, fact, rng), LEAVES, turn), source="strangers"))
    return found


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(f"{name}: {len(read(Path(name), {}))} families, beside those of real sentences")
