"""What one epoch teaches: real turns, written turns, templates, and turns that are spliced from those."""

import random
import re
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import corpora
import families
from plain import Patterns
from turns import HERE, Fact, Turn, load

from examples import Templates, as_turn

# How much a source's word on what is worth keeping counts, beside a real turn's. Written text teaches its style.
WRITTEN, TEMPLATE = 0.5, 0.06
HOSTS = ("assistant", "coding", "coding-more")
# How many plain families an epoch draws for the reader, and for the judge.
PLAIN_READ, PLAIN_JUDGED = 700, 900
SPEAKERS = ["Ana", "Bogdan", "Chloe", "Dev", "Emeka", "Mum", "Freya", "Jun", "Landlord", "Mr Okafor", "Sam", "Teo"]


@dataclass
class Material:
    real: list[Turn]
    written: list[Turn]
    foreign: list[Turn]
    templates: Templates
    families: list[families.Family]


def gather(folder: Path, held_sources: list[str]) -> tuple[Material, list[Turn]]:
    """What to learn from, and the turns to validate on: the sources named, and a tenth of each other real one.

    Those with a held fact are the judge's: a twelfth of the families, and real turns beside facts that they leave.
    """
    real, held = [], []
    for turn in corpora.labelled(folder):
        if turn.source in held_sources or zlib.crc32(turn.text.encode()) % 10 == 0:
            held.append(turn)
        else:
            real.append(turn)
    written = []
    for path in sorted((HERE / "written").glob("*.txt")):
        foreign, complete = path.stem == "foreign", path.stem in ("foreign", "frames", "pasted")
        written += [replace(turn, weight=WRITTEN, foreign=foreign, complete=complete) for turn in load(path)]
    every, rng = families.gather(folder, real, written), random.Random(0)
    apart = [family for family in every if family.is_held_out()]
    idle = [turn for turn in held if not turn.facts and len(turn.text) < 200]
    held += families.written_pairs(apart, rng) + families.strangers(stated(apart), rng.sample(idle, 700), rng)
    taught = [family for family in every if not family.is_held_out()]
    return Material(real, written, corpora.foreign(folder), Templates(), taught), held


def stated(some: list[families.Family]) -> list[tuple[Turn, Fact]]:
    return [(family.first, family.fact) for family in some if family.fact]


def respelt(turn: Turn, pattern: str, new: str) -> Turn:
    """Replaces what matches, and moves the spans with it."""
    edits = [(match.end(), len(new) - len(match[0])) for match in re.finditer(pattern, turn.text)]

    def move(span: tuple[int, int]) -> tuple[int, int]:
        start, end = (at + sum(by for place, by in edits if place <= at) for at in span)
        return start, end

    facts = [
        replace(f, clause=f.clause and move(f.clause), spans={k: [move(s) for s in at] for k, at in f.spans.items()})
        for f in turn.facts
    ]
    return replace(turn, text=re.sub(pattern, new, turn.text), facts=facts)


def restyled(turn: Turn, rng: random.Random) -> Turn:
    """Keeps a source's habits of typing from telling the network its label."""
    if turn.source == "getting-acquainted" and rng.random() < 0.6:
        turn = respelt(respelt(turn, r" (?=[.,!?])", ""), r"\bi\b", "I" if rng.random() < 0.7 else "i")
        turn = replace(turn, text=re.sub(r"(?:^|(?<=[.!?] ))[a-z]", lambda match: match[0].upper(), turn.text))
    elif rng.random() < 0.12 and turn.text.isascii():
        turn = replace(turn, text=turn.text.lower())
    if rng.random() < 0.08:
        turn = respelt(turn, r"(?<=\w)['\u2019](?=\w)", "")
    if not any("q" in fact.flags or min(min(fact.spans.values()))[0] < 0 for fact in turn.facts):
        keeps = turn.source == "written/replies" or rng.random() < 0.35
        turn = replace(turn, question=turn.question if keeps else "")
    return turn


def closed(turn: Turn) -> Turn:
    return turn if turn.text[-1] in ".?!:" else replace(turn, text=turn.text + ".")


def spliced(material: Material, rng: random.Random, count: int) -> list[Turn]:
    """Short turns set among requests, as facts are said in passing. Half of them state nothing."""
    hosts = [t for t in material.real if t.source in HOSTS and not t.facts and not t.frame and len(t.text) < 130]
    short = [t for t in material.real + material.written if len(t.text) < 110 and not t.question and not t.complete]
    pools = [[t for t in short if bool(t.facts) == has_facts and not t.frame] for has_facts in (False, True)]
    found = []
    for _ in range(count):
        first, second = rng.sample([rng.choice(hosts), rng.choice(rng.choice(pools))], 2)
        found.append(replace(closed(first).then(" ", second), weight=WRITTEN, source="spliced"))
    return found


def templated(material: Material, rng: random.Random, plain: float, wrapped_share: float) -> list[Turn]:
    drawn = material.templates.draw(rng, plain, wrapped_share)
    turns = [replace(as_turn(example, f"templates/{name}"), weight=TEMPLATE) for example, name in drawn]
    # Told, an encyclopaedia's sentence is a fact. Overheard, it is for real turns to say.
    turns = [replace(turn, weight=0) if turn.source == "templates/world" else turn for turn in turns]
    turns = [turn if turn.facts else replace(turn, weight=WRITTEN) for turn in turns]
    stating = [turn for turn in turns + material.real if turn.facts and len(turn.text) < 80 and not turn.question]
    found = []
    for (example, _), turn in zip(drawn, turns, strict=True):
        other, chance = rng.choice(stating), rng.random()
        unspoken = replace(other, facts=[], complete=True)
        if example.template.frame and chance < 0.5 and not turn.facts:
            turn = closed(turn).then(rng.choice("  \n"), unspoken)
        elif turn.facts and chance < 0.06:
            turn = closed(turn).then(rng.choice("  \n"), other)
        elif chance > 0.99 and re.match(r"(?i)(i|my|we)\b", other.text):
            found.append(replace(Turn(f"{rng.choice(SPEAKERS)}:", "spliced", complete=True).then(" ", unspoken)))
        found.append(turn)
    return found


def epoch(material: Material, rng: random.Random, doubts: dict[str, float], templates: float) -> list[Turn]:
    """`doubts` has, for each turn seen before, how far the network was from its label. Easy empty turns are rarer."""
    turns = []
    for turn in material.real + material.written:
        doubt = doubts.get(key(turn), 1)
        chance = 1 if turn.facts or turn.frame else 0.15 + 10 * doubt
        if turn.facts and turn.source not in HOSTS and doubt < 0.03:
            chance = 0.45
        if rng.random() < chance:
            turns += [turn] * (2 if turn.frame or turn.facts and turn.source in HOSTS else 1)
    turns += rng.sample(material.foreign, 120) + spliced(material, rng, 500)
    return [restyled(turn, rng) for turn in turns] + templated(material, rng, templates, templates / 6)


def of_families(material: Material, rng: random.Random) -> list[Turn]:
    """Some of the families' own lines, for the reader. Those of the corpora have no marks."""
    ours = [family for family in material.families if not family.later[0][1].source.startswith("families/pairs")]
    firsts = [it.first for it in ours if it.first.source.startswith("families") and rng.random() < 0.8]
    later = [turn for it in ours for _, turn in it.later if rng.random() < (0.6 if turn.frame else 0.15)]
    plain = [turn for it in plain_families(rng, PLAIN_READ) for turn in (it.first, rng.choice(it.later)[1])]
    return [restyled(replace(turn, weight=WRITTEN), rng) for turn in firsts + later + plain]


def plain_families(rng: random.Random, count: int) -> list[families.Family]:
    patterns = Patterns()
    return [patterns.family(rng) for _ in range(count)]


def judged(material: Material, rng: random.Random, doubts: dict[str, float]) -> list[Turn]:
    """An epoch's pairs. Written ones that were easy last time are rarer, and some are set among other talk."""
    written = families.written_pairs(material.families, rng)
    pairs = [pair for pair in written if rng.random() < 0.25 + 8 * doubts.get(key(pair), 1)]
    pairs += families.written_pairs(plain_families(rng, PLAIN_JUDGED), rng)
    lines = [turn for family in material.families for _, turn in family.later]
    marked = lines + material.written + templated(material, rng, 0.5, 0)
    changes = [turn for turn in marked if len(turn.text) < 200 and any(fact.act != "assert" for fact in turn.facts)]
    pairs += [pair for turn in rng.sample(changes, 900) for pair in families.own_pairs(turn, rng)]
    real = [turn for turn in material.real if len(turn.text) < 200 and all(f.act == "assert" for f in turn.facts)]
    others = rng.sample(real, 1000) + rng.sample(changes, 800)
    pairs += families.strangers(stated(material.families), others, rng)
    hosts = [turn for turn in real if not turn.facts and not turn.frame and len(turn.text) < 70]
    found = []
    for pair in pairs:
        if rng.random() < 0.1:
            first, second = rng.sample([rng.choice(hosts), pair], 2)
            both = closed(first).then(" ", second)
            pair = replace(both, held=pair.held, verdict=pair.verdict, source=pair.source, question="")
        found.append(restyled(pair, rng))
    return found


def key(turn: Turn) -> str:
    """The same for every restyling of a turn."""
    return re.sub(r"\W", "", turn.text.lower()) + (f" against {turn.source}" if turn.held else "")
