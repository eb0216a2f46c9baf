"""What does a two-hop question cost when its path runs through an entity with very many edges?"""

import itertools

from .. import product, workload
from ..lab import Lab
from ..product import Stillso, leads_with
from ..report import Report, ratio, timings_table
from ..timing import compare, timed
from ..workload import USER, Fact

OWNER = Fact("Kestrel", "owner", "Marta")


def run(lab: Lab) -> Report:
    size = lab.size(10_000)
    edges = [Fact(f"service {number}", "platform", OWNER.subject) for number in range(size)]
    asked = (edges[number] for number in itertools.cycle(workload.shuffled(size)))
    # A one-hop question beside the hub may walk into it too, so the plain recall is one in a store without it.
    homes = product.plain_store(lab, size), product.store(lab, "hub", [OWNER, *edges], size + 1)
    with Stillso(lab, homes[0]) as plain, Stillso(lab, homes[1]) as hub:

        def two_hops() -> bool:
            reply = hub.call("recall", user=USER, query=f"Who is the owner of the platform of {next(asked).subject}?")
            return leads_with(reply, OWNER) and len(reply["results"][0].get("path", [])) == 2

        base, through = f"Plain, among {size:,} facts with no hub", f"Two hops, through a hub of {size:,} edges"
        probes = {
            base: plain.recalls(workload.asked(size)),
            "One hop, to the hub": hub.recalls(asked),
            through: lambda: timed(hub.cpu_seconds, two_hops),
        }
        timings = compare(probes, lab.calls(300))
    target = ratio(f"{through} ÷ a plain recall", timings[through], timings[base], "under", 5)
    return Report([timings_table("Recall", timings)], [target])
