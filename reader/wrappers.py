"""Makes new templates from plain ones: about somebody else, doubted, corrected, scoped, quoted or buried in a request.

Any statement can be wrapped in any of these ways, so the network cannot tie a wrapper to a topic.
"""

import random
import re
from dataclasses import replace

from templates import Template

SPEAKER = re.compile(r"^(?:\((?:[Ii]|we)\|(?:[Ii]|we)\)|[Ii]|we)('m|'re|'ve)? (\w[\w']*)?")
OWNER = re.compile(r"^(?:my|our|\(my\|our\)|\(our\|my\)) (?!\[[^\]]*s\d*[ ,*])")
THIRD_PERSON = {"am": "is", "are": "is", "have": "has", "do": "does", "go": "goes", "don't": "doesn't"}
THIRD_PERSON |= {"haven't": "hasn't", "study": "studies", "were": "was"}
PRESENT = "live work use take drive own like love hate play speak prefer report run eat drink need want keep pay"
CONTRACTED = {"'m": "is", "'re": "is", "'ve": "has"}
OTHERS = [
    "[s* {person}]",
    "my [s* {relative}]",
    "my [s* {relative}]",
    "[s* {person}'s {relative}]",
    "my [s* (coworker|flatmate|neighbour|friend|boss|ex|tenant|cousin)]",
    "[s* (he|she)]",
]
OTHER_GROUPS = ["our [s* {outsider}]", "the [s* {other_team}]", "[s* {company}]"]
UNSCOPED = {"_", "event", "upcoming", "goal", "instruction", "trait", "name", "age", "birthday", "born in"}


def about_another(template: Template, rng: random.Random) -> Template | None:
    if re.search(r"\[[^\] ]*s[\d*]*[ ,]", template.text) or template.claims[0].attribute == "instruction":
        return None
    subject = rng.choice(OTHER_GROUPS if template.text.startswith(("we", "our")) else OTHERS[:5])
    if owner := OWNER.match(template.text):
        text = f"{subject}'s {template.text[owner.end() :]}"
    elif match := SPEAKER.match(template.text):
        verb = match[2] or ""
        verb = verb if match[1] else THIRD_PERSON.get(verb, verb + "s" * (verb in PRESENT.split()))
        subject = OTHERS[5] if rng.random() < 0.1 else subject
        text = " ".join(filter(None, [subject, CONTRACTED.get(match[1]), verb + template.text[match.end() :]]))
    else:
        return None
    if re.search(r"\b(?:[Ii]|we)\b", text):
        return None
    return replace(template, text=re.sub(r"(?<=. )(?:my|our)\b", rng.choice(["his", "her", "their"]), text))


def with_act(template: Template, text: str, act: str) -> Template | None:
    if any(claim.act not in ("assert", "change") or claim.attribute == "instruction" for claim in template.claims):
        return None
    return replace(template, text=text, claims=[replace(claim, act=act) for claim in template.claims])


def doubted(template: Template, rng: random.Random) -> Template | None:
    before, after = rng.choice([("{doubt_before}", ""), ("", "{doubt_after}"), ("{doubt_before}", "{doubt_after}")])
    return with_act(template, f"{before} {template.text} {after}".strip() + rng.choice(["", "", "?"]), "hedged")


def corrected(template: Template, _: random.Random) -> Template | None:
    return with_act(template, "{mend_before} " + template.text, "correct")


def scoped(template: Template, rng: random.Random) -> Template | None:
    if re.search(r"\[[^\] ]*c[\d*]*[ ,]", template.text) or any(c.attribute in UNSCOPED for c in template.claims):
        return None
    forms = [f"[c* {{situation}}](,|) {template.text}", f"{template.text} [c* {{situation}}]"]
    return replace(template, text=rng.choice(forms))


def unreal(template: Template, rng: random.Random) -> Template:
    text = re.sub(r"\[[vxsaco][^ ]* ([^\[\]]+)\]", r"\1", template.text)
    if rng.random() < 0.15:
        return replace(template, text=f"{{musing_before}} {text}. {{musing_after}}", claims=[])
    wrapper = rng.choice(["unreal", "unreal", "unreal", "quote", "quote", "quote", "asked", "mocked", ""])
    text = f"{{{wrapper}_before}} {text}" if wrapper else text + " {mocked_after}"
    return replace(template, text=text, claims=[], frame=wrapper in ("unreal", "quote"))


def buried(template: Template, rng: random.Random) -> Template:
    before = rng.choice(
        ["{req_any}, ", "{req_any}, {aside} ", "{req_any} {asking} ", "{hi} ", "", "{req_any} {excuse}, "]
    )
    after = rng.choice(
        [", {req_any}", " so {req_any}", " and {req_any} {excuse}", ", {signoff}", ", {req_any} {signoff}"]
    )
    return replace(template, text=before + template.text + ("" if before and rng.random() < 0.3 else after))


def wrapped(templates: list[Template], chatter: dict[str, list[str]], rng: random.Random) -> list[Template]:
    """Wrapped forms of the short statements among `templates`. `chatter` holds the lists of requests."""
    found = []
    for template in templates:
        if not template.claims or len(template.text) > 150 or template.text[-1] in ".?!" or "{req_" in template.text:
            continue
        template = replace(template, fillers=chatter | template.fillers)
        for wrap in (about_another, about_another, doubted, corrected, scoped, unreal, buried, buried):
            form = wrap(template, rng) if rng.random() < (0.45 if wrap in (corrected, scoped) else 0.8) else None
            if form:
                found.append(buried(form, rng) if wrap not in (buried, unreal) and rng.random() < 0.2 else form)
    return found
