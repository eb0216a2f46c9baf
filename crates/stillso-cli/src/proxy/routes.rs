//! How do `/v1/chat/completions` and `/v1/models` answer?
//!
//! The provider's reply passes through unchanged. The turn is stored before the reply's last byte is sent, so the
//! client's next request finds it. The client's key never reaches the provider.

use std::convert::Infallible;
use std::io::Read;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use axum::routing::{get, post};
use serde_json::{Value, json};
use stillso::providers::Relayed;
use stillso::{Error, ErrorCode, Result, Role, Scope};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::Upstream;
use super::reply::{self, DONE};
use super::turn::{Belonging, Memory, Turn};
use crate::http::{Failure, Seat, Server, Visit, header_scope, header_text};

const SESSION: &str = "x-stillso-session";
const NOTICE: &str = "x-stillso-notice";

/// Without a provider, the routes answer with the reason.
pub(crate) fn routes(upstream: Result<Upstream>) -> Router<Arc<Server>> {
    let upstream = upstream.map(Arc::new);
    let listing = upstream.clone();
    Router::new()
        .route("/v1/models", get(move |visit| models(listing, visit)))
        .route(
            "/v1/chat/completions",
            post(move |visit, headers, body| complete(upstream, visit, headers, body)),
        )
}

async fn models(upstream: Result<Arc<Upstream>>, visit: Visit) -> Result<Response, Failure> {
    let upstream = upstream?;
    let (head, bytes) = read(
        &visit,
        visit.work(move |_, _| upstream.relay.models()).await?,
    )
    .await?;
    Ok(head.map(|()| bytes.into()))
}

async fn complete(
    upstream: Result<Arc<Upstream>>,
    visit: Visit,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    let (upstream, mut body) = (upstream?, visit.json(body).await?);
    if visit.caller.role < Role::Writer {
        return Err(Failure::new(
            ErrorCode::Forbidden,
            "a chat is recorded",
            "Use a key with the role writer.",
        ));
    }
    let seat = visit.long_stay()?;
    let (mut scope, session) = (header_scope(&headers)?, header_text(&headers, SESSION)?);
    // The field names a person, which the provider need not learn.
    let field = body
        .shift_remove("user")
        .and_then(|user| user.as_str().map(String::from));
    scope.user = scope.user.or(field.filter(|_| visit.caller.user.is_none()));
    let space = scope.clone();
    let (turn, relayed) = visit
        .work(move |engine, caller| {
            let memory = Memory {
                engine,
                caller,
                scope: &space,
            };
            let turn = Turn::prepare(
                memory,
                &upstream,
                body,
                session.map_or(Belonging::Matching, Belonging::Named),
            )?;
            upstream
                .relay
                .chat(&turn.body)
                .map(|relayed| (turn, relayed))
        })
        .await?;
    let (session, mut notices) = (turn.session.clone(), turn.notices.clone());
    let recorder = Recorder {
        visit: visit.clone(),
        scope,
        turn,
        _seat: seat,
    };
    let mut response = if relayed.status == 200 && relayed.is_stream() {
        let (sender, receiver) = mpsc::channel(64);
        let head = head(&relayed);
        tokio::spawn(recorder.stream(relayed, sender));
        head.map(|()| Body::from_stream(ReceiverStream::new(receiver)))
    } else {
        let (head, bytes) = read(&visit, relayed).await?;
        if head.status().is_success() {
            let message = reply::whole(&bytes).ok_or_else(|| reply::broken("holds no message"))?;
            notices.extend(recorder.record(Some(message)).await);
        }
        head.map(|()| bytes.into())
    };
    let ours = [(SESSION, session)]
        .into_iter()
        .chain(notices.into_iter().map(|notice| (NOTICE, notice)));
    for (name, value) in
        ours.filter_map(|(name, text)| Some((name, HeaderValue::try_from(text).ok()?)))
    {
        response.headers_mut().append(name, value);
    }
    Ok(response)
}

fn head(relayed: &Relayed) -> Response<()> {
    let mut head = Response::new(());
    *head.status_mut() = StatusCode::from_u16(relayed.status).unwrap_or(StatusCode::BAD_GATEWAY);
    let passed = [
        (header::CONTENT_TYPE, &relayed.content_type),
        (header::RETRY_AFTER, &relayed.retry_after),
    ];
    let valid = passed
        .into_iter()
        .filter_map(|(name, value)| Some((name, HeaderValue::try_from(value.as_ref()?).ok()?)));
    head.headers_mut().extend(valid);
    head.headers_mut()
        .insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    head
}

async fn read(visit: &Visit, mut relayed: Relayed) -> Result<(Response<()>, Vec<u8>)> {
    let (head, mut bytes) = (head(&relayed), Vec::new());
    let read = move |_: &_, _: &_| {
        relayed
            .read_to_end(&mut bytes)
            .map(|_| bytes)
            .map_err(|_| reply::broken("broke off"))
    };
    Ok((head, visit.work(read).await?))
}

struct Recorder {
    visit: Visit,
    scope: Scope,
    turn: Turn,
    _seat: Seat,
}

impl Recorder {
    /// The reply has been paid for, so a failure here is a notice. A client that resends its history makes it good.
    async fn record(&self, reply: Option<Value>) -> Option<String> {
        for request in self.turn.records(reply) {
            if let Err(error) = self.visit.append(self.scope.clone(), request).await {
                tracing::warn!(code = %error.code, cause = error.message, "a turn was not recorded");
                return Some(format!("The turn was not recorded ({}).", error.code));
            }
        }
        None
    }

    async fn stream(self, relayed: Relayed, sender: mpsc::Sender<Result<Bytes, Infallible>>) {
        let lines = sender.clone();
        let pass = move |line: &[u8], _: &str| {
            lines
                .blocking_send(Ok(Bytes::copy_from_slice(line)))
                .is_ok()
        };
        let outcome = self
            .visit
            .work(move |_, _| reply::streamed(relayed, pass))
            .await;
        let notice = self.record(outcome.clone().ok().flatten()).await;
        let comment = notice
            .map(|notice| format!(": {notice}\n\n"))
            .unwrap_or_default();
        let last = outcome.map_or_else(
            |error: Error| format!("\n\ndata: {}\n\n", json!({"error": error})),
            |_| DONE.into(),
        );
        drop(sender.send(Ok((comment + &last).into())).await);
    }
}
