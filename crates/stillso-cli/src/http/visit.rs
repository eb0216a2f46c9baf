//! Who is asking, and may they come in now?
//!
//! A handler that takes a [`Visit`] runs only for a valid key that is within its rate, and only while the
//! server has room for its tenant. The body is read after that, so a stranger costs no memory.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use serde_json::{Map, Value};
use stillso::ops::{Append, Appended};
use stillso::{Caller, Engine, Error, ErrorCode, Result, Scope};
use stillso_host::remote::BY_MODEL;
use stillso_host::worker::queued_in;
use tokio::time::timeout;

use super::{Failure, Seat, Server};
use crate::system::off_runtime;

/// How long a request waits for room.
const QUEUE_TIME: Duration = Duration::from_secs(10);
/// How long a body may take to arrive.
const BODY_TIME: Duration = Duration::from_secs(60);
/// A body of more bytes takes long enough to parse that it counts as work.
const LARGE_BODY: usize = 64 << 10;

/// An admitted request. It counts against `--max-concurrent` until its last clone is dropped.
#[derive(Clone)]
pub(crate) struct Visit {
    pub caller: Caller,
    pub server: Arc<Server>,
    pub(super) seat: Arc<Seat>,
}

impl FromRequestParts<Arc<Server>> for Visit {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, server: &Arc<Server>) -> Result<Self, Failure> {
        let token = bearer(&parts.headers)
            .or_else(|| parts.headers.get("x-api-key")?.to_str().ok())
            .ok_or_else(|| {
                let hint = "Send `Authorization: Bearer KEY`. `stillso key create` makes a key.";
                Error::new(
                    ErrorCode::Unauthorized,
                    "the request has no access key",
                    hint,
                )
            })?;
        let busy = || {
            Error::new(
                ErrorCode::Unavailable,
                "the server is too busy",
                "Try again, or raise --max-concurrent.",
            )
        };
        let key = blake3::hash(token.as_bytes());
        let mut caller = match &server.settings.local_key {
            Some((local, caller)) if *local == key => caller.clone(),
            _ => {
                let turn = timeout(QUEUE_TIME, server.doorway.clone().acquire_owned())
                    .await
                    .map_err(|_| busy())?;
                let (engine, token) = (server.engine.clone(), token.to_owned());
                off_runtime(move || (engine.authenticate(&token), turn).0).await?
            }
        };
        caller.is_model |= parts.headers.contains_key(BY_MODEL);
        server
            .rates
            .take(key, Instant::now())
            .map_err(|wait| Failure {
                retry_after: Some(wait.as_secs() + 1),
                ..Failure::new(
                    ErrorCode::RateLimited,
                    "this key has sent too many requests",
                    "Wait for Retry-After.",
                )
            })?;
        let seat = timeout(QUEUE_TIME, server.room.take(tenant(&caller)))
            .await
            .map_err(|_| busy())?;
        Ok(Self {
            caller,
            server: server.clone(),
            seat: Arc::new(seat),
        })
    }
}

impl Visit {
    /// Leave to wait for a provider. Some room is always kept from such requests, for the quick ones.
    pub fn long_stay(&self) -> Result<Seat> {
        let full = || {
            Error::new(
                ErrorCode::Unavailable,
                "too many chats are under way",
                "Try again, or raise --max-concurrent.",
            )
        };
        self.server
            .long_stays
            .try_take(tenant(&self.caller))
            .ok_or_else(full)
    }

    /// Runs blocking work. It keeps its room even if the client hangs up.
    pub async fn work<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Engine, &Caller) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let visit = self.clone();
        off_runtime(move || visit.seat.run(|| work(&visit.server.engine, &visit.caller))).await
    }

    /// Runs an operation as this caller, and wakes the worker if it left work in the queue.
    pub async fn call(&self, op: &'static str, request: Value) -> Result<Value> {
        let (queued, server) = (queued_in(&request), self.server.clone());
        self.work(move |engine, caller| {
            let reply = engine.call(caller, op, request)?;
            if let Some(space) = queued {
                server.chores.queue.wake(&space);
            }
            Ok(reply)
        })
        .await
    }

    /// Stores messages as this caller, and wakes the worker if they wait in the queue.
    pub async fn append(&self, scope: Scope, request: Append) -> Result<Appended> {
        let server = self.server.clone();
        self.work(move |engine, caller| {
            let reply = engine.run(caller, &scope, &request)?;
            if request.wait == Some(false) {
                server.chores.queue.wake(&scope);
            }
            Ok(reply)
        })
        .await
    }

    /// Reads a body, within the limits on its size and time.
    pub async fn bytes(&self, mut body: Body) -> Result<Bytes, Failure> {
        let (limit, mut size, mut kept) = (self.server.settings.max_body, 0_usize, Vec::new());
        // What is over the limit is read and dropped: a client that is cut off while it writes never sees the refusal.
        let read = timeout(BODY_TIME, async {
            while let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await
            {
                let data = frame?.into_data().unwrap_or_default();
                size = size.saturating_add(data.len());
                kept.extend_from_slice(if size <= limit { &data } else { &[] });
            }
            Ok::<_, axum::Error>(())
        });
        let broken = |message| {
            Failure::new(
                ErrorCode::InvalidRequest,
                message,
                "Send the request again.",
            )
        };
        match read.await {
            _ if size > limit => {
                let message = format!("the body is larger than {limit} bytes");
                Err(Failure::new(
                    ErrorCode::TooLarge,
                    message,
                    "Send less, or raise --max-body.",
                ))
            }
            Ok(Ok(())) => Ok(kept.into()),
            Ok(Err(_)) => Err(broken("the body broke off")),
            Err(_) => {
                Err(broken("the body came too slowly").with_status(StatusCode::REQUEST_TIMEOUT))
            }
        }
    }

    /// Reads a body that is a JSON object, whatever its declared type. No body is `{}`.
    pub async fn json(&self, body: Body) -> Result<Map<String, Value>, Failure> {
        let bytes = self.bytes(body).await?;
        let is_large = bytes.len() > LARGE_BODY;
        let parse = move || {
            stillso_host::json::parse("the body", if bytes.is_empty() { b"{}" } else { &bytes })
        };
        // A large body would hold up every connection that shares this thread.
        let json = if is_large {
            self.work(move |_, _| parse()).await?
        } else {
            parse()?
        };
        match json {
            Value::Object(fields) => Ok(fields),
            _ => Err(Error::invalid(
                "the body is not a JSON object",
                "Send a JSON object in UTF-8.",
            )
            .into()),
        }
    }
}

fn tenant(caller: &Caller) -> &str {
    caller.tenant.as_deref().unwrap_or_default()
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// A header as UTF-8 text. One that is given twice is refused, as a proxy may have read the other.
pub(crate) fn header_text(headers: &HeaderMap, name: &str) -> Result<Option<String>> {
    let wrong = |how| {
        Error::invalid(
            format!("the header {name} is {how}"),
            "Send it once, in UTF-8.",
        )
    };
    let mut values = headers.get_all(name).iter();
    match (values.next(), values.next()) {
        (None, _) => Ok(None),
        (Some(value), None) => String::from_utf8(value.as_bytes().into())
            .map(Some)
            .map_err(|_| wrong("not UTF-8")),
        _ => Err(wrong("repeated")),
    }
}

/// The space that headers name, for protocols whose bodies have no place for it.
pub(crate) fn header_scope(headers: &HeaderMap) -> Result<Scope> {
    let mut scope = Scope::default();
    scope.user = header_text(headers, "X-Stillso-User")?;
    scope.agent = header_text(headers, "X-Stillso-Agent")?;
    scope.run = header_text(headers, "X-Stillso-Run")?;
    scope.project = header_text(headers, "X-Stillso-Project")?;
    scope.branch = header_text(headers, "X-Stillso-Branch")?;
    Ok(scope)
}
