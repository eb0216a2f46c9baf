"""Where does a call go, and whose memory does it reach?

A client's scope is fixed when it is made. No call changes it, so one client can serve many users and threads.
"""

import asyncio
import copy
import hashlib
import json
import os
import re
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any, Self, Unpack
from weakref import WeakKeyDictionary

from stillso._error import StillsoError as StillsoError
from stillso._local import Local, Path
from stillso._operations import AsyncOperations, Operations
from stillso._remote import Remote
from stillso._threads import awaitable
from stillso.errors import InvalidConfigError, InvalidRequestError
from stillso.types import Scope

Transport = Local | Remote

# The tenant and the user of a local call that names none.
_DEFAULT_NAME = "default"

# The fingerprint of each open transport, by which a saved client finds its store again.
_OPEN: WeakKeyDictionary[Transport, str] = WeakKeyDictionary()
_OPEN_LOCK = threading.Lock()


class Options(Scope, total=False):
    home: Path
    store: Path
    keyring: Path
    actor: str
    key: str
    timeout: float


class Memory(Operations):
    """An engine in this process or, with a `url`, a client of `stillso serve`.

    In process it opens the store that the command uses, unless `home`, `store` or `keyring` names another; `actor` is
    the name that the log records. A server needs a `key`, by default STILLSO_KEY, and takes a `timeout` in seconds.
    With no `url`, `home` or `store`, a URL in STILLSO_STORE names the server. `tenant`, `user`, `agent`, `run`,
    `project`, `shared`, `team` and `internal` are the defaults of every call.
    """

    def __init__(self, url: str | None = None, **options: Unpack[Options]) -> None:
        place, self._scope = _destination(url, options)
        self._transport = Remote(**place) if "url" in place else Local(**place)
        self._fingerprint, self._is_view = fingerprint(place), False
        with _OPEN_LOCK:
            _OPEN[self._transport] = self._fingerprint

    def scoped(self, **scope: Unpack[Scope]) -> Self:
        """A view with other defaults, such as one user's. It costs nothing, and leaves this client as it is."""
        view = copy.copy(self)
        view._scope, view._is_view = self._scope | _defaults(scope, "`scoped`"), True
        return view

    def _users(self) -> list[str | None]:
        """Everyone with a memory in this client's tenant, as far as its key sees. `None` is its default user."""
        whole = self.scoped()
        own = whole._scope.pop("user", _DEFAULT_NAME)
        if isinstance(self._transport, Local):
            # A store's owner who names no tenant would list them all.
            whole._scope.setdefault("tenant", _DEFAULT_NAME)
        users = dict.fromkeys(space["user"] for space in every(whole.spaces) if space.get("user"))
        if isinstance(self._transport, Remote) and "user" not in self._scope:
            return list(users)
        return [None if user == own else user for user in users]

    def call(self, op: str, /, **request: Any) -> Any:
        """Run any operation by name, such as `backup`, which has no method because no server offers it."""
        return self._transport.send(op, _encode(self._scope | _named(request)))

    def close(self) -> None:
        """Finish queued work and release the store, or the connections. Closing a view does nothing."""
        if not self._is_view:
            with _OPEN_LOCK:
                _OPEN.pop(self._transport, None)
            self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncMemory(AsyncOperations):
    """`Memory` for asyncio, with the same arguments. `sync` is the blocking client behind it."""

    def __init__(self, url: str | None = None, **options: Unpack[Options]) -> None:
        self.sync = Memory(url, **options)

    def scoped(self, **scope: Unpack[Scope]) -> Self:
        """A view with other defaults, such as one user's."""
        view = copy.copy(self)
        view.sync = self.sync.scoped(**scope)
        return view

    call = awaitable(Memory.call)
    close = awaitable(Memory.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.sync.close)


def every(method: Callable[..., Mapping[str, Any]], /, **request: Any) -> Iterator[Any]:
    """The results on all pages of a blocking method that lists: `every(memory.facts, user="ana")`."""
    while True:
        page = method(**request)
        yield from page["results"]
        if not page.get("cursor"):
            return
        request["cursor"] = page["cursor"]


def fingerprint(place: Mapping[str, Any]) -> str:
    """The same for two clients that reach one store as one caller. A key counts, as it may fix the tenant and user."""
    if "url" in place:
        parts = [str(place["url"]).rstrip("/"), str(place["key"]).strip()]
    else:
        home = place.get("home") or os.environ.get("STILLSO_HOME")
        store = place.get("store") or (None if place.get("home") else os.environ.get("STILLSO_STORE"))
        parts = [_located(home), _located(store), place.get("actor") or ""]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def opened(wanted: str) -> Transport | None:
    """An open transport with this fingerprint."""
    with _OPEN_LOCK:
        return next((transport for transport, found in _OPEN.items() if found == wanted), None)


def _located(place: Path | None) -> str:
    name = os.fspath(place or "")
    if name == ":memory:":
        return uuid.uuid4().hex
    if "://" in name:
        # A password could be guessed from a digest.
        return re.sub(r"(?<=://)[^/]*@|password=[^&]*", "", name)
    return name and os.path.realpath(os.path.expanduser(name))


def _destination(url: str | None, options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The transport's arguments, and the scope. Whatever asks for a server gets one or fails: never a local store."""
    given = dict(options)
    if url is None and _is_url(given.get("store")):
        url = given.pop("store")
    elif url is None and not (given.get("home") or given.get("store")) and _is_url(os.environ.get("STILLSO_STORE")):
        url = os.environ["STILLSO_STORE"].strip()
    if url is None and given.keys() & {"key", "timeout"}:
        hint = "Give the server's URL, or set STILLSO_STORE to it."
        raise InvalidConfigError("`key` and `timeout` are for a server, and none is named", hint)
    known = ("home", "store", "keyring", "actor") if url is None else ("key", "timeout")
    place = {name: given.pop(name) for name in known if name in given}
    if url is None:
        return place, _defaults(given, "a Memory with no URL")
    # `key=None` is one that failed to load, and must not become the environment's, which may reach further.
    return {"url": url, "key": os.environ.get("STILLSO_KEY")} | place, _defaults(given, "a Memory with a URL")


def _is_url(store: object) -> bool:
    return isinstance(store, str) and store.lstrip().lower().startswith(("http://", "https://"))


def _defaults(scope: Mapping[str, Any], taker: str) -> dict[str, Any]:
    for name in scope.keys() - Scope.__optional_keys__:
        raise InvalidConfigError(f"{taker} takes no `{name}`", "See `help(stillso.Memory)`.")
    return _named(scope)


def _named(request: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that are given. An id that failed to load must not fall back on somebody else's memory."""
    for name in ("tenant", "user"):
        if name in request and request[name] is None:
            raise InvalidRequestError(f"`{name}` is None", "Give a name, or leave it out to use the default.")
    return {name: value for name, value in request.items() if value is not None or name == "value"}


def _encode(request: Mapping[str, Any]) -> bytes:
    try:
        return json.dumps(request, ensure_ascii=False, allow_nan=False, default=_plain).encode()
    except UnicodeError:
        raise InvalidRequestError("a text holds a lone surrogate", "Decode it with errors='replace'.") from None
    except (TypeError, ValueError, RecursionError) as cause:
        raise InvalidRequestError(f"the request is not JSON: {cause}", "Pass plain, finite values.") from None


def _plain(value: object) -> object:
    match value:
        case datetime():
            return (value if value.tzinfo else value.astimezone()).isoformat()
        case date():
            return value.isoformat()
        case Mapping():
            return dict(value)
        case Sequence():
            return list(value)
        # The messages of OpenAI's and Anthropic's clients.
        case _ if callable(dump := getattr(value, "model_dump", None)):
            return dump(mode="json", exclude_none=True)
    raise TypeError(f"it holds a {type(value).__name__}")
