//! How is one request made to a provider?
//!
//! It ends within the endpoint's time-out, retries included, and its key goes to no other address.

use std::io::ErrorKind;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::Value;
use ureq::RequestBuilder;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Response};

use super::endpoint::{Address, Endpoint};
use super::failure::{self, Rejection};
use crate::model::{Error, ErrorCode, Result};

/// Further tries after a failure that may pass by itself.
const RETRIES: u32 = 3;
/// Before the first retry, if the server names no time. It doubles with each one.
const FIRST_PAUSE: Duration = Duration::from_millis(if cfg!(test) { 1 } else { 500 });
/// A server that asks for a longer wait is not tried again: its error goes to the caller.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Caps the endpoint's time-out, so that the deadline cannot overflow.
const LONGEST_CALL: Duration = Duration::from_secs(86_400);
/// For a route that the server may not have, and that a call can do without.
const LOOK_UP: Duration = Duration::from_secs(5);
/// A reply is read into memory whole, so it is bounded.
const REPLY_BYTES: u64 = 64 << 20;
/// The most that is taken off a pause at random, as a share of it.
const JITTER: f64 = 0.25;
/// The status of a failure that a gateway reports with none. It counts as transient.
const BAD_GATEWAY: u16 = 502;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Protocol {
    OpenAi,
    Anthropic,
}

pub(super) struct Client {
    pub endpoint: Endpoint,
    pub protocol: Protocol,
    agent: OnceLock<ureq::Agent>,
}

struct Reply {
    status: u16,
    retry_after: Option<Duration>,
    body: String,
}

impl Client {
    pub fn new(endpoint: Endpoint, protocol: Protocol) -> Self {
        Self {
            endpoint,
            protocol,
            agent: OnceLock::new(),
        }
    }

    /// The reply's JSON, or the server's last word on why there is none.
    pub fn post(&self, route: &str, body: &Value) -> Result<Result<Value, Rejection>> {
        let address = self.endpoint.address()?;
        let body = body.to_string();
        let url = self.url(&address, route);
        let deadline = Instant::now() + self.endpoint.timeout.min(LONGEST_CALL);
        let left = || deadline.saturating_duration_since(Instant::now());
        let mut retries = 0;
        loop {
            let request = self.prepare(self.agent().post(&url), &address, left())?;
            let (outcome, pause) = match request
                .content_type("application/json")
                .send(&body)
                .and_then(Reply::read)
            {
                Ok(reply) => match reply.json(&address.server)? {
                    Err(rejection) if rejection.is_transient() => {
                        (Ok(Err(rejection)), reply.retry_after)
                    }
                    settled => return Ok(settled),
                },
                Err(cause) if was_dropped(&cause) => {
                    (Err(failure::unanswered(&address.server, &cause)), None)
                }
                Err(cause) => return Err(failure::unanswered(&address.server, &cause)),
            };
            let pause = pause.unwrap_or_else(|| backoff(retries));
            if retries == RETRIES || pause > LONGEST_PAUSE || pause >= left() {
                return outcome;
            }
            std::thread::sleep(pause);
            retries += 1;
        }
    }

    /// One quick try at a route that the server may not have. An error means that it could not say for now.
    pub fn look_up(&self, address: &Address, url: &str) -> Result<Value> {
        let request = self.prepare(
            self.agent().get(url),
            address,
            self.endpoint.timeout.min(LOOK_UP),
        )?;
        let reply = request
            .call()
            .and_then(Reply::read)
            .map_err(|e| failure::unanswered(&address.server, &e))?;
        match reply.json(&address.server) {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(rejection)) if rejection.is_transient() => Err(rejection.into()),
            _ => Ok(Value::Null),
        }
    }

    /// OpenAI's clients take a base URL with the version in it, and Anthropic's one without.
    pub fn url(&self, address: &Address, route: &str) -> String {
        match self.protocol {
            Protocol::OpenAi => address.under_base(route),
            Protocol::Anthropic => address.under_root(&format!("v1/{route}")),
        }
    }

    pub fn agent(&self) -> &ureq::Agent {
        self.agent
            .get_or_init(|| super::http::agent(self.endpoint.timeout.min(LONGEST_CALL)))
    }

    pub fn prepare<B>(
        &self,
        request: RequestBuilder<B>,
        address: &Address,
        time: Duration,
    ) -> Result<RequestBuilder<B>> {
        // What is meant for a model on this machine must not leave it through a proxy.
        let far = request.uri_ref().filter(|_| !address.is_loopback());
        let proxy = far.map(super::http::proxy_for).transpose()?.flatten();
        let mut request = request
            .config()
            .max_redirects(0)
            .timeout_global(Some(time))
            .proxy(proxy)
            .build();
        let version =
            (self.protocol == Protocol::Anthropic).then_some(("anthropic-version", "2023-06-01"));
        for (name, value) in version.into_iter().chain(
            self.endpoint
                .headers
                .iter()
                .map(|(name, value)| (&**name, &**value)),
        ) {
            let wrong = || {
                Error::new(
                    ErrorCode::InvalidConfig,
                    "one of the provider's `headers` is not valid",
                    "Use plain ASCII, with no line breaks.",
                )
            };
            let (name, value) = HeaderName::try_from(name)
                .ok()
                .zip(HeaderValue::try_from(value).ok())
                .ok_or_else(wrong)?;
            request
                .headers_mut()
                .into_iter()
                .for_each(|headers| drop(headers.insert(&name, value.clone())));
        }
        Ok(match (self.endpoint.key()?, self.protocol) {
            (Some(key), Protocol::OpenAi) => {
                request.header("authorization", format!("Bearer {key}"))
            }
            (Some(key), Protocol::Anthropic) => request.header("x-api-key", key),
            (None, _) => request,
        })
    }
}

impl Reply {
    fn read(mut response: Response<ureq::Body>) -> Result<Self, ureq::Error> {
        let bytes = response
            .body_mut()
            .with_config()
            .limit(REPLY_BYTES)
            .read_to_vec()?;
        Ok(Self {
            status: response.status().as_u16(),
            retry_after: retry_after(response.headers(), Timestamp::now()),
            body: String::from_utf8_lossy(&bytes).into_owned(),
        })
    }

    fn json(&self, server: &str) -> Result<Result<Value, Rejection>> {
        if !(200..300).contains(&self.status) {
            return Ok(Err(Rejection::new(self.status, server, &self.body)));
        }
        let value: Value =
            serde_json::from_str(&mend_surrogates(&self.body)).map_err(|_| failure::misshapen())?;
        if value["error"].is_null() {
            return Ok(Ok(value));
        }
        // A gateway that has already sent 200 reports its upstream's failure in the body.
        let status = value["error"]["code"]
            .as_u64()
            .and_then(|code| u16::try_from(code).ok());
        Ok(Err(Rejection::new(
            status
                .filter(|code| (400..600).contains(code))
                .unwrap_or(BAD_GATEWAY),
            server,
            &self.body,
        )))
    }
}

fn was_dropped(cause: &ureq::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let ureq::Error::Io(cause) = cause else {
        return false;
    };
    matches!(
        cause.kind(),
        BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
    )
}

/// Doubles each time, with jitter so that writers who failed together do not return together.
fn backoff(retries: u32) -> Duration {
    let jitter = f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX);
    (FIRST_PAUSE * (1 << retries)).mul_f64(1.0 - jitter * JITTER)
}

pub(super) fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let number = |name: &str| {
        header(name)?
            .parse::<f64>()
            .ok()
            .filter(|number| *number >= 0.0)
    };
    let until_date = || {
        let date = jiff::fmt::rfc2822::parse(header("retry-after")?).ok()?;
        Some(date.timestamp().duration_since(now).as_secs_f64().max(0.0))
    };
    let seconds = number("retry-after-ms")
        .map(|ms| ms / 1000.0)
        .or_else(|| number("retry-after"))
        .or_else(until_date)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// Replaces each escaped half of a surrogate pair that lacks its other half, which would fail a whole document.
pub fn mend_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, false),
        };
        mended.push_str(if lone { "\u{fffd}" } else { &rest[..length] });
        rest = &rest[length..];
    }
    mended + rest
}
