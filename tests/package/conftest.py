"""Fixtures for tests of the Python package, which must be installed."""

from collections.abc import Iterator

import pytest
from running import Home
from scripted import Model

from stillso import Memory


@pytest.fixture
def memory(home: Home) -> Iterator[Memory]:
    """Ana's memory, in process, on an empty store."""
    with Memory(home=home, user="ana") as opened:
        yield opened


@pytest.fixture
def model() -> Iterator[Model]:
    with Model() as running:
        yield running
        running.shutdown()
    assert not running.replies
