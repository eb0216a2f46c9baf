"""A method for each operation.

Generated from the table of operations by `python3 clients/generate`. Do not edit.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Unpack, cast

from stillso import types
from stillso._threads import awaitable


class Operations(ABC):
    @abstractmethod
    def call(self, op: str, /, **request: Any) -> Any: ...

    def remember(
        self,
        text: str | None = None,
        *,
        facts: Sequence[types.NewFact] | None = None,
        at: str | date | None = None,
        cardinality: types.Cardinality | None = None,
        subject: str | None = None,
        tags: list[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        expires_at: str | date | None = None,
        ttl: int | None = None,
        this_branch: bool | None = None,
        file: str | None = None,
        propose: bool | None = None,
        wait: bool | None = None,
        near: bool | None = None,
        origin: types.Origin | None = None,
        batch: str | None = None,
        key: str | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Remembered:
        """Remember a text or structured facts. Each is reconciled with what is known: a new value retires the old.
        Needs the role `writer`.

        Args:
            text: Plain words to read facts from.
            facts: Facts given field by field, in place of `text`.
            at: When it was said, if not now.
            cardinality: Whether each slot holds one value or many.
            subject: Whom a claim is about when it names nobody. By default, the user.
            tags: Labels for filters.
            metadata: Any JSON to keep with it.
            expires_at: When the facts stop being served.
            ttl: The same, in seconds from now.
            this_branch: It holds only on the request's `branch`.
            file: The file that it is about, from the project's root. The hook flags it when that is gone.
            propose: It comes from a tool or another untrusted source, so it may only raise flags.
            wait: With false, reply once the text is stored, and read it later.
            near: Also list the nearest other slots, so that their names can be reused.
            origin: `agent` or `imported`.
            batch: The import that it belongs to.
            key: A text with a key that was seen before is skipped.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Remembered, self.call(
            "remember", text=text, facts=facts, at=at, cardinality=cardinality, subject=subject, tags=tags,
            metadata=metadata, expires_at=expires_at, ttl=ttl, this_branch=this_branch, file=file, propose=propose,
            wait=wait, near=near, origin=origin, batch=batch, key=key, branch=branch,
            idempotency_key=idempotency_key, **whose
        ))

    def recall(
        self,
        query: str,
        *,
        kinds: Sequence[types.HitKind] | None = None,
        limit: int | None = None,
        filter: str | None = None,
        as_of: str | date | None = None,
        known_at: str | date | None = None,
        explain: bool | None = None,
        quotes: bool | None = None,
        all_projects: bool | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Recalled:
        """Find what is true now, and what was said or filed, for a question. An unrelated question finds nothing.
        Needs the role `reader`.

        Args:
            query: A question, or some words.
            kinds: What to search. By default, everything.
            limit: The most results. By default, 10.
            filter: A SQL-like condition, such as \"'work' IN tags AND priority > 2\".
            as_of: Give what was true at this time.
            known_at: Give what was believed at this time.
            explain: Say why each result ranked.
            quotes: Give each fact's source sentence.
            all_projects: Search the user's other projects too.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Recalled, self.call(
            "recall", query=query, kinds=kinds, limit=limit, filter=filter, as_of=as_of, known_at=known_at,
            explain=explain, quotes=quotes, all_projects=all_projects, branch=branch, **whose
        ))

    def answer(
        self,
        query: str,
        *,
        history: bool | None = None,
        as_of: str | date | None = None,
        filter: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Answered:
        """Answer a question from current memory, with the ids that support the answer, or say \"I don't know.\"
        Needs the role `reader`.

        Args:
            query: The question, in plain words.
            history: Also use earlier values.
            as_of: Answer from what was true at this time.
            filter: A SQL-like condition on what may be used.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Answered, self.call(
            "answer", query=query, history=history, as_of=as_of, filter=filter, branch=branch, **whose
        ))

    def facts(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        filter: str | None = None,
        as_of: str | date | None = None,
        known_at: str | date | None = None,
        all: bool | None = None,
        newest_first: bool | None = None,
        quotes: bool | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.FactPage:
        """List the active facts and the flags, oldest first. Needs the role `reader`.

        Args:
            limit: The most results. By default, 100.
            cursor: From the page before.
            filter: A SQL-like condition, such as \"subject = 'Ines'\".
            as_of: List what was true at this time.
            known_at: List what was believed at this time.
            all: Also list disabled and scheduled facts.
            newest_first: Reverse the order.
            quotes: Give each fact's source sentence.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.FactPage, self.call(
            "facts", limit=limit, cursor=cursor, filter=filter, as_of=as_of, known_at=known_at, all=all,
            newest_first=newest_first, quotes=quotes, branch=branch, **whose
        ))

    def history(
        self,
        *,
        subject: str | None = None,
        attribute: str | None = None,
        scope: str | None = None,
        id: str | None = None,
        key: str | None = None,
        filter: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        quotes: bool | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.FactPage:
        """List facts of every status, oldest first: how a value changed over time. Needs the role `reader`.

        Args:
            subject: Only facts about this.
            attribute: Only this attribute, such as \"lives in\".
            scope: Only slots with this qualifier.
            id: The slot of this fact.
            key: The slot of this key.
            filter: A SQL-like condition.
            limit: The most results. By default, 100.
            cursor: From the page before.
            quotes: Give each fact's source sentence.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.FactPage, self.call(
            "history", subject=subject, attribute=attribute, scope=scope, id=id, key=key, filter=filter,
            limit=limit, cursor=cursor, quotes=quotes, branch=branch, **whose
        ))

    def related(
        self,
        entity: str,
        *,
        attribute: str | None = None,
        direction: types.Direction | None = None,
        depth: int | None = None,
        limit: int | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Links:
        """Follow current facts from an entity: its neighbours, or with `depth` everything that, say, depends on it.
        Needs the role `reader`.

        Args:
            entity: The subject or value to start from.
            attribute: Follow only this attribute, such as \"depends on\".
            direction: `out` follows facts about the entity, and `in` facts whose value it is. By default, both.
            depth: How many hops, up to 16. By default, 1.
            limit: The most results. By default, 100.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Links, self.call(
            "related", entity=entity, attribute=attribute, direction=direction, depth=depth, limit=limit,
            branch=branch, **whose
        ))

    def edit(
        self,
        id: str,
        *,
        value: Any = None,
        subject: str | None = None,
        attribute: str | None = None,
        scope: str | None = None,
        category: types.Category | None = None,
        negated: bool | None = None,
        tags: list[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        critical: bool | None = None,
        expires_at: str | date | None = None,
        ttl: int | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Changed:
        """Correct what a fact says or whom it is about, or change its tags, metadata or expiry. What it said stays
        in history as never true, and `undo` takes the edit back. Needs the role `writer`.

        Args:
            id: The fact.
            value: The right value.
            subject: Whom or what it is really about. `user` is the user.
            attribute: The right attribute. A statement that is given one becomes a value of that slot.
            scope: The right qualifier, or with an empty text none.
            category: The right category, unless its attribute settles that.
            negated: Whether the fact is that the value does not hold.
            tags: These replace the fact's own.
            metadata: This replaces the fact's own.
            critical: Whether it is in every context.
            expires_at: When it stops being served.
            ttl: Seconds from now until it expires. With 0, it never does.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Changed, self.call(
            "edit", id=id, value=value, subject=subject, attribute=attribute, scope=scope, category=category,
            negated=negated, tags=tags, metadata=metadata, critical=critical, expires_at=expires_at, ttl=ttl,
            branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def alias(
        self,
        entity: str,
        same_as: str,
        *,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Changed:
        """Say that two names mean one entity. The facts about `entity` move to `same_as`, where the later of two
        values holds, and either name finds them from then on. `undo` takes it back. Needs the role `writer`.

        Args:
            entity: The name that gives way.
            same_as: The name that facts are filed under. `user` is the user.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Changed, self.call(
            "alias", entity=entity, same_as=same_as, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def merge(
        self,
        from_: str,
        *,
        dry_run: bool | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Changed:
        """Move one user's whole memory into another's, as when a visitor signs in. It cannot be undone. Needs the
        role `writer`.

        Args:
            from_: The user whose memory moves into `user`'s. They are left with none.
            dry_run: Move nothing, and say what would become of their facts.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Changed, self.call(
            "merge", **{"from": from_}, dry_run=dry_run, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def forget(
        self,
        id: str | None = None,
        *,
        query: str | None = None,
        filter: str | None = None,
        kinds: Sequence[types.HitKind] | None = None,
        void: bool | None = None,
        dry_run: bool | None = None,
        propose: bool | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Forgotten:
        """Retract a fact, or remove a note, a document or a message from recall. It stays on record; `erase`
        destroys. Needs the role `writer`.

        Args:
            id: One item.
            query: Words that name exactly one fact. If they do not, nothing is removed and near matches are listed.
            filter: Everything that meets a SQL-like condition.
            kinds: What `filter` applies to. By default, facts and notes.
            void: The facts were never true. What they displaced comes back.
            dry_run: Only list what would be forgotten.
            propose: Only raise a flag against each fact, for somebody to accept or reject.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Forgotten, self.call(
            "forget", id=id, query=query, filter=filter, kinds=kinds, void=void, dry_run=dry_run, propose=propose,
            branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def disable(
        self,
        id: str | None = None,
        *,
        all: bool | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Changed:
        """Stop serving a fact, or stop all capture and recall for a user, their agents and their runs. The data
        stays. Needs the role `writer`.

        Args:
            id: One fact.
            all: The user's whole memory, or with `project` that project's part.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Changed, self.call(
            "disable", id=id, all=all, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def enable(
        self,
        id: str | None = None,
        *,
        all: bool | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Changed:
        """Reverse `disable`. Needs the role `writer`.

        Args:
            id: One fact.
            all: The user's whole memory, or with `project` that project's part.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Changed, self.call(
            "enable", id=id, all=all, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def undo(
        self,
        id: str | None = None,
        *,
        event: int | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Changed:
        """Take back a change to facts, unless their slot has changed since. By default, the latest. Needs the role
        `writer`.

        Args:
            id: The latest change to this fact.
            event: The change that this event of the log made.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Changed, self.call(
            "undo", id=id, event=event, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def reread(
        self,
        *,
        dry_run: bool | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Changed:
        """Read again the turns from which an older release drew facts. What is surely junk becomes void, and what
        it displaced comes back. One `undo` reverses it. Needs the role `writer`.

        Args:
            dry_run: Only list what would change.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Changed, self.call(
            "reread", dry_run=dry_run, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def share(
        self,
        id: str,
        *,
        critical: bool | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Changed:
        """Copy one of the user's facts to the space of `team`, with who said it and when. Needs the role `writer`.

        Args:
            id: The fact.
            critical: Mark the copy critical, so that it outranks each member's own.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Changed, self.call(
            "share", id=id, critical=critical, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def pending(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.PendingFlagPage:
        """List the flags that wait to be accepted or rejected: the user's, or with no user the tenant's. Needs the
        role `reader`.

        Args:
            limit: The most results. By default, 100.
            cursor: From the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.PendingFlagPage, self.call(
            "pending", limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def resolve(
        self,
        id: str,
        *,
        accept: bool,
        value: Any = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Changed:
        """Accept or reject a flag. A gated one needs an approver who did not propose it. Needs the role `writer`.

        Args:
            id: The flag.
            accept: True to do what it proposes, and false to reject it.
            value: The new value, for a flag whose value could not be read.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Changed, self.call(
            "resolve", id=id, accept=accept, value=value, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def settings(
        self,
        *,
        time_zone: str | None = None,
        renamed_from: str | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.SpaceSettings:
        """Show the user's settings, set their time zone, or say that a project was renamed. Needs the role
        `writer`.

        Args:
            time_zone: An IANA name. \"Yesterday\" and \"next Monday\" are read in this zone.
            renamed_from: What `project` was called before. Its memory follows it, and either name finds that.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.SpaceSettings, self.call(
            "settings", time_zone=time_zone, renamed_from=renamed_from, branch=branch,
            idempotency_key=idempotency_key, **whose
        ))

    def put(
        self,
        key: str,
        value: Any,
        *,
        tags: list[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        expires_at: str | date | None = None,
        ttl: int | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Changed:
        """Store any JSON value under an exact key. It replaces the old value whole, which stays in history. Needs
        the role `writer`.

        Args:
            key: An exact name: case matters.
            value: Any JSON, null included.
            tags: Labels for filters.
            metadata: Any JSON to keep with it.
            expires_at: When it stops being served.
            ttl: Seconds from now until it expires.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Changed, self.call(
            "put", key=key, value=value, tags=tags, metadata=metadata, expires_at=expires_at, ttl=ttl,
            branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def get(
        self,
        key: str,
        *,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Got:
        """Give the current value of a key: the project's, else the user's, else the tenant's. Needs the role
        `reader`.

        Args:
            key: As given to `put`.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Got, self.call(
            "get", key=key, branch=branch, **whose
        ))

    def delete(
        self,
        key: str,
        *,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Changed:
        """Retract a key's value. It stays in history. `changes` is empty if the key had none. Needs the role
        `writer`.

        Args:
            key: As given to `put`.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Changed, self.call(
            "delete", key=key, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def keys(
        self,
        *,
        prefix: str | None = None,
        filter: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.FactPage:
        """List the keys that have a value, as facts, oldest first. Needs the role `reader`.

        Args:
            prefix: Only keys that start with this.
            filter: A SQL-like condition, such as \"value.size > 15\".
            limit: The most results. By default, 100.
            cursor: From the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.FactPage, self.call(
            "keys", prefix=prefix, filter=filter, limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def append(
        self,
        session: str,
        messages: Sequence[Mapping[str, Any]],
        *,
        extract: bool | None = None,
        wait: bool | None = None,
        origin: types.Origin | None = None,
        batch: str | None = None,
        state: Mapping[str, Any] | None = None,
        expected_version: int | None = None,
        history: types.HistoryMode | None = None,
        window: int | None = None,
        max_tool_bytes: int | None = None,
        rewind_to: int | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Appended:
        """Add messages to a session. They become searchable, and facts are drawn from the user's turns. Needs the
        role `writer`.

        Args:
            session: The conversation's name. A new name starts one.
            messages: In the shape of OpenAI's chat or Responses, Anthropic's Messages or the Vercel AI SDK, each
                with an optional `at`, `metadata`, and a `key`, or a list of keys, under which it is taken only
                once. A reply may have the `used` that `context` gave. A message with `internal` is for staff alone.
            extract: With false, no facts are drawn.
            wait: With false, reply once the messages are stored, and draw their facts later.
            origin: `agent` or `imported`.
            batch: The import that they belong to.
            state: A JSON merge patch for the session's state, committed with the messages.
            expected_version: Refuse unless this is the state's current version.
            history: From now on, prompts hold the `full` history (the default), or none if it is `stateless`.
            window: From now on, prompts hold at most this many of the last messages.
            max_tool_bytes: A longer tool result moves to an artifact, and leaves a preview. By default, 16,384.
            rewind_to: These messages replace the session's from this position on. The facts that only those stated
                go, and what they displaced comes back.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Appended, self.call(
            "append", session=session, messages=messages, extract=extract, wait=wait, origin=origin, batch=batch,
            state=state, expected_version=expected_version, history=history, window=window,
            max_tool_bytes=max_tool_bytes, rewind_to=rewind_to, branch=branch, idempotency_key=idempotency_key,
            **whose
        ))

    def messages(
        self,
        session: str,
        *,
        last: int | None = None,
        from_: int | None = None,
        details: bool | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.MessagePage:
        """List a session's messages as they were stored, oldest first. Needs the role `reader`.

        Args:
            session: The conversation's name.
            last: Only the latest so many. The cursor then leads to those before them.
            from_: Start at this position.
            details: Also give the `facts` that each stated, and the `used` that it was appended with.
            limit: The most results. By default, 10,000.
            cursor: From the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.MessagePage, self.call(
            "messages", session=session, last=last, **{"from": from_}, details=details, limit=limit, cursor=cursor,
            branch=branch, **whose
        ))

    def sessions(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.SessionPage:
        """List the sessions, newest first. Needs the role `reader`.

        Args:
            limit: The most results. By default, 100.
            cursor: From the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.SessionPage, self.call(
            "sessions", limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def handover(
        self,
        session: str,
        *,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.HandedOver:
        """Sum up a session for whoever takes it over: what it was about, what is open, and what the assistant has
        promised. Needs the role `reader`.

        Args:
            session: The conversation's name.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.HandedOver, self.call(
            "handover", session=session, branch=branch, **whose
        ))

    def note(
        self,
        text: str,
        *,
        tags: list[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        session: str | None = None,
        at: str | date | None = None,
        expires_at: str | date | None = None,
        ttl: int | None = None,
        replaces: str | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Noted:
        """Keep a short text as it is, for later sessions and other agents. No facts are drawn from it. Needs the
        role `writer`.

        Args:
            text: What to keep, word for word.
            tags: Labels for filters.
            metadata: Any JSON to keep with it.
            session: The session that it came from.
            at: When it was written, if not now.
            expires_at: When it stops being served.
            ttl: Seconds from now until it expires.
            replaces: A note that this one takes the place of. Its tags and metadata stay, unless they are given.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Noted, self.call(
            "note", text=text, tags=tags, metadata=metadata, session=session, at=at, expires_at=expires_at, ttl=ttl,
            replaces=replaces, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def notes(
        self,
        *,
        filter: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.NotePage:
        """List the notes, newest first. Needs the role `reader`.

        Args:
            filter: A SQL-like condition, such as \"'todo' IN tags\".
            limit: The most results. By default, 100.
            cursor: From the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.NotePage, self.call(
            "notes", filter=filter, limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def learn(
        self,
        task: str,
        text: str,
        outcome: types.Outcome,
        *,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Noted:
        """Record a lesson for like tasks: a command that works, a fix, or a dead end. Needs the role `writer`.

        Args:
            task: What was being done, in the words in which it may come up again.
            text: What was tried.
            outcome: `worked` or `failed`.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Noted, self.call(
            "learn", task=task, text=text, outcome=outcome, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def feedback(
        self,
        id: str,
        *,
        helped: bool,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Noted:
        """Say whether a recalled lesson helped. It then ranks higher or lower. Needs the role `writer`.

        Args:
            id: The lesson.
            helped: False if it misled.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Noted, self.call(
            "feedback", id=id, helped=helped, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def rollup(
        self,
        *,
        before: str | date | None = None,
        filter: str | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Noted:
        """Merge old notes that have the same tags and metadata into one, and remove the originals. Notes that
        expire are merged apart, with the first expiry. Needs the role `writer`.

        Args:
            before: The notes that were written before this time.
            filter: The notes that meet a SQL-like condition.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Noted, self.call(
            "rollup", before=before, filter=filter, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def ingest(
        self,
        name: str,
        text: str,
        *,
        access: types.Access | None = None,
        tags: list[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        reset: bool | None = None,
        source: str | None = None,
        valid_from: str | date | None = None,
        expires_at: str | date | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Ingested:
        """File a text as a document, in cited chunks. Ingesting the same name again replaces its text. Its access
        list, tags and metadata stay, unless they are given. Needs the role `writer`.

        Args:
            name: What citations call it.
            text: Plain text or Markdown. A form feed starts a new page.
            access: Who may read it. By default, everyone who reads its space.
            tags: Labels for filters.
            metadata: Any JSON to keep with it.
            reset: Drop the earlier version's access list, tags and metadata. With no `access`, everyone then reads
                it.
            source: The file or address that it was read from. Only its writer and an admin are shown it.
            valid_from: When it comes into force, if not now. Until then the earlier version is served.
            expires_at: When it stops being served.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Ingested, self.call(
            "ingest", name=name, text=text, access=access, tags=tags, metadata=metadata, reset=reset, source=source,
            valid_from=valid_from, expires_at=expires_at, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def documents(
        self,
        *,
        all: bool | None = None,
        filter: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.DocumentPage:
        """List the documents that the user may read. Needs the role `reader`.

        Args:
            all: Also list earlier versions, expired ones, and those that are still to come.
            filter: A SQL-like condition.
            limit: The most results. By default, 100.
            cursor: From the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.DocumentPage, self.call(
            "documents", all=all, filter=filter, limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def document(
        self,
        name: str,
        *,
        version: str | None = None,
        as_of: str | date | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Document:
        """Give a document's whole text. Needs the role `reader`.

        Args:
            name: As given to `ingest`.
            version: The id of one of its versions, from `documents` with `all`. By default, the one in force.
            as_of: Give the version that was, or will be, in force at this time.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Document, self.call(
            "document", name=name, version=version, as_of=as_of, branch=branch, **whose
        ))

    def drain(
        self,
        *,
        limit: int | None = None,
        all: bool | None = None,
        retry: bool | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Drained:
        """Draw the facts of messages that were stored with `wait: false`, or whose extraction failed. Needs the
        role `writer`.

        Args:
            limit: Stop after about this many messages.
            all: Every tenant's queues. For the store's owner.
            retry: Try failed messages now, and not after their pause.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Drained, self.call(
            "drain", limit=limit, all=all, retry=retry, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def reembed(
        self,
        *,
        all: bool | None = None,
        limit: int | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Reembedded:
        """Give new vectors to whatever another embedding model embedded, and to an older release's messages. It can
        be stopped, and run again. Needs the role `admin`.

        Args:
            all: Every tenant. For the store's owner.
            limit: Stop after about this many items.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Reembedded, self.call(
            "reembed", all=all, limit=limit, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def maintain(
        self,
        *,
        all: bool | None = None,
        force: bool | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Maintained:
        """Apply the tenant's retention policy to the spaces that are due. A space is due once a day. Needs the role
        `admin`.

        Args:
            all: Every tenant. For the store's owner.
            force: Also the spaces that are not due.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Maintained, self.call(
            "maintain", all=all, force=force, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def context(
        self,
        query: str | None = None,
        *,
        session: str | None = None,
        system: str | None = None,
        budget: int | None = None,
        model: str | None = None,
        reserve: int | None = None,
        format: types.PromptFormat | None = None,
        messages: Sequence[Mapping[str, Any]] | None = None,
        rewind_to: int | None = None,
        tools: Sequence[Any] | None = None,
        sections: Sequence[types.CustomSection] | None = None,
        last_turns: int | None = None,
        history_share: float | None = None,
        flush: int | None = None,
        recalled: int | None = None,
        max_entries: int | None = None,
        memory_in: types.MemoryIn | None = None,
        filter: str | None = None,
        kinds: Sequence[types.PromptKind] | None = None,
        explain: bool | None = None,
        verbatim: bool | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.BuiltContext:
        """Build a valid prompt that fits a budget: instructions, current facts, the session and what the query
        recalls. Needs the role `reader`.

        Args:
            query: What to recall for. It is not appended. The default is the user's latest message.
            session: The session whose turns, state and artifacts to include.
            system: The system prompt.
            budget: The most tokens of the prompt.
            model: The model, which sets the tokenizer, and the budget if none is given.
            reserve: Tokens of the model's context to keep for its reply.
            format: `openai` (the default), `responses`, `anthropic` or `ai_sdk`.
            messages: Messages that follow the session's, in any shape that `append` takes. They are not stored.
            rewind_to: Leave out the session's messages from this position on, as when a reply is regenerated.
            tools: Tool definitions that will be sent with the prompt. They are only counted.
            sections: More sections of the memory block.
            last_turns: How many of the last turns are protected. The default is 1.
            history_share: The share of the free tokens that earlier turns may take, from 0 to 1. The default is
                0.7.
            flush: How many messages leave the prompt for the summary at a time. The default is 20.
            recalled: The most recalled turns and notes, and the most passages of documents. The default is 5.
            max_entries: The most facts that are not critical, no instruction or constraint, and do not match the
                query. The default is 50.
            memory_in: `system` (the default), or `user` for the last user message, which keeps the history
                cacheable.
            filter: A SQL-like condition that every remembered item in the prompt must meet, critical facts too.
            kinds: What may be remembered in it. By default, `fact`, `message`, `note` and `document`, but not `key`
                or `tool_result`.
            explain: Also list what there was no room for.
            verbatim: Keep every field of a chat message, and not only those that providers are known to take.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.BuiltContext, self.call(
            "context", query=query, session=session, system=system, budget=budget, model=model, reserve=reserve,
            format=format, messages=messages, rewind_to=rewind_to, tools=tools, sections=sections,
            last_turns=last_turns, history_share=history_share, flush=flush, recalled=recalled,
            max_entries=max_entries, memory_in=memory_in, filter=filter, kinds=kinds, explain=explain,
            verbatim=verbatim, branch=branch, **whose
        ))

    def brief(
        self,
        *,
        session: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Briefed:
        """Give what an agent should know as it starts: the rules, the project's decisions and open tasks, and where
        the last session stopped. Needs the role `reader`.

        Args:
            session: The session that is starting, which is not the last one.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Briefed, self.call(
            "brief", session=session, branch=branch, **whose
        ))

    def summaries(
        self,
        session: str,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.SummaryPage:
        """List the summaries that `context` has stored of a session's earlier turns. Needs the role `reader`.

        Args:
            session: The conversation's name.
            limit: The most results. By default, 100.
            cursor: From the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.SummaryPage, self.call(
            "summaries", session=session, limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def state(
        self,
        session: str,
        *,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.SessionState:
        """Show a session's state: a JSON object that is in every context of the session. Needs the role `reader`.

        Args:
            session: The conversation's name.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.SessionState, self.call(
            "state", session=session, branch=branch, **whose
        ))

    def set_state(
        self,
        session: str,
        patch: Mapping[str, Any],
        *,
        expected_version: int | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.SessionState:
        """Change a session's state by a JSON merge patch. Needs the role `writer`.

        Args:
            session: The conversation's name. A new name starts one.
            patch: Objects are merged, null removes a field, and anything else replaces it.
            expected_version: Refuse unless this is the current version. A new session's is 0.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.SessionState, self.call(
            "set_state", session=session, patch=patch, expected_version=expected_version, branch=branch,
            idempotency_key=idempotency_key, **whose
        ))

    def artifacts(
        self,
        session: str,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.ArtifactPage:
        """List a session's artifacts. Needs the role `reader`.

        Args:
            session: The conversation that holds them.
            limit: The most results. The default is 100.
            cursor: The `cursor` of the previous page.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.ArtifactPage, self.call(
            "artifacts", session=session, limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def create_artifact(
        self,
        session: str,
        name: str,
        text: str,
        *,
        overwrite: bool | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Artifact:
        """Create an artifact: a named text that outlives the compaction of its session. Needs the role `writer`.

        Args:
            session: The conversation that holds it.
            name: Such as `plan.md` or `data/orders.json`.
            text: Its whole content.
            overwrite: Replace an artifact that has this name.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Artifact, self.call(
            "create_artifact", session=session, name=name, text=text, overwrite=overwrite, branch=branch,
            idempotency_key=idempotency_key, **whose
        ))

    def read_artifact(
        self,
        session: str,
        name: str,
        *,
        from_line: int | None = None,
        to_line: int | None = None,
        offset: int | None = None,
        max_bytes: int | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.ArtifactText:
        """Read an artifact, or a range of its lines. Needs the role `reader`.

        Args:
            session: The conversation that holds it.
            name: Which artifact.
            from_line: The first line, counted from 1.
            to_line: The last line.
            offset: Bytes of those lines to skip: the `next_offset` of a read that was cut.
            max_bytes: The most bytes to give. The default is 12,000.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.ArtifactText, self.call(
            "read_artifact", session=session, name=name, from_line=from_line, to_line=to_line, offset=offset,
            max_bytes=max_bytes, branch=branch, **whose
        ))

    def edit_artifact(
        self,
        session: str,
        name: str,
        text: str,
        *,
        old: str | None = None,
        all: bool | None = None,
        after_line: int | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Artifact:
        """Edit an artifact: replace `old` with `text`, insert `text` after a line, or with neither, append `text`.
        Needs the role `writer`.

        Args:
            session: The conversation that holds it.
            name: Which artifact.
            text: The new text.
            old: The exact text to replace. It must occur once, unless `all` is set.
            all: Replace every occurrence of `old`.
            after_line: The line to insert after. 0 is the start.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Artifact, self.call(
            "edit_artifact", session=session, name=name, text=text, old=old, all=all, after_line=after_line,
            branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def rename_artifact(
        self,
        session: str,
        name: str,
        to: str,
        *,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Artifact:
        """Rename an artifact. Needs the role `writer`.

        Args:
            session: The conversation that holds it.
            name: Its present name.
            to: A name that is not in use.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Artifact, self.call(
            "rename_artifact", session=session, name=name, to=to, branch=branch, idempotency_key=idempotency_key,
            **whose
        ))

    def delete_artifact(
        self,
        session: str,
        name: str,
        *,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Artifact:
        """Delete an artifact. Needs the role `writer`.

        Args:
            session: The conversation that holds it.
            name: Which artifact.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Artifact, self.call(
            "delete_artifact", session=session, name=name, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def grep_artifacts(
        self,
        session: str,
        pattern: str,
        *,
        name: str | None = None,
        limit: int | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.ArtifactLines:
        """Find the lines of artifacts that match a regular expression. Needs the role `reader`.

        Args:
            session: The conversation that holds them.
            pattern: A regular expression, without look-around or backreferences. `(?i)` ignores case.
            name: Search only this artifact.
            limit: The most lines. The default is 30.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.ArtifactLines, self.call(
            "grep_artifacts", session=session, pattern=pattern, name=name, limit=limit, branch=branch, **whose
        ))

    def jq_artifact(
        self,
        session: str,
        name: str,
        program: str,
        *,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.JqOutputs:
        """Run a jq program on an artifact that holds JSON or JSON Lines. Needs the role `reader`.

        Args:
            session: The conversation that holds it.
            name: Which artifact.
            program: Such as `.orders[] | select(.late) | .id`.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.JqOutputs, self.call(
            "jq_artifact", session=session, name=name, program=program, branch=branch, **whose
        ))

    def index_artifact(
        self,
        session: str,
        name: str,
        *,
        tags: list[str] | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.ArtifactIndexed:
        """File an artifact as a note, so that later sessions can recall it. Needs the role `writer`.

        Args:
            session: The conversation that holds it.
            name: Which artifact.
            tags: Tags for the note.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.ArtifactIndexed, self.call(
            "index_artifact", session=session, name=name, tags=tags, branch=branch, idempotency_key=idempotency_key,
            **whose
        ))

    def tools(
        self,
        *,
        format: types.PromptFormat | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.ToolDefinitions:
        """Give tool definitions for recall, forgetting and artifacts, to pass to a model. Needs the role `reader`.

        Args:
            format: `openai` (the default), `responses`, `anthropic` or `ai_sdk`.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.ToolDefinitions, self.call(
            "tools", format=format, branch=branch, **whose
        ))

    def call_tool(
        self,
        session: str,
        name: str,
        *,
        arguments: Any = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.ToolResult:
        """Run a call that a model made to one of the `tools`. Needs the role `reader`.

        Args:
            session: The session whose artifacts the model may use.
            name: The tool that the model called.
            arguments: As the model gave them: an object, or a string that holds one.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.ToolResult, self.call(
            "call_tool", session=session, name=name, arguments=arguments, branch=branch,
            idempotency_key=idempotency_key, **whose
        ))

    def instructions(
        self,
        *,
        version: int | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Instructions:
        """Show the tenant's standing instructions, which are in every context. Needs the role `reader`.

        Args:
            version: An earlier version to show.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Instructions, self.call(
            "instructions", version=version, branch=branch, **whose
        ))

    def set_instructions(
        self,
        text: str,
        *,
        expected_version: int | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Instructions:
        """Replace the tenant's standing instructions. Earlier versions are kept. Needs the role `admin`.

        Args:
            text: Up to 16 KiB. An empty text clears them.
            expected_version: Refuse unless this is the current version.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Instructions, self.call(
            "set_instructions", text=text, expected_version=expected_version, branch=branch,
            idempotency_key=idempotency_key, **whose
        ))

    def erase(
        self,
        id: str | None = None,
        *,
        filter: str | None = None,
        kinds: Sequence[types.HitKind] | None = None,
        session: str | None = None,
        all: bool | None = None,
        contributions: types.Contributions | None = None,
        scrub: bool | None = None,
        dry_run: bool | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Erased:
        """Destroy an item, what a filter picks, a session, or all of a user's memory, with whatever was derived
        from it. Needs the role `writer`.

        Args:
            id: One item.
            filter: The facts, messages, notes and documents, history included, that meet a SQL-like condition.
                Those of the user's agents and runs count too.
            kinds: What `filter` applies to. By default, all four.
            session: A session, with its messages, state, artifacts and the facts that only it stated.
            all: The user's whole memory, with that of their agents and runs. Their access keys are revoked.
            contributions: With `all`, what becomes of what they shared with teams: `erase` (the default), or
                `hand_over` without their name.
            scrub: With false, a SQLite file is not rewritten, which is quicker but can leave the ciphertext in it.
            dry_run: Erase nothing, and say what would go.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Erased, self.call(
            "erase", id=id, filter=filter, kinds=kinds, session=session, all=all, contributions=contributions,
            scrub=scrub, dry_run=dry_run, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def withheld(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.WithheldTextPage:
        """List the texts that an erasure withheld, because they may still tell what was erased. Erase or release
        each. Needs the role `writer`.

        Args:
            limit: The most results. By default, 100.
            cursor: From the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.WithheldTextPage, self.call(
            "withheld", limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def release(
        self,
        ids: list[str],
        *,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Released:
        """Serve withheld texts again. Needs the role `writer`.

        Args:
            ids: From `withheld`, or from a receipt's `review`.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Released, self.call(
            "release", ids=ids, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def erase_tenant(
        self,
        *,
        confirm: bool | None = None,
        scrub: bool | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Erased:
        """Destroy every space of the tenant, with its policy and its access keys. Needs the role `admin`.

        Args:
            confirm: Must be true.
            scrub: With false, a SQLite file is not rewritten.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Erased, self.call(
            "erase_tenant", confirm=confirm, scrub=scrub, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def undo_import(
        self,
        batch: str,
        *,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.ImportUndone:
        """Remove what an import brought, and put back the facts that it replaced. Needs the role `writer`.

        Args:
            batch: The `batch` that the import was given.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.ImportUndone, self.call(
            "undo_import", batch=batch, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def decide(
        self,
        action: str,
        facts: list[str],
        *,
        metadata: Mapping[str, Any] | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Decision:
        """Record an action with the facts that it rests on, so that they can be shown later as they stood. Needs
        the role `writer`.

        Args:
            action: What is being done.
            facts: The ids of the facts that it rests on.
            metadata: Any JSON to keep with it.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Decision, self.call(
            "decide", action=action, facts=facts, metadata=metadata, branch=branch, idempotency_key=idempotency_key,
            **whose
        ))

    def decisions(
        self,
        id: str | None = None,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.DecisionPage:
        """List decisions, newest first, each with its facts as they stood then. Needs the role `reader`.

        Args:
            id: Only this decision, or those that rested on this fact.
            limit: The most results to give.
            cursor: The `cursor` of the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.DecisionPage, self.call(
            "decisions", id=id, limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def why(
        self,
        id: str,
        *,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Basis:
        """Show what a reply was told: each remembered item of its prompt, as it stood then. Needs the role
        `reader`.

        Args:
            id: A message that was appended with the `used` of its prompt.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Basis, self.call(
            "why", id=id, branch=branch, **whose
        ))

    def item(
        self,
        id: str,
        *,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Found:
        """Show one item by its id, whether or not it is current. Needs the role `reader`.

        Args:
            id: From any reply, such as an event of `audit`.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Found, self.call(
            "item", id=id, branch=branch, **whose
        ))

    def audit(
        self,
        id: str | None = None,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.AuditEventPage:
        """List the events of a space's log, newest first. Needs the role `reader`.

        Args:
            id: Only the events that changed this item.
            limit: The most results to give.
            cursor: The `cursor` of the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.AuditEventPage, self.call(
            "audit", id=id, limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def changes(
        self,
        *,
        cursor: str | None = None,
        from_now: bool | None = None,
        flags: bool | None = None,
        limit: int | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Feed:
        """Give the changes to the user's or the tenant's spaces since a cursor, each once and oldest first. Needs
        the role `reader`.

        Args:
            cursor: From the last reply. With none, the feed starts at the first change.
            from_now: Give no change, and a cursor for those from now on.
            flags: Only the changes that raised a flag.
            limit: The most results. By default, 100.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Feed, self.call(
            "changes", cursor=cursor, from_now=from_now, flags=flags, limit=limit, branch=branch, **whose
        ))

    def audit_tenant(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.AuditEventPage:
        """List the changes to the tenant's policy, instructions and access keys, and each look across its users,
        newest first. Needs the role `admin`.

        Args:
            limit: The most results to give.
            cursor: The `cursor` of the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.AuditEventPage, self.call(
            "audit_tenant", limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def chain(
        self,
        *,
        space: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Chain:
        """Give a space's whole signed log, which an auditor can check with the public key alone. Needs the role
        `reader`.

        Args:
            space: A space's id, from `spaces`, a checkpoint or a receipt, in place of its names. It may be an
                erased space.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Chain, self.call(
            "chain", space=space, branch=branch, **whose
        ))

    def checkpoint(
        self,
        *,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Checkpoint:
        """Sign the heads of the user's, the tenant's or all spaces. Keep the result outside the database, for
        `verify`. Needs the role `reader`.

        Args:
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Checkpoint, self.call(
            "checkpoint", branch=branch, **whose
        ))

    def verify(
        self,
        *,
        checkpoint: types.Checkpoint | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Verified:
        """Check the signed logs and the stored rows of the user's, the tenant's or all spaces. Needs the role
        `reader`.

        Args:
            checkpoint: An earlier reply of `checkpoint`. With it, a log that was rolled back or dropped is found
                too.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Verified, self.call(
            "verify", checkpoint=checkpoint, branch=branch, **whose
        ))

    def check(
        self,
        id: str | None = None,
        *,
        subject: str | None = None,
        attribute: str | None = None,
        scope: str | None = None,
        max_age: int | None = None,
        min_age: int | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Checked:
        """Say whether a fact is safe to act on, and if not, why. Name it by `id`, or by `attribute`. Needs the role
        `reader`.

        Args:
            id: The fact's id.
            subject: Whom or what the fact is about. The default is the user.
            attribute: The attribute. Every current value of its slot is checked.
            scope: The slot's scope, if it has one.
            max_age: It is too old if it was last confirmed more than this many seconds ago.
            min_age: It has just changed if it became current less than this many seconds ago.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Checked, self.call(
            "check", id=id, subject=subject, attribute=attribute, scope=scope, max_age=max_age, min_age=min_age,
            branch=branch, **whose
        ))

    def create_access_key(
        self,
        role: types.Role,
        *,
        actor: str | None = None,
        groups: list[str] | None = None,
        expires_at: str | date | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.CreatedAccessKey:
        """Make an access key for the tenant. With `user`, it reaches only that user. Its secret is shown once.
        Needs the role `admin`.

        Args:
            role: What the key may do.
            actor: The name that the log records for it. The default is made from the key's id.
            groups: The groups that documents' access lists may name.
            expires_at: When it stops letting anyone in.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.CreatedAccessKey, self.call(
            "create_access_key", role=role, actor=actor, groups=groups, expires_at=expires_at, branch=branch,
            idempotency_key=idempotency_key, **whose
        ))

    def access_keys(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.AccessKeyPage:
        """List the tenant's access keys, revoked ones too. With `user`, only those bound to that user. Needs the
        role `admin`.

        Args:
            limit: The most results to give.
            cursor: The `cursor` of the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.AccessKeyPage, self.call(
            "access_keys", limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def revoke_access_key(
        self,
        id: str,
        *,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.AccessKey:
        """Revoke an access key, at once and on every server. Needs the role `admin`.

        Args:
            id: The key's id, from `create_access_key` or `access_keys`.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.AccessKey, self.call(
            "revoke_access_key", id=id, branch=branch, idempotency_key=idempotency_key, **whose
        ))

    def spaces(
        self,
        *,
        named: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.SpaceInfoPage:
        """List the user's, the tenant's or all spaces, with what each holds. Needs the role `reader`.

        Args:
            named: Only those whose tenant, user, agent, run or team has this in its name, in any letter case.
            limit: The most results to give.
            cursor: The `cursor` of the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.SpaceInfoPage, self.call(
            "spaces", named=named, limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def stats(
        self,
        *,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Stats:
        """Count what the user's, the tenant's or all spaces hold. Needs the role `reader`.

        Args:
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Stats, self.call(
            "stats", branch=branch, **whose
        ))

    def desk_sessions(
        self,
        *,
        since: str | date | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.DeskSessionPage:
        """List the sessions of all of the tenant's users. The look is logged. Needs the role `admin`.

        Args:
            since: Only those with a message from this time on.
            limit: The most results. By default, 100.
            cursor: From the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.DeskSessionPage, self.call(
            "desk_sessions", since=since, limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def desk_search(
        self,
        query: str,
        *,
        exact: bool | None = None,
        except_: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.DeskHitPage:
        """Search the facts, messages, notes and documents of all of the tenant's users, by their words. The look is
        logged. Needs the role `admin`.

        Args:
            query: Words that must all be in an item, in any form or order.
            exact: Look for the query as one phrase, such as a name or an address, and in history too.
            except_: Leave this user's own spaces out, to find where others speak of them.
            limit: The most results. By default, 100.
            cursor: From the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.DeskHitPage, self.call(
            "desk_search", query=query, exact=exact, **{"except": except_}, limit=limit, cursor=cursor,
            branch=branch, **whose
        ))

    def policy(
        self,
        *,
        version: int | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.PolicyVersion:
        """Give the tenant's policy. Needs the role `reader`.

        Args:
            version: An earlier version, in place of the current one.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.PolicyVersion, self.call(
            "policy", version=version, branch=branch, **whose
        ))

    def set_policy(
        self,
        policy: types.Policy,
        *,
        expected_version: int | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.PolicyVersion:
        """Replace the tenant's policy: its attributes, gates, sources and retention. It holds from the next write.
        Needs the role `admin`.

        Args:
            policy: The whole policy.
            expected_version: Refuse unless this is the current version.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.PolicyVersion, self.call(
            "set_policy", policy=policy, expected_version=expected_version, branch=branch,
            idempotency_key=idempotency_key, **whose
        ))

    def takeout(
        self,
        *,
        markdown: bool | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.TakenOut:
        """Give a user's memory in a form that they can read: plain JSON, or Markdown. Nothing internal is in it.
        Needs the role `reader`.

        Args:
            markdown: Give one Markdown document in place of the lists.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.TakenOut, self.call(
            "takeout", markdown=markdown, branch=branch, **whose
        ))

    def export(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        branch: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Exported:
        """Export a user's or the tenant's spaces in the clear, with history, vectors and logs. It needs an admin,
        or a key that is bound to the user. With `project`, each space gives only that project's items, under a new
        id and log. Needs the role `reader`.

        Args:
            limit: The most spaces in a page.
            cursor: The `cursor` of the page before.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
        """
        return cast(types.Exported, self.call(
            "export", limit=limit, cursor=cursor, branch=branch, **whose
        ))

    def restore(
        self,
        page: types.Exported,
        *,
        keys: bool | None = None,
        branch: str | None = None,
        idempotency_key: str | None = None,
        **whose: Unpack[types.Scope],
    ) -> types.Restored:
        """Restore one page of an export into spaces that are empty, with the same ids, history and logs. Needs the
        role `admin`.

        Args:
            page: A reply of `export`, unchanged.
            keys: Let its access keys work again. By default they arrive revoked, as some may have been revoked
                since.
            branch: The branch that is checked out. Facts that are tied to another are hidden.
            idempotency_key: A write repeated with the same key within a day gets its first reply, and is not done
                again.
        """
        return cast(types.Restored, self.call(
            "restore", page=page, keys=keys, branch=branch, idempotency_key=idempotency_key, **whose
        ))


class AsyncOperations:
    remember = awaitable(Operations.remember)
    recall = awaitable(Operations.recall)
    answer = awaitable(Operations.answer)
    facts = awaitable(Operations.facts)
    history = awaitable(Operations.history)
    related = awaitable(Operations.related)
    edit = awaitable(Operations.edit)
    alias = awaitable(Operations.alias)
    merge = awaitable(Operations.merge)
    forget = awaitable(Operations.forget)
    disable = awaitable(Operations.disable)
    enable = awaitable(Operations.enable)
    undo = awaitable(Operations.undo)
    reread = awaitable(Operations.reread)
    share = awaitable(Operations.share)
    pending = awaitable(Operations.pending)
    resolve = awaitable(Operations.resolve)
    settings = awaitable(Operations.settings)
    put = awaitable(Operations.put)
    get = awaitable(Operations.get)
    delete = awaitable(Operations.delete)
    keys = awaitable(Operations.keys)
    append = awaitable(Operations.append)
    messages = awaitable(Operations.messages)
    sessions = awaitable(Operations.sessions)
    handover = awaitable(Operations.handover)
    note = awaitable(Operations.note)
    notes = awaitable(Operations.notes)
    learn = awaitable(Operations.learn)
    feedback = awaitable(Operations.feedback)
    rollup = awaitable(Operations.rollup)
    ingest = awaitable(Operations.ingest)
    documents = awaitable(Operations.documents)
    document = awaitable(Operations.document)
    drain = awaitable(Operations.drain)
    reembed = awaitable(Operations.reembed)
    maintain = awaitable(Operations.maintain)
    context = awaitable(Operations.context)
    brief = awaitable(Operations.brief)
    summaries = awaitable(Operations.summaries)
    state = awaitable(Operations.state)
    set_state = awaitable(Operations.set_state)
    artifacts = awaitable(Operations.artifacts)
    create_artifact = awaitable(Operations.create_artifact)
    read_artifact = awaitable(Operations.read_artifact)
    edit_artifact = awaitable(Operations.edit_artifact)
    rename_artifact = awaitable(Operations.rename_artifact)
    delete_artifact = awaitable(Operations.delete_artifact)
    grep_artifacts = awaitable(Operations.grep_artifacts)
    jq_artifact = awaitable(Operations.jq_artifact)
    index_artifact = awaitable(Operations.index_artifact)
    tools = awaitable(Operations.tools)
    call_tool = awaitable(Operations.call_tool)
    instructions = awaitable(Operations.instructions)
    set_instructions = awaitable(Operations.set_instructions)
    erase = awaitable(Operations.erase)
    withheld = awaitable(Operations.withheld)
    release = awaitable(Operations.release)
    erase_tenant = awaitable(Operations.erase_tenant)
    undo_import = awaitable(Operations.undo_import)
    decide = awaitable(Operations.decide)
    decisions = awaitable(Operations.decisions)
    why = awaitable(Operations.why)
    item = awaitable(Operations.item)
    audit = awaitable(Operations.audit)
    changes = awaitable(Operations.changes)
    audit_tenant = awaitable(Operations.audit_tenant)
    chain = awaitable(Operations.chain)
    checkpoint = awaitable(Operations.checkpoint)
    verify = awaitable(Operations.verify)
    check = awaitable(Operations.check)
    create_access_key = awaitable(Operations.create_access_key)
    access_keys = awaitable(Operations.access_keys)
    revoke_access_key = awaitable(Operations.revoke_access_key)
    spaces = awaitable(Operations.spaces)
    stats = awaitable(Operations.stats)
    desk_sessions = awaitable(Operations.desk_sessions)
    desk_search = awaitable(Operations.desk_search)
    policy = awaitable(Operations.policy)
    set_policy = awaitable(Operations.set_policy)
    takeout = awaitable(Operations.takeout)
    export = awaitable(Operations.export)
    restore = awaitable(Operations.restore)
