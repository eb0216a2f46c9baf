"""Trains the reader on a CPU, and writes its weights into the engine's data folder."""

import argparse
import random
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass

import torch
from features import WIDTH, Encoder, Words
from network import CLAIM_FLAGS, ROLES, Network
from templates import ACTS, ASKS, ATTRIBUTES, DATA, HERE, Example, Span, load, load_fillers
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss
from torch.nn.functional import cross_entropy

from examples import examples

SHIFTS = {"change", "correct", "retract", "void"}
MANY = {line.split("\t")[0] for line in (DATA / "attributes.tsv").read_text().splitlines() if "\tmany\t" in line}


@dataclass
class Target:
    """One claim's labels."""

    places: list[int]
    roles: list[int]
    act: int
    attribute: int
    flags: list[float]


@dataclass
class Row:
    """One sentence's states and labels."""

    states: Tensor
    tags: list[int]
    moods: list[float]
    asks: list[float] | None
    claims: list[Target]


def covered(words: Words, spans: list[Span]) -> list[int]:
    return [n for n, (start, end) in enumerate(words.spans) if any(start < b and a < end for a, b in spans)]


def label(example: Example, words: Words) -> Row | None:
    template, size = example.template, len(words.spans)
    anchors = [covered(words, spans.get("v") or spans["x"]) for spans in example.spans]
    if not size or not all(anchors):
        return None
    tags, claims = [0] * size, []
    for anchor, spans in zip(anchors, example.spans, strict=True):
        for n in anchor:
            tags[n] = (1 if "v" in spans else 3) + (n != anchor[0])
    for anchor, spans, claim in zip(anchors, example.spans, template.claims, strict=True):
        places = [1 if n in anchor else 3 if tags[n] else 0 if n < anchor[0] else 2 for n in range(size)]
        roles = [0] * size
        for role, mark in enumerate(ROLES):
            for n in covered(words, spans.get(mark, [])):
                roles[n] = role
        flags = claim.flags | ({"many"} if claim.attribute in MANY else set())
        marks = [float(flag in flags) for flag in CLAIM_FLAGS]
        claims.append(Target(places, roles, ACTS.index(claim.act), ATTRIBUTES.index(claim.attribute), marks))
    moods = [bool(claims), any(claim.act in SHIFTS for claim in template.claims), template.frame]
    # A short statement names its attributes much as a question does, so it teaches the same head.
    named = template.asks if template.asks is not None else [claim.attribute for claim in template.claims]
    asks = [float(name in named) for name in ASKS] if template.asks is not None or size < 14 else None
    return Row(torch.from_numpy(words.states), tags, [float(mood) for mood in moods], asks, claims)


def batches(rows: list[Row], rng: random.Random) -> list[list[Row]]:
    """Batches of equally long sentences, which need no padding."""
    by_size = defaultdict(list)
    for row in rng.sample(rows, len(rows)):
        by_size[len(row.tags)].append(row)
    found = [same[at : at + 48] for same in by_size.values() for at in range(0, len(same), 48)]
    return rng.sample(found, len(found))


def run(network: Network, batch: list[Row], tally: Counter[str], acts: list[tuple[Tensor, Tensor]]) -> Tensor:
    """The batch's loss. Outside training, also counts what was right."""
    states = torch.stack([row.states.float() for row in batch])
    if network.training:
        states *= (torch.rand(len(batch), 1, WIDTH) > 0.15) / 0.85
        states *= torch.rand(*states.shape[:2], 1) > 0.02
    context, tags, moods = network.sentence(states)
    true_tags = torch.tensor([row.tags for row in batch])
    loss = 0.4 * cross_entropy(tags.transpose(1, 2), true_tags, reduction="sum", label_smoothing=0.01)
    loss += 0.6 * binary_loss(moods, torch.tensor([row.moods for row in batch]), reduction="sum")
    if asked := [n for n, row in enumerate(batch) if row.asks is not None]:
        true_asks = torch.tensor([batch[n].asks for n in asked])
        loss += binary_loss(network.asks(states[asked]), true_asks, reduction="sum", pos_weight=torch.tensor(3.0))
    tally.update(sentences=len(batch), anchors=int((tags.argmax(-1) == true_tags).all(1).sum()))
    if claims := [claim for row in batch for claim in row.claims]:
        owners = [n for n, row in enumerate(batch) for _ in row.claims]
        roles, act, attribute, flags = network.claim(context[owners], torch.tensor([c.places for c in claims]))
        true_roles, true_act = torch.tensor([c.roles for c in claims]), torch.tensor([c.act for c in claims])
        true_attribute = torch.tensor([c.attribute for c in claims])
        loss += 0.4 * cross_entropy(roles.transpose(1, 2), true_roles, reduction="sum", label_smoothing=0.01)
        loss += cross_entropy(act, true_act, reduction="sum", label_smoothing=0.03)
        loss += cross_entropy(attribute, true_attribute, reduction="sum", label_smoothing=0.03)
        loss += binary_loss(flags, torch.tensor([c.flags for c in claims]), reduction="sum")
        tally.update(claims=len(claims), acts=int((act.argmax(-1) == true_act).sum()))
        tally.update(attributes=int((attribute.argmax(-1) == true_attribute).sum()))
        tally.update(roles=int((roles.argmax(-1) == true_roles).all(1).sum()))
        acts.append((act.detach(), true_act))
    return loss / 48


@torch.no_grad()
def validate(network: Network, rows: list[Row]) -> tuple[Tensor, Tensor]:
    """Prints the shares that are right, and returns the acts' logits and labels."""
    network.eval()
    tally: Counter[str] = Counter()
    acts: list[tuple[Tensor, Tensor]] = []
    for batch in batches(rows, random.Random(0)):
        run(network, batch, tally, acts)
    shares = [f"{name} {100 * tally[name] / tally['claims']:.1f}%" for name in ("acts", "attributes", "roles")]
    print(f"unseen templates: anchors {100 * tally['anchors'] / tally['sentences']:.1f}%,", *shares, flush=True)
    return torch.cat([logits for logits, _ in acts]), torch.cat([truth for _, truth in acts])


@torch.no_grad()
def calibrate(network: Network, logits: Tensor, truth: Tensor) -> None:
    """Folds in the temperature at which the act's probability best matches how often it is right."""
    temperature = min((t / 20 for t in range(10, 60)), key=lambda t: float(cross_entropy(logits / t, truth)))
    network.act.weight /= temperature
    network.act.bias /= temperature
    sure, guess = (logits / temperature).softmax(-1).max(-1)
    for low, high in ((0, 0.6), (0.6, 0.9), (0.9, 1.01)):
        band = (sure >= low) & (sure < high)
        print(
            f"confidence {low} to {min(high, 1)}: {int((guess == truth)[band].sum())} of {int(band.sum())} acts right"
        )


def train(network: Network, rows: list[Row], held: list[Row], epochs: int) -> None:
    rng = random.Random(0)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    steps = epochs * len(batches(rows, rng))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=steps, pct_start=0.1)
    for _ in range(epochs):
        network.train()
        for batch in batches(rows, rng):
            loss = run(network, batch, Counter(), [])
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimizer.step()
            schedule.step()
        acts = validate(network, held)
    calibrate(network, *acts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=9, help="sentences drawn from each template")
    parser.add_argument("--epochs", type=int, default=7)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)

    fillers, encoder = load_fillers(), Encoder()
    templates = [template for path in sorted((HERE / "templates").glob("*.txt")) for template in load(path, fillers)]
    splits = []
    for unseen in (False, True):
        part = [template for template in templates if (zlib.crc32(template.text.encode()) % 25 == 0) == unseen]
        rows = (label(example, encoder.words(example.text)) for example in examples(part, args.each, seed=0))
        splits.append([row for row in rows if row])
        print(f"{len(part)} templates gave {len(splits[-1])} sentences", flush=True)
    network = Network()
    train(network, splits[0], splits[1], args.epochs)
    network.save(DATA / "reader.bin")


if __name__ == "__main__":
    main()
