"""How is an operation run on a server?

Connections are kept and reused. No request is sent twice, and no redirect is followed, so the key goes to one host.
"""

import contextlib
import http.client
import json
import os
import re
import selectors
import ssl
from collections import deque
from typing import Any
from urllib.parse import quote, urlsplit

from stillso._error import from_json
from stillso.errors import InvalidConfigError, UnavailableError

_URL_HINT = "Give an address such as http://127.0.0.1:8080, or name a file or a database with `store=`."


class Remote:
    def __init__(self, url: str, key: str | None = None, timeout: float = 150) -> None:
        try:
            parts = urlsplit(str(url))
            self._host, self._port = parts.hostname or "", parts.port
        except ValueError:
            raise InvalidConfigError("the URL is malformed", _URL_HINT) from None
        if parts.scheme not in ("http", "https") or not self._host or parts.query or "@" in parts.netloc:
            raise InvalidConfigError("the URL is not a server's plain http or https address", _URL_HINT)
        if not key or not re.fullmatch(r"[!-~]+", key.strip()):
            hint = "Pass `key=`, or set STILLSO_KEY, with a key from `stillso key create`."
            raise InvalidConfigError("the key is missing or malformed", hint)
        self._headers = {"Authorization": f"Bearer {key.strip()}", "Content-Type": "application/json"}
        self._path, self._timeout = parts.path.rstrip("/").removesuffix("/v1"), timeout
        self._tls = ssl.create_default_context() if parts.scheme == "https" else None
        self._idle: deque[tuple[int, http.client.HTTPConnection]] = deque()

    def send(self, op: str, request: bytes) -> Any:
        try:
            status, body = self._exchange(f"{self._path}/v1/{quote(op, safe='')}", request)
        except (OSError, http.client.HTTPException) as cause:
            hint = "Check the URL and the server. A write may have been done: repeat one with its `idempotency_key`."
            raise UnavailableError(f"{self._host} gave no reply ({type(cause).__name__})", hint) from cause
        with contextlib.suppress(ValueError):
            match json.loads(body):
                case {"error": {"code": str(), "message": str()} as error} if status != 200:
                    raise from_json(error)
                case dict(reply) if status == 200:
                    return reply
        message = f"{self._host} gave status {status}, and a reply that is not Stillso's"
        raise UnavailableError(message, "Check the URL, and any proxy in front of the server.", {"status": status})

    def _exchange(self, path: str, request: bytes) -> tuple[int, bytes]:
        connection = self._connection()
        try:
            # A server that refuses a large body stops reading it, and its reply says why.
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                connection.request("POST", path, request, self._headers)
            response = connection.getresponse()
            body = response.read()
        except BaseException:
            connection.close()
            raise
        if response.status != 200:
            connection.close()
        self._idle.append((os.getpid(), connection))
        return response.status, body

    def _connection(self) -> http.client.HTTPConnection:
        with contextlib.suppress(IndexError):
            while True:
                process, idle = self._idle.pop()
                if process == os.getpid() and _is_open(idle):
                    return idle
                idle.close()
        if self._tls:
            fresh: http.client.HTTPConnection = http.client.HTTPSConnection(
                self._host, self._port or 443, timeout=self._timeout, context=self._tls
            )
        else:
            fresh = http.client.HTTPConnection(self._host, self._port or 80, timeout=self._timeout)
        fresh.connect()
        return fresh

    def close(self) -> None:
        with contextlib.suppress(IndexError):
            while True:
                self._idle.pop()[1].close()


def _is_open(connection: http.client.HTTPConnection) -> bool:
    """An idle connection has something to read only when the server has closed it."""
    if connection.sock is None:
        return False
    with selectors.DefaultSelector() as selector:
        selector.register(connection.sock, selectors.EVENT_READ)
        return not selector.select(0)
