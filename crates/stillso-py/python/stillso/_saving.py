"""How does a client come back from a framework's saved state?

Saved state is passed around as plain JSON, so it gets no key, address or path: only the scope, and a fingerprint of the
store and of the caller. The restored client looks for the same fingerprint among the clients that are open, and then
in the environment. So it reaches the memory that it was saved from or fails, and never reaches another.
"""

from collections.abc import Mapping
from typing import Any

from stillso import _client
from stillso._client import Memory
from stillso.errors import InvalidConfigError


def saved(memory: Memory) -> dict[str, Any]:
    return {"fingerprint": memory._fingerprint, "scope": dict(memory._scope)}


class Restored(Memory):
    """A view on the client that `saved` described. It is sought at each call, so it may be opened after the restore."""

    def __init__(self, state: Mapping[str, Any]) -> None:
        self._fingerprint, self._is_view = state["fingerprint"], True
        self._scope = _client._defaults(state["scope"], "a saved Memory")

    def call(self, op: str, /, **request: Any) -> Any:
        # Holding it keeps a client that was opened here from being opened again.
        self._transport = self._find()
        return super().call(op, **request)

    def _find(self) -> _client.Transport:
        if transport := _client.opened(self._fingerprint):
            return transport
        if _client.fingerprint(_client._destination(None, {})[0]) == self._fingerprint:
            return Memory()._transport
        hint = "Open a Memory with the arguments of the one that was saved, or set the restored object's `memory`."
        raise InvalidConfigError("the store that this memory was saved from is not open", hint)
