"""Turns templates into training sentences, as people would type them."""

import random
import re
from dataclasses import replace

from templates import Example, Template, expand, load, load_fillers, locate
from turns import HERE, Fact, Turn
from wrappers import wrapped

FIRST_PERSON = re.compile(r"(?<![\w\[,])i(?=[ '])")
SPAN_OF_ONE_LIST = re.compile(r"(\[[vos][\d,vsc*]* )\{(?:tool|company|city|project|person|database|drug)\}\]")


def restyle(marked: str, rng: random.Random) -> str:
    style = rng.random()
    if style < 0.25:
        marked = marked.lower()
    elif style < 0.85:
        marked = FIRST_PERSON.sub("I", marked)
    if rng.random() < 0.15:
        marked = marked.replace("'", "")
    if rng.random() < 0.05:
        marked = marked.replace(", ", " ")
    return marked


def join(first: Example, glue: str, second: Example) -> Example:
    shift = len(first.text) + len(glue)
    moved = [{mark: [(a + shift, b + shift) for a, b in at] for mark, at in spans.items()} for spans in second.spans]
    asks = first.template.asks if second.template.asks is None else second.template.asks
    frame = first.template.frame or second.template.frame
    template = Template("", first.template.claims + second.template.claims, {}, frame, asks)
    return Example(first.text + glue + second.text, template, first.spans + moved)


def plain(text: str) -> Example:
    return Example(text, Template("", [], {}))


def fill(template: Template, rng: random.Random) -> Example:
    # An invented name now and then teaches the network to read the words around a value.
    text = SPAN_OF_ONE_LIST.sub(lambda m: m[1] + "{made_up}]" if rng.random() < 0.12 else m[0], template.text)
    return locate(restyle(expand(replace(template, text=text), rng), rng), template)


def finish(example: Example, rng: random.Random) -> Example:
    text = example.text
    if rng.random() < 0.55 and text[0].isascii():
        text = text[0].upper() + text[1:]
    covered = max((end for spans in example.spans for at in spans.values() for _, end in at), default=0)
    if text[-1] in ".?!" and covered < len(text):
        text = text[:-1] if rng.random() < 0.25 else text
    elif rng.random() < 0.6:
        text += "?" if example.template.asks is not None else rng.choice("........!")
    return replace(example, text=text)


def sample(template: Template, short: list[Template], rng: random.Random) -> Example:
    """One sentence from `template`, sometimes run together with a statement from `short`."""
    example, chance = fill(template, rng), rng.random()
    is_open = example.text[-1] not in ".?!"
    if chance < 0.12:
        example = join(plain(rng.choice(template.fillers["opener"])), " ", example)
    elif chance < 0.18 and is_open:
        closer = rng.choice(template.fillers["closer"])
        example = join(example, "" if closer[0] == "," else " ", plain(closer))
    elif chance < 0.28 and is_open and template.claims and len(example.text) < 80:
        example = join(example, rng.choice([" and ", " and ", ", and ", ", ", " but "]), fill(rng.choice(short), rng))
    return finish(example, rng)


def as_turn(example: Example, source: str) -> Turn:
    """A template gives no clause and no category, but for a rule, whose value is its clause."""
    facts = []
    for label, spans in zip(example.template.claims, example.spans, strict=True):
        if label.attribute == "instruction" and "v" in spans:
            facts.append(Fact(label.act, "-", label.flags, spans, "instruction", spans["v"][0]))
        else:
            facts.append(Fact(label.act, label.attribute, label.flags, spans))
    return Turn(example.text, source, facts, complete=True)


class Templates:
    """Draws sentences from the templates. No two draws are alike, so none is learnt by heart."""

    def __init__(self) -> None:
        fillers = load_fillers()
        self.files = {path.stem: load(path, fillers) for path in sorted((HERE / "templates").glob("*.txt"))}
        every = [template for templates in self.files.values() for template in templates]
        self.short = [t for t in every if len(t.claims) == 1 and len(t.text) < 70 and t.claims[0].attribute != "_"]
        self.chatter = next(template.fillers for template in every if "req_any" in template.fillers)

    def draw(self, rng: random.Random, plain: float, wrapped_share: float) -> list[tuple[Example, str]]:
        """About `plain` sentences from each template that states something, and that share of its wrapped forms."""
        found = []
        for name, templates in self.files.items():
            for template in templates:
                count = int(rng.random() + plain * (1 if template.claims else 0.3))
                found += [(sample(template, self.short, rng), name) for _ in range(count)]
            forms = [form for form in wrapped(templates, self.chatter, rng) if rng.random() < wrapped_share]
            found += [(finish(fill(form, rng), rng), name) for form in forms]
        return found
