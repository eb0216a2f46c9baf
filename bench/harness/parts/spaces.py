"""Do other users' spaces slow a recall?

Embedding a million facts would take longer than all else together. So every space holds the same facts, and both
stores take their vectors from the loopback server, which embeds each text once.
"""

import itertools
from collections.abc import Iterable
from pathlib import Path

from .. import product, workload
from ..lab import Lab, megabytes
from ..loopback import CACHED_MODEL
from ..product import Stillso
from ..report import Report, Table, ratio, timings_table
from ..timing import Probe, compare
from ..workload import USER

FACTS = 100


def user(number: int) -> str:
    return f"user {number}" if number else USER


def store(lab: Lab, spaces: int, config: str) -> Path:
    def fill(home: Path) -> None:
        with Stillso(lab, home, STILLSO_CONFIG=config) as stillso:
            for number in range(spaces):
                stillso.load(workload.facts(FACTS), user(number))
            stillso.expect(facts=FACTS)

    return lab.store(f"stillso-spaces-{spaces}", fill)


def visits(stillso: Stillso, spaces: Iterable[int]) -> Probe:
    users, asked = map(user, itertools.cycle(spaces)), workload.asked(FACTS)
    return lambda: stillso.recall(next(asked), next(users))


def run(lab: Lab) -> Report:
    count, config = lab.size(10_000), str(lab.folder() / "config.toml")
    Path(config).write_text(
        f'[embedder]\nprovider = "openai"\nmodel = "{CACHED_MODEL}"\nbase_url = "{lab.loopback.url}"\n'
    )
    one, many = "one space", f"{count:,} spaces"
    homes = {one: store(lab, 1, config), many: store(lab, count, config)}
    order = workload.shuffled(count)
    busy, idle = order[: count // 100], order[count // 100 :]
    with (
        Stillso(lab, homes[one], STILLSO_CONFIG=config) as alone,
        Stillso(lab, homes[many], STILLSO_CONFIG=config) as crowded,
    ):
        # The warm-up loads each busy space, and has the server embed each question.
        probes = {one: visits(alone, [0]), many: visits(crowded, busy)}
        warm = compare(probes, lab.calls(500), warm_up=FACTS)
        first = compare({many: visits(crowded, idle)}, lab.calls(500))
    probes = {name: product.cold_recalls(lab, home, FACTS, STILLSO_CONFIG=config) for name, home in homes.items()}
    cold = compare(probes, lab.calls(20))
    states = {"Warm": warm, "First visit to a space": first, "Cold": cold}
    rows = {f"{state}, {name}": timing for state, timings in states.items() for name, timing in timings.items()}
    targets = [
        ratio(f"{state} recall with {count * FACTS:,} facts in {many} ÷ with {one}", t[many], t[one], "at most", 1.5)
        for state, t in (("Warm", warm), ("Cold", cold))
    ]
    disk = Table(["Store", "Facts", "Disk MB"], [[many, count * FACTS, megabytes(homes[many])]])
    return Report([timings_table(f"Recall in a space of {FACTS} facts", rows), disk], targets)
