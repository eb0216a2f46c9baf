//! How is a client's own request passed on to a provider?
//!
//! Once and as it is: the client does its own retries, and reads the provider's errors.

use std::io::Read;

use serde_json::Value;
use ureq::http::Response;

use super::client::{Client, Protocol};
use super::{Endpoint, Window, failure, window};
use crate::model::{Error, ErrorCode, Result};

/// Ends a reply or a stream that would otherwise never end.
const REPLY_BYTES: u64 = 256 << 20;

/// The starts of the names of the headers that a client is given. Others may tell of the provider's account.
const PASSED_BACK: [&str; 6] = [
    "content-type",
    "retry-after",
    "x-should-retry",
    "x-ratelimit-",
    "anthropic-ratelimit-",
    "request-id",
];

/// Passes requests on to a server that speaks OpenAI's protocols or Anthropic's. Each request names its own model.
pub struct Relay(Client);

/// A provider's reply. Its body is read as it arrives.
#[non_exhaustive]
pub struct Relayed {
    /// The HTTP status. A redirect or a refused key is an error instead.
    pub status: u16,
    /// Its type, and what it says of retries and rate limits, to pass on. The names are in lower case.
    pub headers: Vec<(String, String)>,
    body: ureq::BodyReader<'static>,
}

impl Relay {
    /// Makes no request yet. The endpoint's `model` is not sent.
    pub fn new(endpoint: Endpoint) -> Self {
        Self(Client::new(endpoint, Protocol::OpenAi))
    }

    /// The same, for Anthropic's Messages.
    pub fn anthropic(endpoint: Endpoint) -> Self {
        Self(Client::new(endpoint, Protocol::Anthropic))
    }

    /// Asks the server how many tokens `model` holds.
    pub fn window(&self, model: &str) -> Window {
        let endpoint = Endpoint {
            model: model.into(),
            ..self.0.endpoint.clone()
        };
        window::asked(&Client::new(endpoint, self.0.protocol))
    }

    /// Where requests go.
    pub fn endpoint(&self) -> &Endpoint {
        &self.0.endpoint
    }

    /// A `POST` to a route such as `chat/completions`, with some of the client's own headers.
    pub fn post(
        &self,
        route: &str,
        request: &Value,
        headers: &[(String, String)],
    ) -> Result<Relayed> {
        self.send(route, Some((request, headers)))
    }

    /// `GET models`.
    pub fn models(&self) -> Result<Relayed> {
        self.send("models", None)
    }

    fn send(&self, route: &str, body: Option<(&Value, &[(String, String)])>) -> Result<Relayed> {
        let client = &self.0;
        let address = self.0.endpoint.address()?;
        let (url, time) = (client.url(&address, route), client.endpoint.timeout);
        let sent = match body {
            Some((body, theirs)) => {
                let mut request = client.prepare(client.agent().post(url), &address, time)?;
                for (name, value) in theirs {
                    request
                        .headers_mut()
                        .into_iter()
                        .for_each(|ours| drop(ours.remove(name)));
                    request = request.header(name, value);
                }
                request
                    .content_type("application/json")
                    .send(body.to_string())
            }
            None => client
                .prepare(client.agent().get(url), &address, time)?
                .call(),
        };
        let response = sent.map_err(|cause| failure::unanswered(&address.server, &cause))?;
        // Passed on, these would blame the client's key, and may quote part of the provider's.
        if matches!(response.status().as_u16(), 300..=399 | 401 | 403) {
            let message = format!(
                "{} answered with the status {}",
                address.server,
                response.status().as_u16()
            );
            return Err(Error::new(
                ErrorCode::ProviderFailed,
                message,
                "Check the provider's address and API key.",
            ));
        }
        Ok(Relayed::new(response))
    }
}

impl Relayed {
    fn new(response: Response<ureq::Body>) -> Self {
        let passed = response.headers().iter().filter(|(name, _)| {
            PASSED_BACK
                .iter()
                .any(|start| name.as_str().starts_with(start))
        });
        Self {
            status: response.status().as_u16(),
            headers: passed
                .filter_map(|(name, value)| {
                    Some((name.as_str().into(), value.to_str().ok()?.into()))
                })
                .collect(),
            body: response
                .into_body()
                .into_with_config()
                .limit(REPLY_BYTES)
                .reader(),
        }
    }

    /// Whether the body is a stream of server-sent events.
    pub fn is_stream(&self) -> bool {
        self.headers
            .iter()
            .any(|(name, kind)| name == "content-type" && kind.starts_with("text/event-stream"))
    }
}

impl Read for Relayed {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.body.read(buffer)
    }
}
