"""How long does a new process take to give its first answer?"""

from .. import peer, product
from ..lab import Lab
from ..report import Report, ratio, timings_table
from ..timing import compare


def run(lab: Lab) -> Report:
    middle = lab.size(10_000)
    ours = {
        f"{product.NAME}, {size:,} facts": product.cold_recalls(lab, product.plain_store(lab, size), size)
        for size in (lab.size(1_000), middle, lab.size(100_000))
    }
    theirs = {
        f"{peer.NAMES[name]}, {middle:,} facts": peer.cold_recalls(
            lab, name, lab.copy(peer.store(lab, name, middle)), middle
        )
        for name in lab.peers
    }
    timings = compare(ours | theirs, lab.calls(7), warm_up=1)
    report = Report([timings_table("Start and first recall", timings)])
    if theirs:
        best = min(theirs, key=lambda name: timings[name].p50)
        name = f"The quickest peer's start and first recall ({best}) ÷ a cold `stillso recall`"
        report.targets.append(ratio(name, timings[best], timings[f"{product.NAME}, {middle:,} facts"], "at least", 10))
    return report
