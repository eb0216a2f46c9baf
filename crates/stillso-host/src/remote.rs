//! How is an operation called on a server?
//!
//! By its name and its JSON, as on an engine, so every command works on either. What the server refuses comes back as
//! its own error. Whatever else goes wrong is named, and nothing is ever done locally instead.

use std::io::ErrorKind;
use std::time::Duration;

use serde_json::Value;
use stillso::ops::{Reach, operation};
use stillso::providers::{agent, proxy_for};
use stillso::{Caller, Error, ErrorCode, Result};
use ureq::http::Uri;

/// Says that a model makes the call. It can only lower what the call may do.
pub const BY_MODEL: &str = "X-Stillso-Model";
/// Long enough for an import's largest batch.
const USUAL_PATIENCE: Duration = Duration::from_secs(600);

/// A server's address, and one person's key to it.
#[derive(Clone)]
pub struct Server {
    address: String,
    key: Option<String>,
    patience: Duration,
    agent: ureq::Agent,
}

impl Server {
    pub(crate) fn new(address: &str, key: Option<String>) -> Result<Self> {
        let is_plain = |uri: Uri| {
            uri.authority().is_some_and(|it| !it.as_str().contains('@')) && uri.query().is_none()
        };
        if !address.parse().is_ok_and(is_plain) {
            let hint =
                "Give one such as https://memory.example.com, and put the key in STILLSO_KEY.";
            return Err(Error::new(
                ErrorCode::InvalidConfig,
                "the server's address is not a plain URL",
                hint,
            ));
        }
        Ok(Self {
            address: address.trim_end_matches('/').trim_end_matches("/v1").into(),
            key: key.map(|key| key.trim().into()),
            patience: USUAL_PATIENCE,
            agent: agent(USUAL_PATIENCE),
        })
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// The same server, for a caller who cannot wait longer for any one call.
    pub fn within(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// `caller` can only narrow what the key may do: by a lower role, or by being a model.
    pub fn call(&self, caller: &Caller, op: &str, request: &Value) -> Result<Value> {
        let info = operation(op)?;
        if info.reach == Reach::Store || caller.role < info.role {
            let hint = "Run it where the store is, with a role that allows it.";
            return Err(Error::new(
                ErrorCode::Forbidden,
                format!("`{op}` cannot be called from here"),
                hint,
            ));
        }
        let key = self
            .key
            .as_ref()
            .filter(|key| key.bytes().all(|byte| byte.is_ascii_graphic()))
            .ok_or_else(|| {
                let hint = "Set STILLSO_KEY to the key that its admin made for you.";
                Error::new(
                    ErrorCode::Unauthorized,
                    format!("there is no access key for {}", self.address),
                    hint,
                )
            })?;
        let url = format!("{}/v1/{op}", self.address);
        let proxy = url.parse().map_or(Ok(None), |uri| proxy_for(&uri))?;
        let settings = self.agent.post(&url).config().proxy(proxy).max_redirects(0);
        let mut post = settings.timeout_global(Some(self.patience)).build();
        post = post
            .header("Authorization", format!("Bearer {key}"))
            .content_type("application/json");
        if caller.is_model {
            post = post.header(BY_MODEL, "true");
        }
        let mut reply = post
            .send(request.to_string())
            .map_err(|cause| self.unreachable(&cause))?;
        let body = reply
            .body_mut()
            .with_config()
            .limit(u64::MAX)
            .read_to_vec()
            .map_err(|cause| self.unreachable(&cause))?;
        match (
            reply.status().as_u16(),
            serde_json::from_slice::<Value>(&body),
        ) {
            (200, Ok(reply @ Value::Object(_))) => Ok(reply),
            (status, reply) => Err(reply
                .ok()
                .and_then(|mut it| serde_json::from_value(it.get_mut("error")?.take()).ok())
                .map_or_else(|| self.stranger(status), |error| self.refusal(error))),
        }
    }

    fn refusal(&self, mut error: Error) -> Error {
        if error.code == ErrorCode::Unauthorized {
            error.message = format!(
                "{} refused the access key: it is wrong or revoked, or has expired",
                self.address
            );
            error.hint = "Set STILLSO_KEY to a key from its admin.".into();
        }
        error
    }

    /// For an answer that is not Stillso's. A gateway gives one while the server behind it is away.
    fn stranger(&self, status: u16) -> Error {
        match status {
            502..=504 => away(format!(
                "{} answered {status}: the server behind it is away",
                self.address
            )),
            _ => Error::new(
                ErrorCode::InvalidConfig,
                format!(
                    "{} answered {status}, and not as Stillso does",
                    self.address
                ),
                "Check STILLSO_STORE. It is where `stillso serve` listens, with the right one of http:// and https://.",
            ),
        }
    }

    fn unreachable(&self, cause: &ureq::Error) -> Error {
        let (address, words) = (&self.address, cause.to_string());
        match cause {
            _ if words.to_lowercase().contains("certificate") => Error::new(
                ErrorCode::InvalidConfig,
                format!("the certificate of {address} is not trusted: {words}"),
                "Add its authority to this machine's trust store, or name that in SSL_CERT_FILE.",
            ),
            ureq::Error::Timeout(_) => away(format!("{address} did not answer in time"))
                .with_details(serde_json::json!({"timed_out": true})),
            ureq::Error::Io(io) if io.kind() == ErrorKind::InvalidData => Error::new(
                ErrorCode::InvalidConfig,
                format!("{address} does not speak TLS: {words}"),
                "`stillso serve` itself speaks http://. For https://, put a proxy before it.",
            ),
            _ => away(format!("{address} cannot be reached: {words}")),
        }
    }
}

fn away(message: String) -> Error {
    Error::new(
        ErrorCode::Unavailable,
        message,
        "Check STILLSO_STORE, and that the server is running.",
    )
}
