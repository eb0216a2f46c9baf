"""The last stage of training: the judge's own heads alone, on the finished encoder.

A held fact mostly meets turns that have nothing to do with it, and the epochs show few of those. With the encoder fixed
each pair is encoded once, so this stage can afford many.
"""

import random

import lessons
import torch
from families import LEAVES, REPLACES, as_held, pair, stems, words
from network import Network
from tokenizers import Tokenizer
from turns import TABLE, Fact, Turn
from validate import batches
from windows import windows

PAIRS, PASSES, BATCH, RATE = 5000, 12, 128, 1e-3
# Facts of one group may contradict each other, though their attributes differ.
KINDRED = [
    {"diet", "eats", "likes", "dislikes", "prefers", "allergy"},
    {"marital status", "partner"},
    {"lives in", "address", "location"},
]
ONE_OF_A_PERSON = {row[0] for row in TABLE if row[1] == "one" and "p" in row[2]}
WORK, OUT_OF_WORK = {"job", "works at"}, {"unem", "reti", "stud", "betw", "jobl", "stay", "out"}
NOT_WORKING = ["unemployed", "out of work", "jobless", "between jobs", "currently unemployed", "not working"]


def are_apart(held: tuple[Turn, Fact], turn: Turn) -> bool:
    """Whether the turn surely leaves the fact."""
    first, fact = held
    names = {own.attribute for own in turn.facts}
    values = stems(" ".join([words(first, fact, "v"), *(words(turn, own, "v") for own in turn.facts)]))
    return not (
        names & {fact.attribute, "_"}
        or stems(words(first, fact, "v")) & stems(turn.text)
        or any(fact.attribute in group and names & group for group in KINDRED)
        or (fact.attribute in WORK and names & WORK and values & OUT_OF_WORK)
    )


def plainly(material: lessons.Material, rng: random.Random) -> list[Turn]:
    """Plain facts beside statements of other things, or of another value. Attributes are equally likely."""
    firsts = [family.first for family in material.families]
    turns = lessons.templated(material, rng, 4, 0) + firsts + material.real
    by_attribute: dict[str, list[tuple[Turn, Fact]]] = {}
    for turn in turns:
        if len(turn.text) < 90 and len(turn.facts) == 1 and not turn.question:
            (fact,) = turn.facts
            if fact.act == "assert" and "s" not in fact.spans:
                by_attribute.setdefault(fact.attribute, []).append((turn, fact))
    pools = [
        pool for name, pool in sorted(by_attribute.items()) if len(pool) > 10 for _ in range(1 + 3 * (name in WORK))
    ]
    drawn = [(rng.choice(rng.choice(pools)), rng.choice(rng.choice(pools))[0]) for _ in range(PAIRS)]
    pairs = [pair(as_held(*held, rng), LEAVES, turn) for held, turn in drawn if are_apart(held, turn)]
    single = [pool for pool in pools if pool[0][1].attribute in ONE_OF_A_PERSON]
    for _ in range(PAIRS // 4):
        held, (turn, fact) = rng.sample(rng.choice(single), 2)
        is_plain = not any(it.flags or "c" in it.spans for it in (held[1], fact))
        if is_plain and not stems(words(*held, "v")) & stems(turn.text) and words(*held, "v") not in turn.text:
            pairs.append(pair(as_held(*held, rng), REPLACES, turn))
    jobs = [turn for turn, _ in by_attribute["works at"] if not stems(turn.text) & OUT_OF_WORK]
    for _ in range(PAIRS // 12):
        state, (other, fact) = rng.choice(NOT_WORKING), rng.choice(by_attribute["job"])
        turn = rng.choice(jobs)
        pairs.append(pair(rng.choice(["job: ", "job: ", "I'm "]) + state, REPLACES, turn))
        pairs += [pair(as_held(other, fact, rng), LEAVES, turn)] * are_apart((other, fact), turn)
    idle = [turn for turn in material.real if len(turn.text) < 90 and not turn.facts and not turn.frame]
    pairs += [pair(as_held(*rng.choice(rng.choice(pools)), rng), LEAVES, it) for it in rng.sample(idle, PAIRS // 5)]
    return [lessons.restyled(it, rng) for it in pairs if it.held]


def settle(network: Network, tokenizer: Tokenizer, material: lessons.Material) -> None:
    rng = random.Random(0)
    own = [pair for pair in lessons.judged(material, rng, {}) if pair.verdict != LEAVES or rng.random() < 0.4]
    found = [window for turn in rng.sample(own, 9000) + plainly(material, rng) for window in windows(turn, tokenizer)]
    network.eval()
    packed = batches(found, 2048)
    with torch.no_grad():
        states = torch.cat([network.beside(batch)[0] for batch in packed])
    truth = torch.tensor([window.turn.verdict for batch in packed for window in batch])
    optimizer = torch.optim.AdamW([*network.bearing.parameters(), *network.verdict.parameters()], RATE)
    steps = [rows for _ in range(PASSES) for rows in torch.randperm(len(truth)).split(BATCH)]
    for step, rows in enumerate(steps):
        optimizer.param_groups[0]["lr"] = RATE * (1 - step / len(steps))
        torch.nn.functional.cross_entropy(network.rule(states[rows]), truth[rows], label_smoothing=0.01).backward()
        optimizer.step()
        optimizer.zero_grad()
