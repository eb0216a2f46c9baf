//! How do the providers' own routes answer?
//!
//! The provider's reply passes through unchanged. The turn is stored before the reply's last byte is sent, so the
//! client's next request finds it. The client's key never reaches the provider.

use std::convert::Infallible;
use std::io::Read;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::Response;
use axum::routing::{get, post};
use serde_json::Value;
use stillso::providers::Relayed;
use stillso::{ErrorCode, Result, Role, Scope};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::Upstream;
use super::api::Api;
use super::placing::Memory;
use super::reply;
use super::turn::{Belonging, Turn};
use crate::http::{Failure, Seat, Server, Visit, header_scope, header_text};

const SESSION: &str = "x-stillso-session";
const NOTICE: &str = "x-stillso-notice";
/// The client's headers that say how its request is to be read.
const PASSED_ON: [&str; 3] = ["anthropic-version", "anthropic-beta", "openai-beta"];

/// Without a provider, the routes answer with the reason.
pub(crate) fn routes(upstream: Upstream) -> Router<Arc<Server>> {
    let upstream = Arc::new(upstream);
    let chats = |api| {
        let upstream = upstream.clone();
        post(move |visit, headers, body| complete(upstream, api, visit, headers, body))
    };
    let listing = |api| {
        let upstream = upstream.clone();
        get(move |visit: Visit| async move {
            passed(
                &visit,
                visit
                    .work(move |_, _| upstream.speaking(api)?.relay.models())
                    .await?,
            )
            .await
        })
    };
    let counting = upstream.clone();
    Router::new()
        .route("/v1/models", listing(Api::Chat))
        .route("/v1/chat/completions", chats(Api::Chat))
        .route("/v1/responses", chats(Api::Responses))
        .route("/anthropic/v1/models", listing(Api::Anthropic))
        .route("/anthropic/v1/messages", chats(Api::Anthropic))
        .route(
            "/anthropic/v1/messages/count_tokens",
            post(move |visit, headers, body| count(counting, visit, headers, body)),
        )
}

/// The count is of the client's own request, without the memory.
async fn count(
    upstream: Arc<Upstream>,
    visit: Visit,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    let (body, headers) = (visit.json(body).await?.into(), passed_on(&headers));
    let counted = visit.work(move |_, _| {
        upstream
            .speaking(Api::Anthropic)?
            .relay
            .post("messages/count_tokens", &body, &headers)
    });
    passed(&visit, counted.await?).await
}

async fn passed(visit: &Visit, relayed: Relayed) -> Result<Response, Failure> {
    let (head, bytes) = read(visit, relayed).await?;
    Ok(head.map(|()| bytes.into()))
}

fn passed_on(headers: &HeaderMap) -> Vec<(String, String)> {
    let joined = |name: &str| {
        headers
            .get_all(name)
            .iter()
            .filter_map(|value| value.to_str().ok())
            .collect::<Vec<_>>()
            .join(",")
    };
    PASSED_ON
        .into_iter()
        .map(|name| (name.into(), joined(name)))
        .filter(|(_, value)| !value.is_empty())
        .collect()
}

async fn complete(
    upstream: Arc<Upstream>,
    api: Api,
    visit: Visit,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    upstream.speaking(api)?;
    let mut body = Value::from(visit.json(body).await?);
    if visit.caller.role < Role::Writer {
        return Err(Failure::new(
            ErrorCode::Forbidden,
            "a chat is recorded",
            "Use a key with the role writer.",
        ));
    }
    let seat = visit.long_stay()?;
    let (mut scope, session) = (header_scope(&headers)?, header_text(&headers, SESSION)?);
    let named = Api::take_user(&mut body).filter(|_| visit.caller.user.is_none());
    (scope.user, scope.internal) = (scope.user.or(named), Some(false));

    let (space, theirs) = (scope.clone(), passed_on(&headers));
    let (turn, relayed) = visit
        .work(move |engine, caller| {
            let (memory, provider) = (
                Memory {
                    engine,
                    caller,
                    scope: &space,
                },
                upstream.speaking(api)?,
            );
            let turn = Turn::prepare(
                memory,
                (api, provider),
                body,
                session.map_or(Belonging::Matching, Belonging::Named),
            )?;
            provider
                .relay
                .post(api.route(), &turn.body, &theirs)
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
        tokio::spawn(recorder.stream(api, relayed, sender));
        head.map(|()| Body::from_stream(ReceiverStream::new(receiver)))
    } else {
        let (head, bytes) = read(&visit, relayed).await?;
        if head.status().is_success() {
            let messages = serde_json::from_slice(&bytes)
                .ok()
                .and_then(|reply| reply::whole(api, &reply));
            notices.extend(
                recorder
                    .record(messages.ok_or_else(|| reply::broken("holds no message"))?)
                    .await,
            );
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
    let valid = |(name, value): &(String, String)| {
        HeaderName::try_from(name)
            .ok()
            .zip(HeaderValue::try_from(value).ok())
    };
    head.headers_mut()
        .extend(relayed.headers.iter().filter_map(valid));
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
    async fn record(&self, reply: Vec<Value>) -> Option<String> {
        for request in self.turn.records(reply) {
            if let Err(error) = self.visit.append(self.scope.clone(), request).await {
                tracing::warn!(code = %error.code, cause = error.message, "a turn was not recorded");
                return Some(format!("The turn was not recorded ({}).", error.code));
            }
        }
        None
    }

    async fn stream(
        self,
        api: Api,
        relayed: Relayed,
        sender: mpsc::Sender<Result<Bytes, Infallible>>,
    ) {
        let events = sender.clone();
        let pass = move |event: &[u8], _: &str| {
            events
                .blocking_send(Ok(Bytes::copy_from_slice(event)))
                .is_ok()
        };
        let (messages, last) = match self
            .visit
            .work(move |_, _| reply::streamed(api, relayed, pass))
            .await
        {
            Ok(reply) => reply
                .map(|reply| (reply.messages, reply.last))
                .unwrap_or_default(),
            Err(error) => (Vec::new(), reply::failure(api, &error).into()),
        };
        let comment = self
            .record(messages)
            .await
            .map(|notice| format!(": {notice}\n\n"))
            .unwrap_or_default();
        drop(
            sender
                .send(Ok([comment.into_bytes(), last].concat().into()))
                .await,
        );
    }
}
