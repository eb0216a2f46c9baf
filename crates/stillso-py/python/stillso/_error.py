"""What went wrong, and what should the caller do next?

Each code has a class in `stillso.errors`. An error holds no remembered text and no secret.
"""

from collections.abc import Mapping
from typing import Any


class StillsoError(Exception):
    """A failure, with a stable `code`, a `hint` at the next step, and for some codes `details`."""

    code = "unknown"

    def __init__(self, message: str, hint: str = "", details: Any = None) -> None:
        super().__init__(message, hint, details)
        self.message, self.hint, self.details = message, hint, details

    def __str__(self) -> str:
        return f"{self.message}. {self.hint}".strip()


def from_json(error: Mapping[str, Any]) -> StillsoError:
    """The exception for an error's JSON. A code from a newer server gives the base class."""
    kind = next((kind for kind in StillsoError.__subclasses__() if kind.code == error["code"]), StillsoError)
    raised = kind(error["message"], error.get("hint", ""), error.get("details"))
    raised.code = error["code"]
    return raised
