"""One module for each peer, with a class `Memory`. A worker imports only its own, so its start is the peer's."""

from typing import Protocol

from ..workload import Fact

RESULTS = 10


class Memory(Protocol):
    """`recall` and `write` say whether they found or stored anything."""

    def load(self, facts: list[Fact]) -> None: ...

    def count(self) -> int: ...

    def recall(self, question: str) -> bool: ...

    def write(self, fact: Fact) -> bool: ...
