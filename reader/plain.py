"""Draws plain families from the patterns in plain.txt. Run it to see some."""

import random
import re
from collections import defaultdict

from families import MARKS, Family
from turns import HERE, Turn, parse

DRAW, CHOICE = re.compile(r"(?<!\{)\{(\w+)('?)((?:\.\w+)*)\}"), re.compile(r"\(([^()]*\|[^()]*)\)")
# These are drawn afresh at each use.
FRESH = {"just", "really", "when", "then", "like", "dislike", "very", "lately", "why", "topic"}


class Patterns:
    def __init__(self) -> None:
        self.lists: dict[str, list[list[str]]] = {}
        self.kinds: dict[str, list[tuple[str, str]]] = defaultdict(list)
        kind = ""
        for line in (HERE / "plain.txt").read_text(encoding="utf-8").splitlines():
            if line.startswith("@"):
                name, rows = line[1:].split(" =", 1)
                self.lists[name] = [row.strip().split("/") for row in re.split(r" \|(?= )", rows)]
            elif line.startswith("## "):
                kind = line[3:]
            elif line and line[0] != "#":
                self.kinds[kind].append((line[0], line[3:]))

    def family(self, rng: random.Random) -> Family:
        # A kind with more lines has more to teach.
        (lines,) = rng.choices(list(self.kinds.values()), [len(it) ** 1.5 for it in self.kinds.values()])
        drawn = {name: rng.sample(rows, 2) for name, rows in self.lists.items()}

        def fill(match: re.Match[str]) -> str:
            name, steps = match[1], match[3].split(".")[1:]
            forms = rng.choice(self.lists[name]) if name in FRESH else drawn[name][bool(match[2])]
            if steps and steps[0] in drawn:
                steps = [drawn[steps[0]][0][int(steps[-1]) if steps[1:] else 0]]
            return forms[int(steps[0]) if steps else 0]

        def turn(pattern: str) -> Turn:
            before, bridge, after = (rng.choice(self.lists[name])[0] for name in ("before", "bridge", "after"))
            text = f"{bridge} {pattern}" if rng.random() < 0.45 else pattern
            while DRAW.search(text):
                text = DRAW.sub(fill, text)
            text = CHOICE.sub(lambda match: rng.choice(match[1].split("|")), text)
            text = re.sub(r" +(?=[ ,.']|\}\})", "", text).strip()
            text += "" if text[-1] in ".?" else rng.choice("..!")
            text = f"{before} {text}" if rng.random() < 0.25 else text
            return parse(f"{text} {after}" if rng.random() < 0.15 else text, "families/plain")

        first = turn(rng.choice([pattern for mark, pattern in lines if mark == "O"]))
        sides = [[line for line in lines if line[0] in marks] for marks in ("RE", "SK")]
        later = [line for side in sides for line in rng.sample(side, min(2, len(side)))]
        return Family(first, first.facts[0], [(MARKS[mark], turn(it)) for mark, it in later])


if __name__ == "__main__":
    patterns = Patterns()
    for seed in range(20):
        family = patterns.family(random.Random(seed))
        print(family.first.text, *(f"  {verdict} {turn.text}" for verdict, turn in family.later), sep="\n")
