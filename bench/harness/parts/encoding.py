"""How many texts a second does the built-in model embed, beside onnxruntime on the same file and cores?

Stillso has no operation that only embeds, so its time is a whole `append` that also seals and stores the texts.
onnxruntime gets them sorted by length, in batches of each of three sizes.
"""

import itertools
import time

from .. import workload
from ..lab import Lab
from ..product import Stillso
from ..report import Report, Table, ratio
from ..timing import Probe, compare, timed

OURS = "Stillso, with storing"


def run(lab: Lab) -> Report:
    count, users = lab.size(1_000), itertools.count()
    turns = [workload.turn(number) for number in range(count)]
    texts = sorted((turn["content"] for turn in turns), key=len)

    def theirs(batch: int) -> Probe:
        return lambda: timed(time.process_time, lambda: len(lab.model.embed(texts, batch)) == count)

    with Stillso(lab, lab.folder()) as stillso:

        def ours() -> bool:
            return bool(stillso.call("append", user=f"user {next(users)}", session="s", messages=turns, extract=False))

        batched = {f"onnxruntime, in batches of {size}": theirs(size) for size in (8, 32, 128)}
        timings = compare({OURS: lambda: timed(stillso.cpu_seconds, ours)} | batched, lab.calls(10), warm_up=1)
    best = min((timings[name] for name in batched), key=lambda timing: timing.p50)
    table = Table([f"Embedding {count:,} turns", "Texts a second", "CPU ms a text"], [])
    table.rows += [[name, 1000 * count / timing.p50, timing.cpu / count] for name, timing in timings.items()]
    return Report(
        [table], [ratio("Batched encoding: onnxruntime's time ÷ Stillso's", best, timings[OURS], "at least", 1.5)]
    )
