"""How many requests a second does `stillso serve` answer, on each kind of store?

Each client is a user with a space and a connection of their own, and sends its next request on getting a reply.
"""

import itertools
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from .. import postgres, product, workload
from ..child import Failed, cpu_seconds
from ..lab import Lab, say
from ..report import TIMING_COLUMNS, Cell, Report, Table, cells
from ..timing import Sample, Timing
from ..workload import Json

CLIENTS = 8


class Client:
    def __init__(self, port: int, key: str, user: str | None, size: int) -> None:
        self.connection, self.key, self.user = HTTPConnection("127.0.0.1", port, timeout=120), key, user
        self.asked, self.changes, self.counter = workload.asked(size), workload.changes(size), itertools.count()
        self.size = size

    def fill(self) -> "Client":
        self.post("remember", facts=[fact.fields() for fact in workload.facts(self.size)])
        self.put()
        self.recall()
        return self

    def post(self, op: str, **fields: Any) -> Json:
        body = json.dumps({"user": self.user, **fields}).encode()
        self.connection.request("POST", f"/v1/{op}", body, {"Authorization": f"Bearer {self.key}"})
        reply: Json = json.load(self.connection.getresponse())
        if "error" in reply:
            raise Failed(f"`{op}` was refused: {reply['error']}")
        return reply

    def get(self) -> bool:
        return bool(self.post("get", key="counter")["found"])

    def put(self) -> bool:
        return bool(self.post("put", key="counter", value=next(self.counter)))

    def recall(self) -> bool:
        fact = next(self.asked)
        return product.leads_with(self.post("recall", query=fact.question), fact)

    def remember(self) -> bool:
        return product.supersedes(self.post("remember", text=next(self.changes).news))


def is_healthy(port: int) -> bool:
    with closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        except OSError:
            return False


@dataclass
class Server:
    pid: int
    port: int
    # Makes a writer's key for a tenant.
    key: Callable[[str], str]


@contextmanager
def serving(lab: Lab, filled: Path | None = None, /, **settings: str) -> Iterator[Server]:
    home, port = filled or lab.folder(), postgres.unused_port()
    settings["STILLSO_KEYRING"] = str(home / "keyring.json")
    product.command(lab, home, "init", **settings)

    def key(tenant: str) -> str:
        return product.command(lab, home, "key", "create", "--tenant", tenant, "--role", "writer", **settings).strip()

    command = [str(lab.binary), "serve", "--listen", f"127.0.0.1:{port}", "--rate-limit", "0", "--quiet"]
    with subprocess.Popen(command, env=product.environment(home, **settings)) as server:
        try:
            deadline = time.monotonic() + 60
            while not is_healthy(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise Failed("the server did not start")
                time.sleep(0.05)
            yield Server(server.pid, port, key)
        finally:
            server.kill()


def load(pid: int, clients: list[Client], request: Callable[[Client], bool], seconds: float) -> list[Cell]:
    def repeat(client: Client) -> list[tuple[float, bool]]:
        calls = []
        while (sent := time.perf_counter()) < start + seconds:
            right = request(client)
            calls.append((time.perf_counter() - sent, right))
        return calls

    cpu, start = cpu_seconds(pid), time.perf_counter()
    with ThreadPoolExecutor(len(clients)) as threads:
        calls = list(itertools.chain.from_iterable(threads.map(repeat, clients)))
    rate, share = len(calls) / (time.perf_counter() - start), (cpu_seconds(pid) - cpu) / len(calls)
    return [rate, *cells(Timing.of([Sample(wall, share, right) for wall, right in calls]))]


def measure(lab: Lab, store: str, **settings: str) -> list[list[Cell]]:
    requests, seconds = (Client.get, Client.put, Client.recall, Client.remember), 0.5 if lab.tiny else 4
    with serving(lab, **settings) as server:
        pid, key = server.pid, server.key("default")
        clients = [Client(server.port, key, f"user {n}", lab.size(1_000)).fill() for n in range(CLIENTS)]
        return [[store, f"`{request.__name__}`", *load(pid, clients, request, seconds)] for request in requests]


def run(lab: Lab) -> Report:
    rows = measure(lab, "SQLite")
    if pg_ctl := postgres.control_program():
        with postgres.running(pg_ctl) as url:
            rows += measure(lab, "PostgreSQL", STILLSO_STORE=url)
    else:
        say("PostgreSQL is left out, as `pg_ctl` is not installed")
    return Report([Table(["Store", "Request", "A second", *TIMING_COLUMNS], rows)])
