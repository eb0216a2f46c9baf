"""Does an erasure cost in proportion to what it erases?"""

from pathlib import Path

from .. import product, workload
from ..lab import Lab
from ..product import Stillso
from ..report import Report, ratio, timings_table
from ..timing import Probe, Sample, compare, timed
from ..workload import USER


def erasing(lab: Lab, size: int) -> Probe:
    """Erases all of `size` facts by a filter, beside as many messages, in a fresh copy each time."""

    def fill(home: Path) -> None:
        with Stillso(lab, home) as stillso:
            stillso.load(workload.facts(size))
            for at in range(0, size, product.BATCH):
                turns = [workload.turn(number) for number in range(at, min(at + product.BATCH, size))]
                stillso.call("append", user=USER, session="long", messages=turns, extract=False)

    store = lab.store(f"stillso-erasure-{size}", fill)

    def erase() -> Sample:
        with Stillso(lab, lab.copy(store)) as stillso:
            stillso.recall(workload.fact(0))
            request = {"user": USER, "filter": "subject LIKE 'service%'", "kinds": ["fact"]}
            return timed(stillso.cpu_seconds, lambda: stillso.call("erase", **request)["erased"] == size)

    return erase


def run(lab: Lab) -> Report:
    sizes = [lab.size(size) for size in (300, 3_000)]
    few, many = (f"{size:,} facts, beside as many messages" for size in sizes)
    timings = compare({few: erasing(lab, sizes[0]), many: erasing(lab, sizes[1])}, 5, seconds=60, warm_up=1)
    target = ratio(f"Erasing {sizes[1]:,} facts ÷ erasing {sizes[0]:,}", timings[many], timings[few], "at most", 15)
    return Report([timings_table("`erase` by filter", timings)], [target])
