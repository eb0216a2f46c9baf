"""What does a quiet tenant's recall cost while another tenant floods the server?

The flood comes from another process, so that its clients do not hold up the one that is timed.
"""

import multiprocessing
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..child import Failed, cpu_seconds
from ..lab import Lab
from ..report import Report, ratio, timings_table
from ..timing import ROUNDS, Sample, Timing, timed
from .server import Client, serving

CONNECTIONS = 96
PAUSE = 0.02


def flood(port: int, key: str, size: int) -> None:
    def repeat() -> None:
        client = Client(port, key, "loud", size)
        while True:
            with suppress(Failed):
                client.recall()

    for _ in range(CONNECTIONS):
        threading.Thread(target=repeat).start()


@contextmanager
def flooded(port: int, key: str, size: int) -> Iterator[None]:
    process = multiprocessing.get_context("fork").Process(target=flood, args=(port, key, size))
    process.start()
    try:
        time.sleep(0.5)
        yield
    finally:
        process.kill()
        process.join()
        time.sleep(0.5)


def run(lab: Lab) -> Report:
    size, alone, beside = lab.size(1_000), list[Sample](), list[Sample]()
    with serving(lab) as server:
        loud = server.key("loud")
        Client(server.port, loud, "loud", size).fill()
        quiet = Client(server.port, server.key("quiet"), "quiet", size).fill()

        def recalls() -> Iterator[Sample]:
            for _ in range(max(1, lab.calls(300) // ROUNDS)):
                time.sleep(PAUSE)
                yield timed(lambda: cpu_seconds(server.pid), quiet.recall)

        for _ in range(ROUNDS):
            alone += recalls()
            with flooded(server.port, loud, size):
                beside += recalls()
    calm, stormy = Timing.of(alone), Timing.of(beside)
    timings = {"Alone": calm, f"Beside {CONNECTIONS} connections of another tenant": stormy}
    target = ratio("A quiet tenant's recall during a flood ÷ alone", stormy, calm, "at most", 3)
    # The server's CPU time during a flood is mostly the other tenant's.
    target.by_cpu = None
    return Report([timings_table("A quiet tenant's recall", timings)], [target])
