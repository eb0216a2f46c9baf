"""What do a recall and a write cost at each size, in time, memory and disk?"""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace

from .. import peer, product, workload
from ..lab import Lab, megabytes
from ..peer import Peer
from ..product import NAME, Stillso
from ..report import TIMING_COLUMNS, Report, Table, Target, cells, ratio, timings_table
from ..timing import Probe, Sample, Timing, compare, timed
from ..workload import USER, Fact

Timings = dict[tuple[int, str], Timing]
ONE_FACT, GET, ONNX = "Recall in a space of one fact", "`get` of one key", "The same embedding in onnxruntime"
ANSWER = "`answer`, in the middle size"


def each(call: Callable[[Fact], Sample], facts: Iterator[Fact]) -> Probe:
    return lambda: call(next(facts))


def floor_probes(lab: Lab, stillso: Stillso, size: int) -> dict[str, Probe]:
    """Calls from which the cost of embedding a question follows. The one fact answers none of the questions."""
    stillso.call("put", user=USER, key="colour", value="green")
    ours, theirs = workload.asked(size), workload.asked(size)
    return {
        ONE_FACT: lambda: replace(stillso.recall(next(ours)), right=True),
        GET: lambda: timed(stillso.cpu_seconds, lambda: stillso.call("get", user=USER, key="colour")["found"]),
        ONNX: lambda: timed(time.process_time, lambda: bool(lab.model.embed_one(next(theirs).question))),
    }


def targets(recall: Timings, write: Timings, floor: dict[str, Timing], middle: int, large: int) -> Iterator[Target]:
    ours = recall[middle, NAME]
    for work, timings, bound in (("recall", recall, 100), ("write", write, 50)):
        if vayl := timings.get((middle, "Vayl")):
            name = f"Vayl's own overhead ÷ Stillso's whole {work}, at {middle:,} facts"
            yield ratio(name, replace(vayl, p50=vayl.own_p50), timings[middle, NAME], "at least", bound)
    if peers := {name: timing for (size, name), timing in recall.items() if size == middle and name != NAME}:
        best = min(peers, key=lambda name: peers[name].p50)
        yield ratio(f"The quickest peer's recall ({best}) ÷ Stillso's, at {middle:,}", peers[best], ours, "over", 1)
    one, get = floor[ONE_FACT], floor[GET]
    embedding = replace(one, p50=one.p50 - get.p50, cpu=one.cpu - get.cpu)
    yield ratio(f"Recall at {middle:,} ÷ embedding the query", ours, embedding, "at most", 1.5)
    yield ratio(f"Recall at {large:,} ÷ recall at {middle:,}", recall[large, NAME], ours, "at most", 2.5)
    small = min(size for size, _ in write)
    yield ratio(f"A write at {large:,} ÷ a write at {small:,}", write[large, NAME], write[small, NAME], "at most", 1.5)


def table(work: str, timings: Timings) -> Table:
    return Table(["Facts", work, *TIMING_COLUMNS], [[*key, *cells(timing)] for key, timing in timings.items()])


def run(lab: Lab) -> Report:
    _, middle, large = sizes = [lab.size(size) for size in (1_000, 10_000, 100_000)]
    stores = {}
    for size in sizes:
        stores[size, NAME] = product.plain_store(lab, size)
        for name in lab.peers if size < large or lab.large_peers else []:
            stores[size, name] = peer.store(lab, name, size)
    with ExitStack() as stack:
        systems: dict[tuple[int, str], Stillso | Peer] = {}
        for (size, name), store in stores.items():
            system = Stillso(lab, lab.copy(store)) if name == NAME else Peer(lab, name, lab.copy(store))
            systems[size, peer.NAMES.get(name, name)] = system
            stack.enter_context(system)
        floors = floor_probes(lab, stack.enter_context(Stillso(lab, lab.folder())), middle)
        probes = {key: each(system.recall, workload.asked(key[0])) for key, system in systems.items()}
        # In a process of its own, so that a second model adds to nobody's peak memory.
        answering = stack.enter_context(Stillso(lab, lab.copy(stores[middle, NAME])))
        floors[ANSWER] = each(answering.answer, workload.asked(middle))
        recall = compare(probes | {(0, name): probe for name, probe in floors.items()}, lab.calls(500))
        floor = {name: recall.pop((0, name)) for name in floors}
        probes = {key: each(system.write, workload.changes(key[0])) for key, system in systems.items()}
        write = compare(probes, lab.calls(200), seconds=15)
        peaks = {key: system.peak_megabytes() for key, system in systems.items()}
    rows = zip(peaks.items(), stores.values(), strict=True)
    room = Table(["Facts", "System", "Peak memory MB", "Disk MB"], [[*k, peak, megabytes(s)] for (k, peak), s in rows])
    memory = Target(f"Peak memory at {large:,} facts", "under", 250, peaks[large, NAME], unit=" MB")
    tables = [table("Recall", recall), table("Write", write), room, timings_table("Beside a recall", floor)]
    return Report(tables, [*targets(recall, write, floor, middle, large), memory])
