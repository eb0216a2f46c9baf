"""What the reader learns from: a turn, and the facts that are marked in it.

Run it on a file of written turns to check that file.
"""

import re
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
DATA = HERE.parent / "crates/stillso/data"
ACTS = ["assert", "change", "correct", "retract", "void", "past", "future", "hedged"]
CATEGORIES = ["instruction", "constraint", "profile", "preference", "project", "todo", "event"]
FLAGS = ["one", "many", "not", "also", "q"]
FRAMES = ["frame", "next", "end", "private", "unsay", "forget"]
VERDICTS = ["replaces", "ends", "repeats", "leaves"]
TABLE = [line.split("\t") for line in (DATA / "attributes.tsv").read_text().splitlines() if line[0] != "#"]
COMMON = [row[0] for row in TABLE]
# An open attribute, one that the sentence does not say, and none at all.
ATTRIBUTES = ["*", "_", "-", *COMMON]

FACT = re.compile(r"\{\{(.*?): (.*?)\}\}(?!\})")
MARK = re.compile(r"\[([vxsaco]) ([^\[\]]+)\]")

Span = tuple[int, int]


@dataclass
class Fact:
    """One value and what is said of it. A negative offset counts back from the end of the question."""

    act: str
    attribute: str
    flags: set[str]
    spans: dict[str, list[Span]]
    category: str | None = None
    clause: Span | None = None

    def moved(self, by: int) -> "Fact":
        def move(span: Span) -> Span:
            return span if span[0] < 0 else (span[0] + by, span[1] + by)

        spans = {mark: [move(span) for span in at] for mark, at in self.spans.items()}
        return replace(self, spans=spans, clause=self.clause and move(self.clause))


@dataclass
class Turn:
    text: str
    source: str
    facts: list[Fact] = field(default_factory=list)
    question: str = ""
    frame: str | None = None
    # Its other sentences are known to assert nothing, and not merely nothing that lasts.
    complete: bool = False
    foreign: bool = False
    # How much its word on what is worth keeping counts.
    weight: float = 1.0
    # For the judge: a fact that is held, and what the turn does to it.
    held: str = ""
    verdict: int = 0

    def then(self, glue: str, other: "Turn") -> "Turn":
        moved = [fact.moved(len(self.text) + len(glue)) for fact in other.facts]
        return replace(
            self,
            text=self.text + glue + other.text,
            facts=self.facts + moved,
            frame=self.frame or other.frame,
            complete=self.complete and other.complete,
            weight=min(self.weight, other.weight),
        )


def parse_head(head: str) -> Fact:
    """Reads `CATEGORY [ACT] [ATTRIBUTE] [FLAGS]`."""
    category, *words = head.split()
    act = words.pop(0) if words and words[0] in ACTS else "assert"
    flags = set()
    while words and words[-1] in FLAGS:
        flags.add(words.pop())
    attribute = " ".join(words) or "-"
    if category not in CATEGORIES or attribute not in ATTRIBUTES:
        raise ValueError(f"unknown category or attribute in {head!r}")
    return Fact(act, "-" if attribute == "instruction" else attribute, flags, {}, category)


def nearest(words: str, text: str, before: int, question: str) -> Span:
    """Where a span outside its clause is: the last place before the clause, else after it, else in the question."""
    pattern = re.compile(rf"(?<!\w){re.escape(words)}")
    places = [match.span() for match in pattern.finditer(text)]
    if places:
        return max((span for span in places if span[0] < before), default=places[0])
    if match := pattern.search(question):
        return match.start() - len(question) - 1, match.end() - len(question) - 1
    raise ValueError(f"{words!r} is not in the turn or its question")


def unmark(marked: str) -> tuple[str, dict[str, list[Span]]]:
    text, spans, at = "", dict[str, list[Span]](), 0
    for match in MARK.finditer(marked):
        text += marked[at : match.start()]
        spans.setdefault(match[1], []).append((len(text), len(text) + len(match[2])))
        text, at = text + match[2], match.end()
    return text + marked[at:], spans


def parse(line: str, source: str) -> Turn:
    """Reads a written turn. README.md gives the notation."""
    question, _, line = line.replace(" ⏎ ", "\n").replace("⏎", "\n").rpartition(" >>> ")
    turn = Turn("", source, question=question)
    if frame := re.match(rf"!({'|'.join(FRAMES)}) ", line):
        turn.frame, line = frame[1], line[frame.end() :]
    outside: list[tuple[Fact, int, str]] = []
    at = 0
    for match in FACT.finditer(line):
        turn.text += line[at : match.start()]
        head, *extras = match[1].split(";")
        clause, spans = unmark(match[2])
        fact = replace(parse_head(head), spans=spans, clause=(0, len(clause))).moved(len(turn.text))
        outside += [(fact, len(turn.text), extra.strip()) for extra in extras]
        turn.facts.append(fact)
        turn.text, at = turn.text + clause, match.end()
    turn.text += line[at:]
    for fact, start, extra in outside:
        mark, words = extra.split("=", 1)
        fact.spans[mark] = [nearest(words, turn.text, start, question)]
    if any(not fact.spans.keys() & {"v", "x"} for fact in turn.facts):
        raise ValueError("a fact has no value")
    return turn


def load(path: Path) -> list[Turn]:
    """Every turn of a file. Exits, naming each faulty line, if there is one."""
    turns, faults = [], []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            if line.strip() and not line.startswith("# "):
                turns.append(parse(line, f"written/{path.stem}"))
        except ValueError as fault:
            faults.append(f"{path}:{number}: {fault}")
    if faults:
        sys.exit("\n".join(faults))
    return turns


if __name__ == "__main__":
    for name in sys.argv[1:]:
        loaded = load(Path(name))
        print(f"{name}: {len(loaded)} turns, {sum(len(turn.facts) for turn in loaded)} facts")
