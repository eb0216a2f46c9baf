"""How long does a new process take to give its first answer?"""

from .. import peer, product
from ..lab import Lab
from ..report import Report, ratio, timings_table
from ..timing import compare, timed
from ..workload import USER


def run(lab: Lab) -> Report:
    small, middle, large = sizes = [lab.size(size) for size in (1_000, 10_000, 100_000)]
    homes = {size: lab.copy(product.plain_store(lab, size)) for size in sizes}
    names = {size: f"{product.NAME}, {size:,} facts" for size in sizes}
    ours = {names[size]: product.cold_recalls(lab, home, size) for size, home in homes.items()}

    def vague() -> bool:
        return bool(product.command(lab, homes[large], "recall", "--json", "--user", USER, "what runs in europe?"))

    ours[f"{names[large]}, a question that names nothing"] = lambda: timed(product.ended_cpu_seconds, vague)
    theirs = {
        f"{peer.NAMES[name]}, {middle:,} facts": peer.cold_recalls(
            lab, name, lab.copy(peer.store(lab, name, middle)), middle
        )
        for name in lab.peers
    }
    timings = compare(ours | theirs, lab.calls(30), warm_up=1)
    report = Report([timings_table("Start and first recall", timings)])
    name = f"A cold recall among {large:,} facts ÷ among {small:,}"
    report.targets.append(ratio(name, timings[names[large]], timings[names[small]], "at most", 2))
    if theirs:
        best = min(theirs, key=lambda name: timings[name].p50)
        name = f"The quickest peer's start and first recall ({best}) ÷ a cold recall among {large:,}"
        report.targets.append(ratio(name, timings[best], timings[names[large]], "at least", 25))
    return report
