"""Where does the server's benchmark get a PostgreSQL?

It starts a scratch one with the default settings, so commits are durable and nobody's database is touched.
"""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .child import Failed


def unused_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def control_program() -> str | None:
    """`pg_ctl`, which Debian keeps off the PATH."""
    return shutil.which("pg_ctl") or max(map(str, Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")), default=None)


@contextmanager
def running(pg_ctl: str) -> Iterator[str]:
    """The URL of an empty database."""
    # PostgreSQL refuses to run as root. /var/tmp is on a disk, where /tmp may be in memory.
    owner, port = "postgres" if os.geteuid() == 0 else None, unused_port()
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:

        def control(*arguments: str) -> None:
            command = [pg_ctl, "--pgdata=data", *arguments]
            ran = subprocess.run(command, cwd=folder, user=owner, capture_output=True, text=True, check=False)
            if ran.returncode:
                raise Failed(f"`pg_ctl {arguments[0]}` failed: {ran.stderr}")

        if owner:
            shutil.chown(folder, owner)
        control("init", "--options=--auth=trust --username=bench")
        control("start", "--log=log", f"--options=-h 127.0.0.1 -p {port} -k {folder}")
        try:
            yield f"postgres://bench@127.0.0.1:{port}/postgres?sslmode=disable"
        finally:
            control("stop", "--mode=immediate")
