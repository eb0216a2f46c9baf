"""What is stored, asked and changed?

Every system gets the same facts, questions and statements in the same order, and each has one right answer.
"""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

USER = "ada"
ATTRIBUTES = ("owner", "region", "database", "language", "tier")
OWNERS = ("Marta", "Jonas", "Priya", "Kenji", "Amara", "Lucas", "Ingrid")
TOPICS = ("invoice", "deployment", "migration", "contract", "roadmap", "outage", "budget")


@dataclass(frozen=True)
class Fact:
    subject: str
    attribute: str
    value: str

    @property
    def sentence(self) -> str:
        return f"The {self.attribute} of {self.subject} is {self.value}."

    @property
    def question(self) -> str:
        return f"What is the {self.attribute} of {self.subject}?"

    @property
    def news(self) -> str:
        return f"The {self.attribute} of {self.subject} is now {self.value}."

    @property
    def slot(self) -> str:
        """One name for the subject and the attribute, for a system that has only one."""
        return f"{self.subject} {self.attribute}".replace(" ", "_")

    def fields(self) -> Json:
        return {"subject": self.subject, "attribute": self.attribute, "value": self.value, "cardinality": "one"}


def fact(number: int) -> Fact:
    service, attribute = divmod(number, len(ATTRIBUTES))
    return Fact(f"service {service}", ATTRIBUTES[attribute], f"v{number}")


def facts(count: int) -> list[Fact]:
    return [fact(number) for number in range(count)]


def shuffled(count: int) -> list[int]:
    return random.Random(0).sample(range(count), count)


def asked(count: int) -> Iterator[Fact]:
    """Stored facts to ask for, without end. None comes twice before all have come."""
    return map(fact, itertools.cycle(shuffled(count)))


def changes(count: int) -> Iterator[Fact]:
    """New owners for stored services, without end. Each replaces a different value."""
    services = shuffled(count // len(ATTRIBUTES))
    return (Fact(f"service {service}", "owner", owner) for owner in itertools.cycle(OWNERS) for service in services)


def turn(number: int) -> Json:
    """One message of a long session."""
    ticket, topic, owner = number // 2, TOPICS[number // 2 % len(TOPICS)], OWNERS[number // 14 % len(OWNERS)]
    if number % 2 == 0:
        return {"role": "user", "content": f"Where do things stand with the {topic} in ticket {ticket}?"}
    return {"role": "assistant", "content": f"{owner} reviewed the {topic} in ticket {ticket} and asked for changes."}
