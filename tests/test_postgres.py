"""Servers on one PostgreSQL, while things fail. STILLSO_SOAK_SPACES and STILLSO_SOAK_CLIENTS size the soak."""

import http.client
import os
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

import pytest
from database import Database, scratch_database
from running import Home, Server, eventually

SPACES = int(os.environ.get("STILLSO_SOAK_SPACES", "100"))
CLIENTS = int(os.environ.get("STILLSO_SOAK_CLIENTS", "32"))
WRITES_PER_SPACE = 3


@pytest.fixture
def database(home: Home) -> Iterator[Database]:
    home.run("init")
    with scratch_database() as scratch:
        home.variables["STILLSO_STORE"] = scratch.url
        yield scratch


class Clients:
    """Send each request until a server acknowledges it, as a client behind a load balancer would."""

    def __init__(self, servers: list[Server]) -> None:
        self.servers = servers
        self.failures: list[str] = []
        self.acknowledged: list[int] = []

    def send(self, number: int, op: str, request: dict[str, Any]) -> Any:
        turns = iter(range(number, number + 10**6))

        def attempt() -> Any:
            server = self.servers[next(turns) % len(self.servers)]
            try:
                status, reply = server.post(f"/v1/{op}", request, {"Idempotency-Key": f"{op}-{number}"})
            except (OSError, http.client.HTTPException):
                return self.failures.append("no connection")
            assert status in (200, 503), reply
            return reply if status == 200 else self.failures.append(reply["error"]["code"])

        return eventually(attempt, "an acknowledgement")

    def write(self, number: int) -> None:
        """Neighbouring numbers go to one slot through different servers, and so race."""
        request = {"user": f"u{number // WRITES_PER_SPACE}", "facts": [{"attribute": "order", "value": f"v{number}"}]}
        self.send(number, "remember", request)
        self.acknowledged.append(number)

    def check(self, space: int) -> None:
        history = self.send(space, "history", {"user": f"u{space}"})["results"]
        written = [f"v{space * WRITES_PER_SPACE + turn}" for turn in range(WRITES_PER_SPACE)]
        assert sorted(fact["value"] for fact in history) == sorted(written), "a write was lost or done twice"
        active = [fact["id"] for fact in history if fact["status"] == "active"]
        current = self.send(space + 1, "facts", {"user": f"u{space}"})["results"]
        assert len(active) == 1 and [fact["id"] for fact in current] == active


@pytest.mark.parametrize("route", ["direct", "pgbouncer"])
def test_no_acknowledged_write_is_lost_when_a_server_and_the_database_die(
    home: Home, database: Database, route: str
) -> None:
    database.start()
    total, start = SPACES * WRITES_PER_SPACE, time.monotonic()
    with ExitStack() as stack:
        if route == "pgbouncer":
            home.variables["STILLSO_STORE"] = stack.enter_context(database.pooled())
        pool = ThreadPoolExecutor(CLIENTS)
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)

        def launch(_: int) -> Server:
            return stack.enter_context(Server(home, "--rate-limit", "0"))

        # Both start at once on an empty database. They get one key, as a retry must come from the same actor.
        clients = Clients(list(pool.map(launch, range(2))))
        key = clients.servers[1].key = clients.servers[0].key
        writes = [pool.submit(clients.write, number) for number in range(total)]

        def reach(count: int) -> None:
            while len(clients.acknowledged) < count and not all(write.done() for write in writes[: count + 1]):
                time.sleep(0.005)

        reach(total // 4)
        clients.servers[0].kill()
        reach(total // 2)
        database.crash()
        if route == "direct":
            status, reply = clients.servers[1].post("/v1/facts", {"user": "u0"})
            assert (status, reply["error"]["code"]) == (503, "unavailable")
        database.start()
        assert clients.servers[1].process.poll() is None
        clients.send(0, "facts", {"user": "u0"})
        replacement = launch(0)
        replacement.key, clients.servers[0] = key, replacement

        for write in writes:
            write.result()
        list(pool.map(clients.check, range(SPACES)))
        assert home.call("verify", tenant="acme")["ok"]
        # PgBouncer may hold its clients until the database is back, and then none is told that it was away.
        assert set(clients.failures) - {"unavailable"} == {"no connection"}
        print(f"{total} writes to {SPACES} spaces in {time.monotonic() - start:.0f} s; {Counter(clients.failures)}")


def test_health_follows_the_database(home: Home, database: Database) -> None:
    def health() -> int:
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request("GET", "/health")
        return connection.getresponse().status

    database.start()
    with Server(home) as server:
        assert health() == 200
        database.crash()
        assert health() == 503
        database.start()
        eventually(lambda: health() == 200, "recovery")


def test_tls_checks_the_certificate_when_asked(home: Home, database: Database) -> None:
    ours, other = database.certificate("ours"), database.certificate("other")
    database.configure("ssl = on", f"ssl_cert_file = '{ours}'", f"ssl_key_file = '{ours.with_suffix('.key')}'")
    (database.folder / "data/pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 trust\n")
    database.start()
    for options, works in [
        ("sslmode=require", True),
        (f"sslmode=verify-full&sslrootcert={ours}", True),
        (f"sslmode=verify-full&sslrootcert={other}", False),
        ("sslmode=verify-full", False),
        ("sslmode=disable", False),
    ]:
        env = home.env | {"STILLSO_STORE": f"{database.url}?{options}"}
        ran = subprocess.run([home.binary, "stats"], env=env, capture_output=True, text=True, check=False)
        assert (ran.returncode == 0) == works, (options, ran.stderr)
