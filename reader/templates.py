"""Parses the reader's templates and fills them in. Run it on a file to check that file."""

import random
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from turns import ACTS, ATTRIBUTES, COMMON, FLAGS, HERE, Span

ESCAPES = {"\\" + char: chr(0xE000 + n) for n, char in enumerate("()[]{}|")}
SPAN = re.compile(r"\[((?:[vxsaco](?:\d*|\*),?)+) ([^\[\]]+)\]")

Fillers = dict[str, list[str]]
ASKS = ["profile", *COMMON]


@dataclass
class Label:
    act: str
    attribute: str
    flags: set[str]


@dataclass
class Template:
    text: str
    claims: list[Label]
    fillers: Fillers
    frame: bool = False
    asks: list[str] | None = None


@dataclass
class Example:
    """A filled template. `spans[n]` maps each mark of claim n to its character ranges."""

    text: str
    template: Template
    spans: list[dict[str, list[Span]]] = field(default_factory=list)


def define(line: str, fillers: Fillers) -> None:
    name, _, items = line[1:].partition("=")
    found = [item.strip() for item in items.split("|") if item.strip()]
    fillers[name.strip()] = fillers.get(name.strip(), []) + found


def load_fillers() -> Fillers:
    fillers: Fillers = {}
    for path in sorted((HERE / "fillers").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("@"):
                define(line, fillers)
    return fillers


def parse_label(text: str) -> Label:
    act, *words = text.split()
    flags = set()
    while words and words[-1] in FLAGS:
        flags.add(words.pop())
    attribute = " ".join(words)
    if act not in ACTS or attribute not in ATTRIBUTES:
        raise ValueError(f"unknown act or attribute in {text!r}")
    if attribute == "*" and not flags & {"one", "many"}:
        raise ValueError("an open attribute needs `one` or `many`")
    return Label(act, attribute, flags)


def parse(line: str, fillers: Fillers) -> Template:
    text, arrow, labels = line.rpartition(" => ")
    if not arrow:
        raise ValueError("no ` => `")
    for escape, stand_in in ESCAPES.items():
        text = text.replace(escape, stand_in)
    labels = labels.strip()
    if labels in ("none", "frame"):
        return Template(text, [], fillers, frame=labels == "frame")
    if labels.startswith("ask "):
        asks = [name.strip() for name in labels[4:].split(",") if name.strip() != "*"]
        if set(asks) - set(ASKS):
            raise ValueError(f"unknown attribute in {labels!r}")
        return Template(text, [], fillers, asks=asks)
    return Template(text, [parse_label(label) for label in labels.split(";")], fillers)


def expand(template: Template, rng: random.Random) -> str:
    kept: dict[str, str] = {}
    drawn: set[str] = set()

    def draw(match: re.Match[str]) -> str:
        if match[0] in kept:
            return kept[match[0]]
        if match[1] not in template.fillers:
            raise ValueError(f"no list named {match[1]}")
        options = [rng.choice(template.fillers[match[1]]) for _ in range(4)]
        choice = next((option for option in options if option not in drawn), options[0])
        drawn.add(choice)
        if match[2]:
            kept[match[0]] = choice
        return choice

    text = re.sub(r"\(([^()]*\|[^()]*)\)", lambda m: rng.choice(m[1].split("|")), template.text)
    for _ in range(3):
        text = re.sub(r"\{(\w+)(:\d)?\}", draw, text)
    text = re.sub(r"%d", lambda _: str(rng.randrange(10)), text)
    text = re.sub(r"%n", lambda _: str(rng.randrange(1, 10)), text)
    return re.sub(r" +([,.](?: |$))", r"\1", re.sub(r" +", " ", text)).strip()


def locate(marked: str, template: Template) -> Example:
    """Strips the marks from a filled template, and records where they were."""
    example = Example("", template, [{} for _ in template.claims])
    at = 0
    for match in SPAN.finditer(marked):
        example.text += marked[at : match.start()]
        words = match[2].strip()
        span = (len(example.text), len(example.text) + len(words))
        example.text += words
        at = match.end()
        for part in match[1].split(","):
            owners = range(len(template.claims)) if part[1:] == "*" else [int(n) - 1 for n in part[1:] or "1"]
            for owner in owners:
                if not 0 <= owner < len(template.claims):
                    raise ValueError(f"span {part} has no claim")
                example.spans[owner].setdefault(part[0], []).append(span)
    example.text += marked[at:]
    if re.search(r"[\[\]]", example.text):
        raise ValueError("a stray bracket")
    for escape, stand_in in ESCAPES.items():
        example.text = example.text.replace(stand_in, escape[1])
    return example


def check(example: Example) -> None:
    anchors = []
    for label, spans in zip(example.template.claims, example.spans, strict=True):
        anchor = spans.get("v", []) + spans.get("x", [])
        if len(anchor) != 1 or anchor[0] in anchors:
            raise ValueError("each claim needs one `v` or `x` span of its own")
        if label.attribute == "*" and "a" not in spans:
            raise ValueError("an open attribute needs an `a` span")
        anchors += anchor


def load(path: Path, shared: Fillers) -> list[Template]:
    """Every template of a file. Exits, naming each faulty line, if there is one."""
    lines = path.read_text(encoding="utf-8").splitlines()
    fillers = dict(shared)
    for line in lines:
        if line.startswith("@"):
            define(line, fillers)
    templates, faults = [], []
    for number, line in enumerate(lines, 1):
        if line.strip() and line[0] not in "#@":
            try:
                template = parse(line, fillers)
                for seed in range(4):
                    check(locate(expand(template, random.Random(seed)), template))
                templates.append(template)
            except ValueError as fault:
                faults.append(f"{path}:{number}: {fault}")
    if faults:
        sys.exit("\n".join(faults))
    return templates


if __name__ == "__main__":
    for name in sys.argv[1:]:
        loaded = load(Path(name), load_fillers())
        for sample in random.sample(loaded, min(8, len(loaded))):
            print("  ", expand(sample, random.Random()))
        print(f"{name}: {len({template.text for template in loaded})} distinct templates")
