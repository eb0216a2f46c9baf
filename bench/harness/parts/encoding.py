"""How many texts a second does the built-in model embed, beside onnxruntime on the same file and cores?

Stillso has no operation that only embeds. So a whole `append` is timed, and beside it one of as many copies of one text,
which are embedded once and stored all the same. The difference is the embedding.
onnxruntime gets them sorted by length, in batches of each of three sizes.
"""

import itertools
import time
from dataclasses import replace

from .. import workload
from ..lab import Lab
from ..product import Stillso
from ..report import Report, Table, ratio
from ..timing import Probe, compare, timed

WHOLE, OURS = "Stillso, embedded and stored", "Stillso, less the storing"


def run(lab: Lab) -> Report:
    count, users = lab.size(1_000), map(str, itertools.count())
    turns = [workload.turn(number) for number in range(count)]
    texts = sorted((turn["content"] for turn in turns), key=len)

    def theirs(batch: int) -> Probe:
        return lambda: timed(time.process_time, lambda: len(lab.model.embed(texts, batch)) == count)

    with Stillso(lab, lab.folder()) as stillso:

        def appending(messages: list[workload.Json]) -> Probe:
            request = {"session": "s", "messages": messages, "extract": False}
            return lambda: timed(stillso.cpu_seconds, lambda: bool(stillso.call("append", user=next(users), **request)))

        ours = {WHOLE: appending(turns), OURS: appending([turns[-1]] * count)}
        batched = {f"onnxruntime, in batches of {size}": theirs(size) for size in (8, 32, 128)}
        timings = compare(ours | batched, lab.calls(10), warm_up=1)
    whole, storing = timings[WHOLE], timings[OURS]
    timings[OURS] = replace(whole, p50=whole.p50 - storing.p50, cpu=whole.cpu - storing.cpu)
    best = min((timings[name] for name in batched), key=lambda timing: timing.p50)
    table = Table([f"Embedding {count:,} turns", "Texts a second", "CPU ms a text"], [])
    table.rows += [[name, 1000 * count / timing.p50, timing.cpu / count] for name, timing in timings.items()]
    return Report(
        [table], [ratio("Batched encoding: onnxruntime's time ÷ Stillso's", best, timings[OURS], "at least", 1.5)]
    )
