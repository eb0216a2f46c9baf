//! Why did a provider not answer, and what should the user do?
//!
//! A provider's error may quote the key or the prompt. Its words are searched, and never repeated.

use serde_json::json;

use crate::model::{Error, ErrorCode};

/// A failure that trying again will not mend.
pub(crate) fn failed(message: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorCode::ProviderFailed, message, hint)
}

/// A failure that may pass by itself.
pub(super) fn transient(message: impl Into<String>, hint: &str) -> Error {
    failed(message, hint).with_details(json!({"transient": true}))
}

pub(super) fn refused() -> Error {
    failed(
        "the model refused to answer",
        "Try again, or use another model.",
    )
}

pub(super) fn misshapen() -> Error {
    failed(
        "the provider's reply is not in the form that its API defines",
        "Check the provider's kind and base URL.",
    )
}

/// The request got no reply.
pub(super) fn unanswered(server: &str, cause: &ureq::Error) -> Error {
    let cause = match cause {
        ureq::Error::Timeout(_) => {
            return transient(
                format!("{server} did not answer in time"),
                "Raise the provider's timeout.",
            );
        }
        ureq::Error::BodyExceedsLimit(_) => return misshapen(),
        ureq::Error::HostNotFound => "its name was not found".to_owned(),
        ureq::Error::Io(cause) if cause.kind() != std::io::ErrorKind::InvalidData => {
            cause.kind().to_string()
        }
        ureq::Error::Io(_) | ureq::Error::Tls(_) | ureq::Error::Rustls(_) => {
            "no trusted TLS connection".to_owned()
        }
        _ => "the connection failed".to_owned(),
    };
    transient(
        format!("could not reach {server}: {cause}"),
        "Check the base URL, and that the server is running.",
    )
}

/// A reply with an error status.
pub(super) struct Rejection {
    status: u16,
    server: String,
    words: String,
}

impl Rejection {
    pub fn new(status: u16, server: &str, body: &str) -> Self {
        Self {
            status,
            server: server.to_owned(),
            words: body.to_lowercase(),
        }
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.words.contains(phrase))
    }

    /// The server objects to something in the request's body.
    pub fn is_about_request(&self) -> bool {
        matches!(self.status, 400 | 413 | 422) && !self.is_unpaid()
    }

    pub fn is_too_long(&self) -> bool {
        let phrases = [
            "context length",
            "context size",
            "context window",
            "input length",
            "too long",
            "too large to process",
        ];
        self.status == 413 || matches!(self.status, 400 | 422 | 500) && self.mentions(&phrases)
    }

    pub fn is_transient(&self) -> bool {
        matches!(self.status, 408 | 409 | 429 | 500 | 502..)
            && !self.is_unpaid()
            && !self.is_too_long()
    }

    fn is_unpaid(&self) -> bool {
        self.status == 402 || self.mentions(&["insufficient_quota", "credit balance"])
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        let (what, hint) = match rejection.status {
            401 | 403 => (
                "did not accept the API key",
                "Check the key, and that it may use this model.",
            ),
            _ if rejection.is_unpaid() => (
                "says that the account has no credit left",
                "Check the account's billing.",
            ),
            _ if rejection.is_too_long() => (
                "says that the input is too long for the model",
                "Set the provider's context_size to the model's.",
            ),
            300..=399 => (
                "redirected the request",
                "Set the base URL to the final address; a key is never forwarded.",
            ),
            404 | 405 | 501 => (
                "has no such model or route",
                "Check the model's name and the base URL.",
            ),
            429 => ("is limiting requests", "Try again later."),
            _ if rejection.is_transient() => ("failed", "Try again later."),
            _ => (
                "rejected the request",
                "Check the model's name, and see the provider's log.",
            ),
        };
        failed(
            format!("{} {what} (HTTP {})", rejection.server, rejection.status),
            hint,
        )
        .with_details(json!({"status": rejection.status, "transient": rejection.is_transient()}))
    }
}
