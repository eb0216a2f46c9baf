"""Fixtures for tests that drive the `stillso` binary from outside. STILLSO_BIN names it."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest
from running import Home, Server


@pytest.fixture(scope="session")
def binary() -> Path:
    path = Path(os.environ.get("STILLSO_BIN") or Path(__file__).parent.parent / "target/debug/stillso").resolve()
    if not path.is_file():
        pytest.fail(f"{path} does not exist: run `cargo build`, or set STILLSO_BIN")
    return path


@pytest.fixture
def home(binary: Path, tmp_path: Path) -> Home:
    """An empty store. Set `home.variables`, or write `home.path / "config.toml"`, before starting a server."""
    (tmp_path / "home").mkdir()
    return Home(binary, tmp_path / "home")


@pytest.fixture
def server(home: Home) -> Iterator[Server]:
    """A server with the default flags. For others, use `with Server(home, *flags)`."""
    with Server(home) as running:
        yield running
