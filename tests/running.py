"""The real binary on a scratch store: its commands, and its server."""

import http.client
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

T = TypeVar("T")


def eventually(attempt: Callable[[], T | None], what: str) -> T:
    """The first true result of `attempt`. The deadline only keeps a broken build from hanging."""
    deadline = time.monotonic() + 120
    while not (result := attempt()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


@dataclass
class Home:
    """A STILLSO_HOME of its own. It stands for its folder wherever a path is wanted."""

    binary: Path
    path: Path
    variables: dict[str, str] = field(default_factory=dict)

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def env(self) -> dict[str, str]:
        moved = {"STILLSO_STORE", "STILLSO_KEYRING", "STILLSO_CONFIG"}
        inherited = {name: value for name, value in os.environ.items() if name not in moved}
        return inherited | {"STILLSO_HOME": str(self.path), "STILLSO_TIME_ZONE": "UTC"} | self.variables

    def run(self, *args: str, stdin: str = "") -> str:
        """The standard output of a command that must succeed."""
        ran = subprocess.run(
            [self.binary, *args], input=stdin, env=self.env, cwd=self.path, capture_output=True, text=True, check=False
        )
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    def call(self, op: str, **request: Any) -> Any:
        """The reply to an operation that must succeed, run as the store's owner."""
        reply = json.loads(self.run("pipe", stdin=json.dumps({"op": op, **request}) + "\n"))
        assert "error" not in reply, reply
        return reply

    def key(self, role: str = "admin", tenant: str = "acme", user: str | None = None) -> str:
        return str(self.call("create_access_key", role=role, tenant=tenant, user=user)["key"])


class Server:
    """A running `stillso serve` on a free port. `key` is an admin's, for every user of the tenant `acme`."""

    def __init__(self, home: Home, *flags: str, listen: str = "127.0.0.1:0") -> None:
        self.home = home
        handle, name = tempfile.mkstemp(dir=home.path, suffix=".log")
        self.log = Path(name)
        command = [str(home.binary), "serve", "--listen", listen, *flags]
        self.process = subprocess.Popen(command, env=home.env, stderr=handle)
        os.close(handle)
        try:
            self.port = int(eventually(self._listening, "the server")[1])
            self.key = home.key()
        except BaseException:
            self.kill()
            raise
        self.url = f"http://127.0.0.1:{self.port}"

    def _listening(self) -> re.Match[str] | None:
        assert self.process.poll() is None, self.log.read_text()
        return re.search(r"listening on http://127.0.0.1:(\d+)\n", self.log.read_text())

    def post(self, path: str, body: object, headers: Mapping[str, str] | None = None) -> tuple[int, Any]:
        """The status and the JSON of a reply."""
        usual = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=150)
        try:
            connection.request("POST", path, json.dumps(body), {**usual, **(headers or {})})
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        finally:
            connection.close()

    def call(self, op: str, **request: Any) -> Any:
        """The reply to an operation that must succeed."""
        status, reply = self.post(f"/v1/{op}", request)
        assert status == 200, reply
        return reply

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
