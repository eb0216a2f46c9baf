"""Three servers on one PostgreSQL, behind HAProxy, through a rolling restart. STILLSO_SOAK_SPACES sizes it."""

import copy
import http.client
import os
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from database import scratch_database
from running import Server, eventually

HAPROXY = shutil.which("haproxy", path=f"{os.environ['PATH']}:/usr/sbin")
pytestmark = pytest.mark.skipif(not HAPROXY, reason="HAProxy is not installed; .ci/full installs it")

USERS = int(os.environ.get("STILLSO_SOAK_SPACES", "100")) // 5
CITIES = ["Oslo", "Porto", "Ghent", "Turku"]
SETTINGS = """
defaults
  mode http
  timeout connect 2s
  timeout client 150s
  timeout server 150s
  option redispatch
listen stillso
  bind fd@{socket}
  balance roundrobin
  option httpchk GET /health
  default-server check inter 200ms fall 1 rise 1
"""


def test_every_read_sees_the_write_before_it_whichever_server_takes_each(home):
    home.run("init")
    with ExitStack() as stack:
        database = stack.enter_context(scratch_database())
        database.start()
        home.variables["STILLSO_STORE"] = database.url
        servers = [stack.enter_context(Server(home, "--rate-limit", "0")) for _ in range(3)]
        door, settings = stack.enter_context(socket.create_server(("127.0.0.1", 0))), home.path / "haproxy.cfg"
        listed = "".join(f"  server s{server.port} 127.0.0.1:{server.port}\n" for server in servers)
        settings.write_text(SETTINGS.format(socket=door.fileno()) + listed)
        stack.callback(subprocess.Popen([HAPROXY, "-q", "-db", "-f", settings], pass_fds=[door.fileno()]).kill)
        balancer, finished = copy.copy(servers[0]), []
        balancer.port = door.getsockname()[1]

        def call(op, key, **request):
            def attempt():
                try:
                    status, reply = balancer.post(f"/v1/{op}", request, {"Idempotency-Key": key})
                except (OSError, http.client.HTTPException, ValueError):
                    return None
                assert status in (200, 503), reply
                return status == 200 and reply

            return eventually(attempt, op)

        def live(number):
            user = f"u{number}"
            for city in CITIES:
                turn = {"role": "user", "content": f"I moved to {city}."}
                call("append", city, user=user, session="s", messages=[turn])
                found = call("recall", "-", user=user, query="Where do I live?", kinds=["fact"])["results"]
                assert [fact["value"] for fact in found] == [city]
            assert len(call("messages", "-", user=user, session="s")["results"]) == len(CITIES)
            if number % 10 == 0:
                call("erase", "-", user=user, all=True)
                assert not any(call("recall", "-", user=user, query="Where do I live?")["results"] for _ in servers)
            finished.append(number)

        pool = ThreadPoolExecutor(16)
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        lives = [pool.submit(live, number) for number in range(USERS)]
        for at, server in enumerate(servers):
            eventually(lambda at=at: sum(life.done() for life in lives) > USERS * at // 4, "progress")
            assert "/v1/" in server.log.read_text(), "it took no share of the load"
            server.process.kill() if at == 1 else server.process.terminate()
            server.process.wait()
            stack.enter_context(Server(home, "--rate-limit", "0", listen=f"127.0.0.1:{server.port}"))
        for life in lives:
            life.result()
        assert len(finished) == USERS and home.call("verify", tenant="acme")["ok"]
