"""Does building a prompt get slower as a session grows?

As in a real agent, a turn is appended before each call. The first call, which loads the models and summarises
the whole session, is shown apart.
"""

import itertools
from pathlib import Path

from .. import workload
from ..lab import Lab
from ..product import BATCH, Stillso
from ..report import Report, ratio, timings_table
from ..timing import Probe, Sample, compare, timed
from ..workload import USER

SESSION, BUDGET = "long", 4000


def store(lab: Lab, turns: int) -> Path:
    def fill(home: Path) -> None:
        with Stillso(lab, home) as stillso:
            stillso.load(workload.facts(50))
            for at in range(0, turns, BATCH):
                messages = [workload.turn(number) for number in range(at, min(at + BATCH, turns))]
                stillso.call("append", user=USER, session=SESSION, messages=messages, extract=False)
            stillso.expect(messages=turns)

    return lab.store(f"stillso-session-{turns}", fill)


def prompts(stillso: Stillso, turns: int) -> Probe:
    numbers = itertools.count(turns)

    def probe() -> Sample:
        turn = workload.turn(next(numbers))
        stillso.call("append", user=USER, session=SESSION, messages=[turn], extract=False)

        def build() -> bool:
            reply = stillso.call("context", user=USER, session=SESSION, budget=BUDGET)
            return bool(reply["tokens"] <= BUDGET and reply["messages"][-1]["content"] == turn["content"])

        return timed(stillso.cpu_seconds, build)

    return probe


def recalls(stillso: Stillso, turns: int) -> Probe:
    """Asks the same sort of question as the prompts' last turns do."""
    asked = (workload.turn(number)["content"] for number in itertools.count(turns))
    return lambda: timed(
        stillso.cpu_seconds, lambda: bool(stillso.call("recall", user=USER, query=next(asked))["results"])
    )


def run(lab: Lab) -> Report:
    few, many = lab.size(1_000), lab.size(10_000)
    with Stillso(lab, lab.copy(store(lab, few))) as brief, Stillso(lab, lab.copy(store(lab, many))) as lengthy:
        short, long = f"{few:,} turns", f"{many:,} turns"
        probes = {short: prompts(brief, few), long: prompts(lengthy, many)}
        first = compare(probes, 1, warm_up=0)
        recall = f"A recall among those {long}"
        timings = compare(probes | {recall: recalls(lengthy, many)}, lab.calls(100))
    rows = timings | {f"{name}, the first call": timing for name, timing in first.items()}
    targets = [
        ratio(f"`context` at {long} ÷ at {short}", timings[long], timings[short], "under", 2),
        ratio(f"`context` at {long} ÷ a recall among them", timings[long], timings[recall], "at most", 4),
    ]
    return Report([timings_table(f"`context`, {BUDGET:,} tokens", rows)], targets)
