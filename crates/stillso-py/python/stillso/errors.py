"""An exception for each error code.

Generated from the table of operations by `python3 clients/generate`. Do not edit.
"""

from stillso._error import StillsoError


class InvalidRequestError(StillsoError):
    """The request is malformed, or breaks a rule."""

    code = "invalid_request"


class UnknownOperationError(StillsoError):
    """No operation has that name."""

    code = "unknown_operation"


class InvalidFilterError(StillsoError):
    """A filter does not parse."""

    code = "invalid_filter"


class TooLargeError(StillsoError):
    """Something is beyond a stated limit."""

    code = "too_large"


class UnauthorizedError(StillsoError):
    """The access key is missing, wrong or revoked."""

    code = "unauthorized"


class ForbiddenError(StillsoError):
    """The caller may not do this."""

    code = "forbidden"


class NotFoundError(StillsoError):
    """There is no such item, or it belongs to somebody else."""

    code = "not_found"


class ConflictError(StillsoError):
    """The request rests on a state that has since changed."""

    code = "conflict"


class BudgetTooSmallError(StillsoError):
    """The protected parts of a prompt do not fit its budget."""

    code = "budget_too_small"


class RateLimitedError(StillsoError):
    """The caller has sent too many requests."""

    code = "rate_limited"


class InvalidConfigError(StillsoError):
    """The configuration is wrong or incomplete."""

    code = "invalid_config"


class WrongKeyError(StillsoError):
    """The keyring is missing, unreadable or another store's."""

    code = "wrong_key"


class NotAStoreError(StillsoError):
    """The file or database holds something else."""

    code = "not_a_store"


class NewerFormatError(StillsoError):
    """A later release wrote the store."""

    code = "newer_format"


class DamagedError(StillsoError):
    """Stored bytes fail their checks."""

    code = "damaged"


class DiskFullError(StillsoError):
    """The disk is full."""

    code = "disk_full"


class UnavailableError(StillsoError):
    """The store cannot be reached for now."""

    code = "unavailable"


class IoError(StillsoError):
    """A file could not be read or written."""

    code = "io"


class ModelUnavailableError(StillsoError):
    """A local model could not be downloaded or loaded."""

    code = "model_unavailable"


class ProviderFailedError(StillsoError):
    """A configured provider failed, or gave an unusable reply."""

    code = "provider_failed"


class InternalError(StillsoError):
    """A fault in Stillso itself."""

    code = "internal"
