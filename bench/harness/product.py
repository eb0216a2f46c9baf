"""How is Stillso driven?

As a black box, through `stillso pipe` and the command line, with its default settings. Every answer is checked.
"""

import json
import os
import resource
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import workload
from .child import Child, Failed
from .lab import Lab
from .timing import Probe, Sample, timed
from .workload import USER, Fact, Json

NAME = "Stillso"
BATCH = 500


def environment(home: Path, **settings: str) -> dict[str, str]:
    """None of the user's own settings, so no benchmark can reach their store."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("STILLSO_")}
    return {**kept, "STILLSO_HOME": str(home), **settings}


def leads_with(reply: Json, fact: Fact) -> bool:
    return [hit.get("value") for hit in reply["results"][:1]] == [fact.value]


def supersedes(reply: Json) -> bool:
    return [change["action"] for change in reply["changes"]] == ["superseded"]


class Stillso(Child):
    def __init__(self, lab: Lab, home: Path, **settings: str) -> None:
        super().__init__([lab.binary, "pipe"], environment(home, **settings))

    def load(self, facts: Sequence[Fact], user: str = USER) -> None:
        for at in range(0, len(facts), BATCH):
            self.call("remember", user=user, facts=[fact.fields() for fact in facts[at : at + BATCH]])

    def expect(self, **counts: int) -> None:
        """Fails unless the store holds what a benchmark says that it does."""
        stats = self.call("stats", user=USER)
        if (held := {name: stats[name] for name in counts}) != counts:
            raise Failed(f"the store holds {held}, and should hold {counts}")

    def recall(self, fact: Fact, user: str = USER) -> Sample:
        return timed(self.cpu_seconds, lambda: leads_with(self.call("recall", user=user, query=fact.question), fact))

    def answer(self, fact: Fact) -> Sample:
        def is_right() -> bool:
            return bool(self.call("answer", user=USER, query=fact.question)["answer"].endswith(f": {fact.value}"))

        return timed(self.cpu_seconds, is_right)

    def write(self, fact: Fact) -> Sample:
        return timed(self.cpu_seconds, lambda: supersedes(self.call("remember", user=USER, text=fact.news)))

    def recalls(self, asked: Iterator[Fact]) -> Probe:
        return lambda: self.recall(next(asked))


def store(lab: Lab, name: str, facts: Sequence[Fact], current: int) -> Path:
    """A cached store that was told `facts`, of which `current` still hold."""

    def fill(home: Path) -> None:
        with Stillso(lab, home) as stillso:
            stillso.load(facts)
            stillso.expect(facts=current, history=len(facts) - current)

    return lab.store(f"stillso-{name}-{len(facts)}", fill)


def plain_store(lab: Lab, size: int) -> Path:
    return store(lab, "facts", workload.facts(size), size)


def command(lab: Lab, home: Path, *arguments: str, stdin: str = "", **settings: str) -> str:
    env = environment(home, **settings)
    ran = subprocess.run([lab.binary, *arguments], env=env, input=stdin, capture_output=True, text=True, check=False)
    if ran.returncode:
        raise Failed(f"`stillso {arguments[0]}` failed: {ran.stderr or ran.stdout}")
    return ran.stdout


def ended_cpu_seconds() -> float:
    """The CPU time of the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cold_recalls(lab: Lab, home: Path, size: int, **settings: str) -> Probe:
    """A whole `stillso recall`, from its start to its exit."""
    asked = workload.asked(size)

    def recall() -> bool:
        fact = next(asked)
        printed = command(lab, home, "recall", "--json", "--user", USER, fact.question, **settings)
        return leads_with(json.loads(printed), fact)

    return lambda: timed(ended_cpu_seconds, recall)
