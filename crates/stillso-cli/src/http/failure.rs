//! How does an error look over HTTP?
//!
//! Every failure has the body `{"error": {"code", "message", "hint"}}`, whether the engine or the server
//! refused the request.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use stillso::{Error, ErrorCode};

/// An error with its status. Handlers return it, and `?` makes one from an [`Error`].
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub status: StatusCode,
    pub error: Error,
    /// Seconds after which the same request may succeed.
    pub retry_after: Option<u64>,
}

impl Failure {
    pub fn new(code: ErrorCode, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Error::new(code, message, hint).into()
    }

    /// For the few refusals that HTTP names more exactly than their code does.
    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }
}

fn status(code: ErrorCode) -> StatusCode {
    match code {
        ErrorCode::InvalidRequest | ErrorCode::InvalidFilter => StatusCode::BAD_REQUEST,
        ErrorCode::Unauthorized => StatusCode::UNAUTHORIZED,
        ErrorCode::Forbidden => StatusCode::FORBIDDEN,
        ErrorCode::NotFound | ErrorCode::UnknownOperation => StatusCode::NOT_FOUND,
        ErrorCode::Conflict => StatusCode::CONFLICT,
        ErrorCode::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        // Asking for an answer from a server with no LLM is not worth a retry, as a 5xx would suggest.
        ErrorCode::BudgetTooSmall | ErrorCode::InvalidConfig | ErrorCode::NewerFormat => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        ErrorCode::RateLimited => StatusCode::TOO_MANY_REQUESTS,
        ErrorCode::ProviderFailed => StatusCode::BAD_GATEWAY,
        ErrorCode::Unavailable | ErrorCode::ModelUnavailable => StatusCode::SERVICE_UNAVAILABLE,
        ErrorCode::DiskFull => StatusCode::INSUFFICIENT_STORAGE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            status: status(error.code),
            retry_after: (error.code == ErrorCode::Unavailable).then_some(1),
            error,
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(json!({"error": self.error}))).into_response();
        if let Some(seconds) = self.retry_after {
            response
                .headers_mut()
                .insert(header::RETRY_AFTER, seconds.into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        // For the log.
        response.extensions_mut().insert(self.error);
        response
    }
}
