"""Cuts a turn into the windows that the network reads, and lays its labels over their words.

`extract/reader/window.rs` builds the same input.
"""

import re
from dataclasses import dataclass, field

from tokenizers import Tokenizer
from turns import ACTS, ATTRIBUTES, CATEGORIES, FRAMES, TABLE, VERDICTS, Fact, Span, Turn

WINDOW, OPENING, QUESTION = 520, 100, 160
POSITIONS = 256
# What a token is a part of.
TEXT, ASKED, OPENED, HELD = range(4)
SHAPES = 5
# The most of a held fact, and of the words beside it, that the judge reads.
FACT, PASSAGE = 200, 320
TAGS = ["outside", "value begins", "value goes on", "cue begins", "cue goes on"]
ROLES = ["none", "s", "a", "c", "o"]
MOODS = ["lasts", "rules", "states", "shifts", "foreign"]
CLAIM_FLAGS = ["many", "not", "also", "q"]
# A label that is not known, and that the loss passes over.
UNKNOWN = -100

SHIFTS = {"change", "correct", "retract", "void"}
OVER = {"retract", "void", "past"}
MANY = {row[0] for row in TABLE if row[1] == "many"}
SENTENCE = re.compile(r"\S.*?(?:(?<!\b[A-Z])(?<!\b[DM]r)[.!?]+(?=\s)|$)", re.MULTILINE)
CLS, SEP = 101, 102


@dataclass
class Claim:
    anchor: range
    roles: list[int]
    clause: list[int]
    act: int
    attribute: int
    category: int
    flags: list[int]


@dataclass
class Window:
    turn: Turn
    # For each token: its id, its part, its shape's bits, and its word or -1.
    tokens: list[tuple[int, int, int, int]]
    words: list[Span]
    sentences: list[range]
    moods: list[list[int]]
    tags: list[int]
    kept: list[int]
    frames: list[int]
    claims: list[Claim]
    # Only where the judge reads: for each word, whether it names something that ends.
    ends: list[int] = field(default_factory=list)


def stem(word: str) -> str:
    return word.lower()[:4]


def shape(text: str, span: Span, beside: set[str]) -> int:
    """`beside` has the stems of the text that this one is judged against."""
    word, before = text[span[0] : span[1]], text[: span[0]]
    gap = before[len(before.rstrip()) :]
    bits = [word[0].isupper(), any(map(str.isupper, word[1:])), bool(before) and not gap, "\n" in gap]
    bits.append(stem(word) in beside)
    return sum(bit << n for n, bit in enumerate(bits))


def cut(text: str) -> list[list[Span]]:
    """Consecutive sentences, packed into windows."""
    packed: list[list[Span]] = []
    for match in SENTENCE.finditer(text):
        for start in range(match.start(), match.end(), 600):
            span = (start, min(start + 600, match.end()))
            if packed and span[1] - packed[-1][0][0] <= WINDOW:
                packed[-1].append(span)
            else:
                packed.append([span])
    return packed


def windows(turn: Turn, tokenizer: Tokenizer) -> list[Window]:
    if turn.held:
        return [judged(turn, tokenizer)]
    found = []
    for number, sentences in enumerate(cut(turn.text)):
        start, end = sentences[0][0], sentences[-1][1]
        asked = turn.question[-QUESTION:]
        context = (turn.text[:OPENING], OPENED, 0) if number else (asked, ASKED, -len(asked) - 1)
        window = Window(turn, [(CLS, TEXT, 0, -1)], [], [], [], [], [], [], [])
        for text, part, offset in (context, (turn.text[start:end], TEXT, start)):
            add_tokens(window, tokenizer, text, part, offset, set())
        if any(start >= 0 for start, _ in window.words):
            label(window, sentences, is_first=not number)
            found.append(window)
    return found


def judged(turn: Turn, tokenizer: Tokenizer) -> Window:
    """A held fact, and then the turn. Its two "sentences" are those two."""
    window = Window(turn, [(CLS, TEXT, 0, -1)], [], [], [], [], [], [], [])
    held, text = turn.held[:FACT], turn.text[:PASSAGE]
    for own, part, offset, other in ((held, HELD, -len(held) - 1, text), (text, TEXT, 0, held)):
        start = len(window.words)
        add_tokens(window, tokenizer, own, part, offset, {stem(word) for word in re.findall(r"[^\W_]{2,}", other)})
        window.sentences.append(range(start, len(window.words)))
    over = [
        span for fact in turn.facts for span in fact.spans.get("v" if fact.act in OVER else "o", []) if span[0] >= 0
    ]
    is_known = bool(over) or (
        turn.verdict >= VERDICTS.index("repeats") and not turn.source.startswith("families/pairs")
    )
    ended = covered(window, over)
    window.ends = [
        int(n in ended) if is_known and n in window.sentences[1] else UNKNOWN for n in range(len(window.words))
    ]
    return window


def add_tokens(window: Window, tokenizer: Tokenizer, text: str, part: int, offset: int, beside: set[str]) -> None:
    encoding = tokenizer.encode(text, add_special_tokens=False)
    room = POSITIONS - 1 - len(window.tokens)
    pieces: dict[int, list[tuple[int, Span]]] = {}
    for word, token, span in list(zip(encoding.word_ids, encoding.ids, encoding.offsets, strict=True))[:room]:
        pieces.setdefault(word, []).append((token, span))
    for word in pieces.values():
        span = (word[0][1][0], word[-1][1][1])
        place = -1 if part == OPENED else len(window.words)
        window.tokens += [(token, part, shape(text, span, beside), place) for token, _ in word]
        if part != OPENED:
            window.words.append((span[0] + offset, span[1] + offset))
    if pieces:
        window.tokens.append((SEP, part, 0, -1))


def covered(window: Window, spans: list[Span]) -> list[int]:
    return [n for n, (start, end) in enumerate(window.words) if any(start < b and a < end for a, b in spans)]


def label(window: Window, sentences: list[Span], is_first: bool) -> None:
    turn, size = window.turn, len(window.words)
    window.tags, window.kept = [0 if start < 0 else UNKNOWN for start, _ in window.words], [0] * size
    window.frames = [int(turn.frame == name) if is_first or not turn.frame else UNKNOWN for name in FRAMES]
    places = [(fact, covered(window, [fact.clause] if fact.clause else anchors(fact))) for fact in turn.facts]
    for span in sentences:
        if words := covered(window, [span]):
            facts = [fact for fact, place in places if set(place) & set(words)]
            asserts_nothing = turn.complete or turn.text[span[1] - 1] == "?"
            known = bool(facts) or asserts_nothing
            ruled = [fact.category in ("instruction", "project") for fact in facts]
            rules = UNKNOWN if any(fact.category is None for fact in facts) else any(ruled)
            shifts = any(fact.act in SHIFTS for fact in facts)
            stated = [bool(facts), shifts] if known else [UNKNOWN, UNKNOWN]
            window.sentences.append(range(words[0], words[-1] + 1))
            window.moods.append([int(mood) for mood in (bool(facts), rules, *stated, turn.foreign)])
            for n in words:
                window.tags[n] = 0 if known else UNKNOWN
                window.kept[n] = UNKNOWN if any(fact.clause is None for fact in facts) else 0
    for fact, place in places:
        for n in place:
            window.kept[n] = 1
        if place:
            add_claims(window, fact, place)


def anchors(fact: Fact) -> list[Span]:
    return fact.spans.get("v") or fact.spans["x"]


def add_claims(window: Window, fact: Fact, clause: list[int]) -> None:
    size = len(window.words)
    roles = [0] * size
    for role, mark in enumerate(ROLES):
        for n in covered(window, fact.spans.get(mark, [])):
            roles[n] = role
    flags = fact.flags | ({"many"} if fact.attribute in MANY else set())
    marks = [int(flag in flags) for flag in CLAIM_FLAGS]
    if fact.attribute == "-":
        marks[0] = UNKNOWN
    for anchor in filter(None, (covered(window, [span]) for span in anchors(fact))):
        # A template marks a whole rule, and does not say which of its words are the key.
        unkeyed = fact.category == "instruction" and anchor == clause and len(anchor) > 3
        for n in anchor:
            window.tags[n] = UNKNOWN if unkeyed else (1 if "v" in fact.spans else 3) + (n != anchor[0])
            window.kept[n] = 1
        window.claims.append(
            Claim(
                range(anchor[-2 if unkeyed else 0], anchor[-1] + 1),
                roles,
                [int(n in clause) if fact.clause else UNKNOWN for n in range(size)],
                ACTS.index(fact.act),
                ATTRIBUTES.index(fact.attribute),
                CATEGORIES.index(fact.category) if fact.category else UNKNOWN,
                marks,
            )
        )
