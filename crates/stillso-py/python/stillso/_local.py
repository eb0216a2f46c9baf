"""How is an operation run in this process?"""

import json
import os
from typing import Any

from stillso._error import from_json
from stillso.errors import InvalidConfigError

Path = str | os.PathLike[str]


class Local:
    def __init__(
        self, actor: str | None = None, home: Path | None = None, store: Path | None = None, keyring: Path | None = None
    ) -> None:
        from stillso._command import native

        self._failure = native.Failure
        home, store, keyring = (path and os.path.expanduser(path) for path in (home, store, keyring))
        logins = filter(None, map(os.environ.get, ("STILLSO_ACTOR", "USER", "USERNAME")))
        try:
            self._engine: native.Engine | None = native.Engine(actor or next(logins, "owner"), home, store, keyring)
        except native.Failure as failure:
            raise from_json(json.loads(failure.args[0])) from None
        self._process = os.getpid()

    def send(self, op: str, request: bytes) -> Any:
        # A child would share the parent's connections, and wait for threads that it does not have.
        if os.getpid() != self._process:
            raise InvalidConfigError("this Memory was opened before the process forked", "Open one in each worker.")
        if (engine := self._engine) is None:
            raise InvalidConfigError("this Memory is closed", "Open another.")
        try:
            return json.loads(engine.call(op, request))
        except self._failure as failure:
            raise from_json(json.loads(failure.args[0])) from None

    def close(self) -> None:
        self._engine = None
