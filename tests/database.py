"""A scratch PostgreSQL that a test may crash, and a PgBouncer in front of it."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest
from running import eventually

# Neither program runs as root.
ACCOUNT: dict[str, Any] = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}


def program(name: str) -> str:
    """Debian keeps these programs off the PATH."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), "/usr/sbin", os.environ["PATH"]]
    return shutil.which(name, path=os.pathsep.join(map(str, folders))) or pytest.skip(f"{name} is not installed")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://stillso@127.0.0.1:{self.port}/postgres"
        self.run("initdb", "--no-sync", "--auth=trust", "--username=stillso", "data")
        self.configure(f"port = {self.port}", "listen_addresses = '127.0.0.1'", "unix_socket_directories = ''")

    def run(self, name: str, *args: str) -> None:
        ran = subprocess.run(
            [program(name), *args], cwd=self.folder, capture_output=True, text=True, check=False, **ACCOUNT
        )
        assert ran.returncode == 0, ran.stderr

    def configure(self, *lines: str) -> None:
        with (self.folder / "data/postgresql.conf").open("a") as settings:
            print(*lines, sep="\n", file=settings)

    def start(self) -> None:
        self.run("pg_ctl", "start", "--wait", "--timeout=300", "--pgdata=data", "--log=log")

    def crash(self) -> None:
        """Stops with no checkpoint, so the next start has to recover."""
        if (self.folder / "data/postmaster.pid").exists():
            self.run("pg_ctl", "stop", "--wait", "--pgdata=data", "--mode=immediate")

    def certificate(self, name: str) -> Path:
        """A self-signed certificate for 127.0.0.1, with its key beside it."""
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        uses = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"]
        self.run("openssl", "req", "-x509", "-subj", f"/CN={name}", *key, *uses, "-out", f"{name}.crt")
        return self.folder / f"{name}.crt"

    @contextmanager
    def pooled(self) -> Iterator[str]:
        """The URL of a PgBouncer in transaction mode, with fewer connections than its clients have."""
        port, log = free_port(), self.folder / "pgbouncer.log"
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={self.port} user=stillso\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 4\nserver_login_retry = 1\n"
        )
        with log.open("w") as errors:
            process = subprocess.Popen(
                [program("pgbouncer"), "pgbouncer.ini"], cwd=self.folder, stderr=errors, **ACCOUNT
            )
        try:
            eventually(lambda: "process up" in log.read_text(), "PgBouncer")
            yield self.url.replace(f":{self.port}/", f":{port}/")
        finally:
            process.kill()
            process.wait()


@contextmanager
def scratch_database() -> Iterator[Database]:
    """A database that has not been started."""
    program("initdb")
    with tempfile.TemporaryDirectory() as folder:
        if ACCOUNT:
            shutil.chown(folder, **ACCOUNT)
        database = Database(Path(folder))
        try:
            yield database
        finally:
            database.crash()
