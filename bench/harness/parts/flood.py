"""What does a quiet tenant's recall cost while another tenant floods the server?

The flood comes from another process, so that its clients do not hold up the one that is timed.
"""

import multiprocessing
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from ..child import Failed, cpu_seconds
from ..lab import Lab
from ..report import Report, ratio, timings_table
from ..timing import ROUNDS, Sample, Timing, timed
from .server import Client, Server, serving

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


def quiet_recalls(
    lab: Lab, server: Server, disturbed: Callable[[], AbstractContextManager[None]]
) -> tuple[Timing, Timing]:
    """A quiet tenant's recalls alone and while the server is disturbed, in rounds that take turns."""
    quiet = Client(server.port, server.key("quiet"), "quiet", lab.size(1_000)).fill()
    alone, beside = list[Sample](), list[Sample]()

    def recalls() -> Iterator[Sample]:
        for _ in range(max(1, lab.calls(300) // ROUNDS)):
            time.sleep(PAUSE)
            yield timed(lambda: cpu_seconds(server.pid), quiet.recall)

    for _ in range(ROUNDS):
        alone += recalls()
        with disturbed():
            beside += recalls()
    return Timing.of(alone), Timing.of(beside)


def run(lab: Lab) -> Report:
    size = lab.size(1_000)
    with serving(lab) as server:
        loud = server.key("loud")
        Client(server.port, loud, "loud", size).fill()
        calm, stormy = quiet_recalls(lab, server, lambda: flooded(server.port, loud, size))
    timings = {"Alone": calm, f"Beside {CONNECTIONS} connections of another tenant": stormy}
    target = ratio("A quiet tenant's recall during a flood ÷ alone", stormy, calm, "at most", 3)
    # The server's CPU time during a flood is mostly the other tenant's.
    target.by_cpu = None
    return Report([timings_table("A quiet tenant's recall", timings)], [target])
