"""How long does a call take?

Things that are compared take turns in short rounds, so a slow minute of the machine falls on all of them.
"""

import math
import statistics
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TypeVar

Name = TypeVar("Name", bound=Hashable)
ROUNDS = 10


@dataclass(frozen=True)
class Sample:
    """One call, in seconds."""

    wall: float
    cpu: float
    right: bool = True
    # The part of `wall` that an embedding server outside the process took.
    embedding: float = 0.0


Probe = Callable[[], Sample]


@dataclass(frozen=True)
class Timing:
    """Many calls, in milliseconds. `cpu` is a mean, as the kernel books other threads' time in steps."""

    p50: float
    p99: float
    cpu: float
    own_p50: float
    calls: int
    wrong: int

    @classmethod
    def of(cls, samples: list[Sample]) -> "Timing":
        walls = sorted(1000 * sample.wall for sample in samples)
        return cls(
            p50=statistics.median(walls),
            p99=walls[math.ceil(0.99 * len(walls)) - 1],
            cpu=1000 * statistics.mean(sample.cpu for sample in samples),
            own_p50=1000 * statistics.median(sample.wall - sample.embedding for sample in samples),
            calls=len(samples),
            wrong=sum(not sample.right for sample in samples),
        )


def timed(cpu_seconds: Callable[[], float], call: Callable[[], bool]) -> Sample:
    """Times `call`, which says whether it got the right answer."""
    cpu, start = cpu_seconds(), time.perf_counter()
    right = call()
    return Sample(time.perf_counter() - start, cpu_seconds() - cpu, right)


def compare(probes: Mapping[Name, Probe], calls: int, seconds: float = 20, warm_up: int = 2) -> dict[Name, Timing]:
    """Gives each probe `calls` calls, or as many as fit in about `seconds`, after `warm_up` that do not count."""
    samples: dict[Name, list[Sample]] = {name: [] for name in probes}
    for probe in probes.values():
        for _ in range(warm_up):
            probe()
    rounds = min(ROUNDS, calls)
    for _ in range(rounds):
        for name, probe in probes.items():
            deadline = time.perf_counter() + seconds / rounds
            for _ in range(calls // rounds):
                samples[name].append(probe())
                if time.perf_counter() > deadline:
                    break
    return {name: Timing.of(taken) for name, taken in samples.items()}
