"""Stillso is the memory of an AI agent. Tell it things; it gives back what is true now.

>>> from stillso import Memory
>>> memory = Memory(store=":memory:", user="ana")
>>> _ = memory.remember("I live in Lisbon.")
>>> memory.recall("Where do I live?")["results"][0]["value"]
'Lisbon'
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["AsyncMemory", "Memory", "StillsoError", "every"]

if TYPE_CHECKING:
    from stillso._client import AsyncMemory, Memory, every
    from stillso._error import StillsoError

    __version__: str
else:
    # The command starts through this module on every prompt of a coding agent, and needs none of the client.
    def __getattr__(name: str) -> object:
        if name == "__version__":
            try:
                return import_module("stillso._native").VERSION
            except ImportError:
                metadata = import_module("importlib.metadata")
                return next((found.version for found in metadata.distributions(name="stillso")), "unknown")
        if name in ("errors", "types"):
            return import_module(f"stillso.{name}")
        if name in __all__:
            return getattr(import_module("stillso._client"), name)
        raise AttributeError(f"module 'stillso' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "errors", "types"]
