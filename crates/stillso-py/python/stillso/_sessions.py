"""How is a conversation emptied and filled again, without its old turns becoming news?

Frameworks compact or trim a history by clearing it and adding back what they keep. Clearing forgets the messages and
leaves their facts. A kept "I live in Berlin" must then not be read again, or it would displace a later "I moved to
Lisbon".

Forgotten messages cannot be listed, so `clear` leaves an artifact with a digest and the times of each user's turn. It
is in the store because the refill may come from another object or process. `add` gives a turn that it finds there its
first time, and does not read it. The first batch whose user's turns are all new ends the refill, and deletes the list.
"""

import contextlib
import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from stillso._adapting import Json, outward, quoted, record, texts
from stillso._client import Memory, every
from stillso.errors import NotFoundError

_CLEARED = "cleared-turns.json"

# For the digest of a user's words, each time that they were said.
_Times = dict[str, list[str]]


def clear(memory: Memory, session: str) -> None:
    """Forgets a session's messages. Its facts, state and artifacts stay."""
    held = list(every(outward(memory).messages, session=session))
    if said := _said(memory, session, held):
        memory.create_artifact(session, _CLEARED, json.dumps(said), overwrite=True)
    _forget(memory, session, held)


def add(memory: Memory, session: str, messages: list[Json], extract: bool = True) -> None:
    """Appends messages, and reads only the user's turns that `clear` did not take out."""
    cleared = _cleared(memory, session) if any(map(_digest, messages)) else {}
    unreturned = _unreturned(cleared, every(outward(memory).messages, session=session)) if cleared else {}
    any_old = _record(memory, session, messages, unreturned, extract)
    if cleared and not any_old:
        with contextlib.suppress(NotFoundError):
            memory.delete_artifact(session, _CLEARED)


def replace(memory: Memory, session: str, old: list[Json], new: list[Json]) -> None:
    """Puts `new` in place of `old`, the session's last messages. Those go last, so a refused write loses none."""
    _record(memory, session, new, _said(memory, session, old), extract=True)
    _forget(memory, session, old)


def _record(memory: Memory, session: str, messages: list[Json], seen: _Times, extract: bool) -> bool:
    """Appends messages, and uses up one of the times in `seen` for each that is old. Gives whether any was."""
    turns, is_old = [], False
    for message in messages:
        # What answers a turn goes with it.
        if digest := _digest(message):
            if is_old := bool(seen.get(digest)):
                message = message | {"at": seen[digest].pop(0)}
        turns.append((is_old, message))
    for is_old, run in groupby(turns, lambda turn: turn[0]):
        record(memory, session, [message for _, message in run], extract and not is_old)
    return any(is_old for is_old, _ in turns)


def _forget(memory: Memory, session: str, held: list[Json]) -> None:
    if held:
        span = f"position BETWEEN {held[0]['position']} AND {held[-1]['position']}"
        memory.forget(filter=f"session = {quoted(session)} AND {span}", kinds=["message"])


def _said(memory: Memory, session: str, held: list[Json]) -> _Times:
    """The user's turns in `held`, and those cleared before: a failed refill is cleared too, and all is put back."""
    said: _Times = {}
    for turn in held:
        if digest := _digest(turn):
            said.setdefault(digest, []).append(turn["at"])
    return said | {
        digest: max(times, said.get(digest, []), key=len) for digest, times in _cleared(memory, session).items()
    }


def _unreturned(cleared: _Times, held: Iterable[Json]) -> _Times:
    """The cleared turns that are not back yet. Words that are back and come once more were said once more."""
    back = Counter(map(_digest, held))
    return {digest: times[back[digest] :] for digest, times in cleared.items()}


def _cleared(memory: Memory, session: str) -> _Times:
    text, offset = "", None
    try:
        while True:
            page = memory.read_artifact(session, _CLEARED, offset=offset)
            text += page["text"]
            if not (offset := page.get("next_offset")):
                return dict(json.loads(text))
    except NotFoundError:
        return {}


def _digest(turn: Json) -> str | None:
    """Stands for a user's words, however they are split into parts. Other turns state no facts, and have none."""
    words = " ".join(texts(turn.get("content"))).split() if turn["role"] == "user" else []
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:32] if words else None
