"""What does an admin's search across all users cost, and what does it cost another tenant?

The word that is sought is in the last user's space alone, so each search reads the whole tenant.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import product, workload
from ..lab import Lab
from ..product import Stillso
from ..report import TIMING_COLUMNS, Report, Table, Target, cells, ratio, timings_table
from ..timing import Timing, timed
from ..workload import Json
from .flood import quiet_recalls
from .server import Client, serving

FACTS, RARE = 5, "Ouagadougou"


def store(lab: Lab, users: int) -> Path:
    def fill(home: Path) -> None:
        with Stillso(lab, home) as stillso:
            for number in range(users):
                stillso.load(workload.facts(FACTS), f"user {number}")
            stillso.call("remember", user=f"user {users - 1}", facts=[{"attribute": "lives in", "value": RARE}])

    return lab.store(f"stillso-users-{users}", fill)


def search(lab: Lab, users: int) -> tuple[Timing, Timing, float]:
    """A first page of a common word, all pages of the rare one, and the process's peak memory."""
    with Stillso(lab, lab.copy(store(lab, users))) as stillso:

        def page(query: str, cursor: str | None = None) -> Json:
            return stillso.call("desk_search", tenant="default", query=query, cursor=cursor)

        def rare() -> bool:
            pages = [page(RARE)]
            while cursor := pages[-1].get("cursor"):
                pages.append(page(RARE, cursor))
            return sum(len(page["results"]) for page in pages) == 1

        first = [timed(stillso.cpu_seconds, lambda: bool(page("region")["results"])) for _ in range(5)]
        whole = [timed(stillso.cpu_seconds, rare) for _ in range(5)]
        return Timing.of(first), Timing.of(whole), stillso.peak_megabytes()


@contextmanager
def searching(admin: Client) -> Iterator[None]:
    done = threading.Event()

    def searches() -> None:
        while not done.is_set():
            admin.post("desk_search", query=RARE)

    (searcher := threading.Thread(target=searches)).start()
    try:
        yield
    finally:
        done.set()
        searcher.join()


def disturbance(lab: Lab, users: int) -> tuple[Timing, Timing]:
    home = lab.copy(store(lab, users))
    with serving(lab, home) as server:
        key = product.command(lab, home, "key", "create", "--tenant", "default", "--role", "admin").strip()
        admin = Client(server.port, key, None, 1)
        return quiet_recalls(lab, server, lambda: searching(admin))


def run(lab: Lab) -> Report:
    few, many = lab.size(1_000), lab.size(10_000)
    found = {users: search(lab, users) for users in (few, many)}
    table = Table(["Users", "`desk_search`", *TIMING_COLUMNS, "Peak memory MB"], [])
    for users, (first, whole, peak) in found.items():
        table.rows += [[users, "A common word's first page", *cells(first), peak]]
        table.rows += [[users, "A rare word, to the end", *cells(whole), peak]]
    calm, busy = disturbance(lab, many)
    memory = Target(
        f"Peak memory of a search across {many:,} users ÷ {few:,}", "at most", 1.5, found[many][2] / found[few][2]
    )
    slowed = ratio("Another tenant's recall during that search ÷ alone", busy, calm, "at most", 3)
    slowed.by_cpu = None
    recalls = timings_table("Another tenant's recall", {"Alone": calm, "During a search": busy})
    return Report([table, recalls], [memory, slowed])
