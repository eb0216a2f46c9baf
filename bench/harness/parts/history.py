"""Does a long history slow a recall of what is current?"""

from dataclasses import replace

from .. import product, workload
from ..lab import Lab
from ..product import Stillso
from ..report import Report, ratio, timings_table
from ..timing import compare

DEPTH = 100


def run(lab: Lab) -> Report:
    size = lab.size(1_000)
    # Each slot swings between two old values, which are embedded once a call. Its current value follows them,
    # so the live rows lie scattered among the dead.
    told = [
        replace(fact, value=f"old{step % 2}") if step < DEPTH else fact
        for fact in workload.facts(size)
        for step in range(DEPTH + 1)
    ]
    none, long = "no history", f"{size * DEPTH:,} superseded facts"
    homes = {none: product.plain_store(lab, size), long: product.store(lab, "history", told, size)}
    with Stillso(lab, homes[none]) as plain, Stillso(lab, homes[long]) as aged:
        probes = {none: plain.recalls(workload.asked(size)), long: aged.recalls(workload.asked(size))}
        warm = compare(probes, lab.calls(1000))
    cold = compare({name: product.cold_recalls(lab, home, size) for name, home in homes.items()}, lab.calls(40))
    states = {"Warm": warm, "Cold": cold}
    rows = {f"{state}, {name}": timing for state, timings in states.items() for name, timing in timings.items()}
    targets = [
        ratio(f"{state} recall with {long} ÷ with none", timings[long], timings[none], "at most", 1.1)
        for state, timings in states.items()
    ]
    return Report([timings_table(f"Recall among {size:,} current facts", rows)], targets)
