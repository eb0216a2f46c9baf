//! What went wrong, and what should the caller do next?
//!
//! An error never holds remembered text or a secret, so it is safe to log.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The result of anything that Stillso does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The stable, machine-readable class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// The request is malformed, or breaks a rule.
    InvalidRequest,
    /// No operation has that name.
    UnknownOperation,
    /// A filter does not parse.
    InvalidFilter,
    /// Something is beyond a stated limit.
    TooLarge,
    /// The access key is missing, wrong or revoked.
    Unauthorized,
    /// The caller may not do this.
    Forbidden,
    /// There is no such item, or it belongs to somebody else.
    NotFound,
    /// The request rests on a state that has since changed.
    Conflict,
    /// The protected parts of a prompt do not fit its budget.
    BudgetTooSmall,
    /// The caller has sent too many requests.
    RateLimited,
    /// The configuration is wrong or incomplete.
    InvalidConfig,
    /// The keyring is missing, unreadable or another store's.
    WrongKey,
    /// The file or database holds something else.
    NotAStore,
    /// A later release wrote the store.
    NewerFormat,
    /// Stored bytes fail their checks.
    Damaged,
    /// The disk is full.
    DiskFull,
    /// The store cannot be reached for now.
    Unavailable,
    /// A file could not be read or written.
    Io,
    /// A local model could not be downloaded or loaded.
    ModelUnavailable,
    /// A configured provider failed, or gave an unusable reply.
    ProviderFailed,
    /// A fault in Stillso itself.
    Internal,
}

impl std::fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// A failure, with a next step.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Error {
    /// What to match on. It is stable, unlike the words.
    pub code: ErrorCode,
    /// What went wrong, for a person to read.
    pub message: String,
    /// What to do next.
    pub hint: String,
    /// Numbers that go with the code, such as the tokens that a prompt needs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<Value>>,
}

impl Error {
    /// An error with no details. Neither text may hold remembered words or a secret.
    pub fn new(code: ErrorCode, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            hint: hint.into(),
            details: None,
        }
    }

    /// An error with the code `invalid_request`.
    pub fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidRequest, message, hint)
    }

    /// A failure to read or write `path`.
    pub fn io(path: &std::path::Path, cause: &std::io::Error) -> Self {
        let message = format!("{}: {cause}", path.display());
        match cause.kind() {
            std::io::ErrorKind::StorageFull | std::io::ErrorKind::QuotaExceeded => Self::new(
                ErrorCode::DiskFull,
                message,
                "Free some space and try again.",
            ),
            _ => Self::new(
                ErrorCode::Io,
                message,
                "Check the path and its permissions.",
            ),
        }
    }

    /// Attaches what a program may need in order to act on the error.
    pub fn with_details(mut self, details: Value) -> Self {
        self.details = Some(Box::new(details));
        self
    }

    pub(crate) fn not_found(what: &str) -> Self {
        Self::new(
            ErrorCode::NotFound,
            format!("there is no such {what}"),
            "Check its id or name, and the user.",
        )
    }

    pub(crate) fn forbidden(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorCode::Forbidden, message, hint)
    }

    pub(crate) fn conflict(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorCode::Conflict, message, hint)
    }

    /// The snapshot that a call worked on has gone. The engine starts such a call again.
    pub(crate) fn stale() -> Self {
        Self::conflict("the space changed during the call", "Try again.")
            .with_details(Value::from("stale"))
    }

    pub(crate) fn is_stale(&self) -> bool {
        self.code == ErrorCode::Conflict
            && self
                .details
                .as_deref()
                .is_some_and(|details| details == "stale")
    }

    pub(crate) fn damaged(message: impl Into<String>) -> Self {
        Self::new(
            ErrorCode::Damaged,
            message,
            "Run `stillso verify`, then erase the item or restore a backup.",
        )
    }

    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        Self::new(
            ErrorCode::Internal,
            cause.to_string(),
            "This is a fault in Stillso. Please report it.",
        )
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
