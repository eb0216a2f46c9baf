"""How is a system under test driven and observed?

Each runs in a process of its own, and answers one line of JSON with another. Its CPU time and memory are read
from outside, so all are measured alike. This needs Linux.
"""

import json
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from .workload import Json


class Failed(Exception):
    """A benchmark cannot give a true figure."""


def cpu_seconds(pid: int) -> float:
    """The CPU time of all of a process's threads. The id is the one that `clock_getcpuclockid` gives on Linux."""
    return time.clock_gettime((~pid << 3) | 2)


class Child:
    def __init__(self, command: Sequence[str | Path], env: Mapping[str, str]) -> None:
        self.process = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            self.process.kill()
        self.process.communicate()

    def call(self, op: str, **fields: Any) -> Json:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(json.dumps({"op": op, **fields}).encode() + b"\n")
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        if not line:
            raise Failed(f"the process ended during `{op}`")
        reply: Json = json.loads(line)
        if "error" in reply:
            raise Failed(f"`{op}` was refused: {reply['error']}")
        return reply

    def cpu_seconds(self) -> float:
        return cpu_seconds(self.process.pid)

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
