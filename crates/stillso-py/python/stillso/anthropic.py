"""Where do the files of Anthropic's memory tool live?

They are the artifacts of one lasting session, so no path ever reaches a file system. A folder is whatever its files'
names imply. The replies use the words that Claude was trained to expect.
"""

import contextlib
import re
from collections import Counter
from typing import Any

from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types import beta

from stillso._client import Memory, every
from stillso._threads import awaitable
from stillso.errors import ConflictError, InvalidRequestError, NotFoundError, TooLargeError

__all__ = ["AsyncStillsoMemoryTool", "StillsoMemoryTool"]

_ROOT = "/memories"
_WHOLE = 16 << 20


class StillsoMemoryTool(BetaAbstractMemoryTool):
    """The memory tool, in the scope of `memory`. Tools with the same `session` see the same files."""

    def __init__(
        self,
        memory: Memory,
        *,
        session: str = "memories",
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._memory, self._session = memory, session

    def execute(self, command: beta.BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        try:
            return super().execute(command)
        except (ConflictError, InvalidRequestError, NotFoundError, TooLargeError) as refusal:
            raise ToolError(str(refusal)) from refusal

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        name = _name(command.path)
        if name not in (files := self._existing(command.path)):
            head = f"Here're the files and directories up to 2 levels deep in {command.path}, excluding hidden items:"
            return "\n".join([head, *_listing(name, files)])
        first, last = command.view_range if command.view_range and len(command.view_range) == 2 else (1, -1)
        lines = _numbered(self._read(command.path), first, None if last == -1 else last)
        return f"Here's the content of {command.path} with line numbers:\n{lines}"

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        self._check_free(command.path, f"File {command.path} already exists")
        self._memory.create_artifact(self._session, _name(command.path), command.file_text)
        return f"File created successfully at: {command.path}"

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        text, old, new = self._read(command.path), command.old_str, command.new_str or ""
        lines = [text.count("\n", 0, found.start()) + 1 for found in re.finditer(re.escape(old), text)] if old else []
        if not lines:
            raise ToolError(f"No replacement was performed, old_str `{old}` did not appear verbatim in {command.path}.")
        if len(lines) > 1:
            where = f"`{old}` in lines: {', '.join(map(str, lines))}. Please ensure it is unique"
            raise ToolError(f"No replacement was performed. Multiple occurrences of old_str {where}")
        self._memory.edit_artifact(self._session, _name(command.path), new, old=old)
        snippet = _numbered(text.replace(old, new), lines[0] - 2, lines[0] + new.count("\n") + 2)
        return (
            f"The memory file has been edited. Here is the snippet showing the change (with line numbers):\n{snippet}"
        )

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        count, line = len(_lines(self._read(command.path))), command.insert_line
        if not 0 <= line <= count:
            raise ToolError(f"Invalid `insert_line` parameter: {line}. It should be within the range [0, {count}].")
        self._memory.edit_artifact(self._session, _name(command.path), command.insert_text, after_line=line)
        return f"The file {command.path} has been edited."

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        if not _name(command.path):
            raise ToolError(f"Cannot delete the {_ROOT} directory itself")
        for name in self._existing(command.path):
            self._memory.delete_artifact(self._session, name)
        return f"Successfully deleted {command.path}"

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        old, new, files = _name(command.old_path), _name(command.new_path), self._existing(command.old_path)
        self._check_free(command.new_path, f"The destination {command.new_path} already exists")
        if _is_within(new, old):
            raise ToolError(f"Cannot move {command.old_path} into itself")
        for name in files:
            self._memory.rename_artifact(self._session, name, new + name.removeprefix(old))
        return f"Successfully renamed {command.old_path} to {command.new_path}"

    def clear_all_memory(self) -> str:
        for name in self._files():
            self._memory.delete_artifact(self._session, name)
        return "All memory cleared"

    def _files(self) -> dict[str, int]:
        return {file["name"]: file["bytes"] for file in every(self._memory.artifacts, session=self._session)}

    def _existing(self, path: str) -> dict[str, int]:
        """The sizes of the files at or under a path."""
        name = _name(path)
        files = {file: size for file, size in self._files().items() if _is_within(file, name)}
        if name and not files:
            raise _missing(path)
        return files

    def _check_free(self, path: str, refusal: str) -> None:
        name = _name(path)
        if not name:
            raise ToolError(refusal)
        for file in self._files():
            if _is_within(file, name):
                raise ToolError(refusal)
            if _is_within(name, file):
                raise ToolError(f"{_ROOT}/{file} is a file, and not a directory")

    def _read(self, path: str) -> str:
        if name := _name(path):
            with contextlib.suppress(NotFoundError):
                return self._memory.read_artifact(self._session, name, max_bytes=_WHOLE)["text"]
        raise _missing(path)


class AsyncStillsoMemoryTool(BetaAsyncAbstractMemoryTool):
    """`StillsoMemoryTool` for `AsyncAnthropic`, with the same arguments."""

    def __init__(self, memory: Memory, *, session: str = "memories", **options: Any) -> None:
        super().__init__(**options)
        self.sync = StillsoMemoryTool(memory, session=session)

    execute = awaitable(StillsoMemoryTool.execute)
    view = awaitable(StillsoMemoryTool.view)
    create = awaitable(StillsoMemoryTool.create)
    str_replace = awaitable(StillsoMemoryTool.str_replace)
    insert = awaitable(StillsoMemoryTool.insert)
    delete = awaitable(StillsoMemoryTool.delete)
    rename = awaitable(StillsoMemoryTool.rename)
    clear_all_memory = awaitable(StillsoMemoryTool.clear_all_memory)


def _name(path: str) -> str:
    """The artifact's name, which is empty for the root."""
    if not isinstance(path, str) or not _is_within(path, _ROOT):
        raise ToolError(f"Path must start with {_ROOT}, got: {path}")
    if re.search(r"\.\.|\\|%2e|%2f|%5c", path, re.IGNORECASE):
        raise ToolError(f"Path {path} would escape {_ROOT} directory")
    return "/".join(part for part in path.split("/")[2:] if part not in ("", "."))


def _is_within(name: str, folder: str) -> bool:
    return not folder or name == folder or name.startswith(f"{folder}/")


def _missing(path: str) -> ToolError:
    return ToolError(f"The path {path} does not exist. Please provide a valid path.")


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _numbered(text: str, first: int, last: int | None) -> str:
    first = max(first, 1)
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(_lines(text)[first - 1 : last], first))


def _listing(folder: str, files: dict[str, int]) -> list[str]:
    top = f"{_ROOT}/{folder}".removesuffix("/")
    sizes = Counter({top: sum(files.values())})
    for name, size in files.items():
        parts = name.removeprefix(folder).strip("/").split("/")
        for depth, part in enumerate(parts[:2], 1):
            if part.startswith("."):
                break
            sizes["/".join([top, *parts[:depth]]) + ("/" if depth < len(parts) else "")] += size
    return [f"{_size(size)}\t{path}" for path, size in sorted(sizes.items())]


def _size(size: int) -> str:
    return f"{size}B" if size < 1 << 10 else f"{size / 1024:.1f}K" if size < 1 << 20 else f"{size / (1 << 20):.1f}M"
