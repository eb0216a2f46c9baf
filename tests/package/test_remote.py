"""A client of a server: with no native module, and set up by the environment."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from running import Home, Server

import stillso
from stillso import Memory, errors

Python = Callable[..., subprocess.CompletedProcess[str]]

BOTH_CLIENTS = """
import asyncio, stillso, stillso.mem0
stillso.Memory(user="ana").put("plan", "ship")
print(asyncio.run(stillso.AsyncMemory(user="ana").get("plan"))["value"], bool(stillso.__version__))
"""


@pytest.fixture(params=["absent", "unloadable"])
def pure_python(request: pytest.FixtureRequest, home: Home, tmp_path: Path) -> Python:
    """Runs an interpreter that sees only a copy of the package, which has no working native module."""
    copy = tmp_path / "pure/stillso"
    shutil.copytree(Path(stillso.__file__).parent, copy, ignore=shutil.ignore_patterns("_native*", "__pycache__"))
    if request.param == "unloadable":
        (copy / "_native.abi3.so").write_text("built for another platform")

    def run(*args: str, **variables: str) -> subprocess.CompletedProcess[str]:
        command, env = [sys.executable, "-E", "-S", *args], home.env | variables
        return subprocess.run(command, cwd=copy.parent, env=env, capture_output=True, text=True)

    return run


def test_a_server_is_called_with_no_native_module(pure_python: Python, server: Server) -> None:
    ran = pure_python("-c", BOTH_CLIENTS, STILLSO_STORE=server.url, STILLSO_KEY=server.key)
    assert ran.stdout == "ship True\n", ran.stderr
    assert server.call("get", key="plan", user="ana")["value"] == "ship"


def test_a_local_store_with_no_native_module_says_what_to_do(pure_python: Python) -> None:
    last_line = pure_python("-c", BOTH_CLIENTS).stderr.splitlines()[-1]
    assert "InvalidConfigError: a local store needs the native module" in last_line and "STILLSO_STORE" in last_line
    command = pure_python("-m", "stillso", "facts")
    assert command.returncode == 1 and command.stderr.startswith("error[invalid_config]") and "hint: " in command.stderr


def test_arguments_come_before_the_environment(server: Server, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("STILLSO_STORE", f" {server.url.upper()}\n")
    monkeypatch.setenv("STILLSO_KEY", server.key)
    Memory(user="ana").put("plan", "ship")
    for remote in [Memory(server.url), Memory(store=server.url), Memory(timeout=60)]:
        assert remote.get("plan", user="ana")["found"]
    assert not Memory(home=tmp_path / "other").get("plan", user="ana")["found"]
    with pytest.raises(errors.UnauthorizedError):
        Memory(key="wrong").facts(user="ana")


def test_no_failure_falls_back_on_a_local_store(
    server: Server, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    def refused(problem: str, **options: Any) -> None:
        with pytest.raises(errors.InvalidConfigError, match=problem):
            Memory(**options)

    monkeypatch.setenv("STILLSO_HOME", str(tmp_path / "unused"))
    monkeypatch.delenv("STILLSO_KEY", raising=False)
    monkeypatch.setenv("STILLSO_STORE", "")
    refused("STILLSO_STORE", key=server.key)
    monkeypatch.setenv("STILLSO_STORE", "http://")
    refused("URL")
    monkeypatch.setenv("STILLSO_STORE", server.url)
    refused("STILLSO_KEY")
    monkeypatch.setenv("STILLSO_KEY", server.key)
    refused("key is missing", key=None)
    refused("takes no `keyring`", keyring="keys.json")
    server.kill()
    with pytest.raises(errors.UnavailableError):
        Memory(user="ana").put("plan", "ship")
    assert not (tmp_path / "unused").exists()
