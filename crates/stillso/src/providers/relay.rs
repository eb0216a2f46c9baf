//! How is a client's own request passed on to a provider?
//!
//! Once and as it is: the client does its own retries, and reads the provider's errors.

use std::io::Read;

use serde_json::Value;
use ureq::http::Response;

use super::client::{Client, Protocol};
use super::{Endpoint, failure};
use crate::model::{Error, ErrorCode, Result};

/// Ends a reply or a stream that would otherwise never end.
const REPLY_BYTES: u64 = 256 << 20;

/// Passes requests on to a server that speaks OpenAI's protocol. Each request names its own model.
pub struct Relay(Client);

/// A provider's reply. Its body is read as it arrives.
#[non_exhaustive]
pub struct Relayed {
    /// The HTTP status. A redirect or a refused key is an error instead.
    pub status: u16,
    /// The `Content-Type` header, to pass on.
    pub content_type: Option<String>,
    /// The `Retry-After` header, to pass on.
    pub retry_after: Option<String>,
    body: ureq::BodyReader<'static>,
}

impl Relay {
    /// Makes no request yet. The endpoint's `model` is not sent.
    pub fn new(endpoint: Endpoint) -> Self {
        Self(Client::new(endpoint, Protocol::OpenAi))
    }

    /// Where requests go.
    pub fn endpoint(&self) -> &Endpoint {
        &self.0.endpoint
    }

    /// `POST chat/completions`.
    pub fn chat(&self, request: &Value) -> Result<Relayed> {
        self.send("chat/completions", Some(request))
    }

    /// `GET models`.
    pub fn models(&self) -> Result<Relayed> {
        self.send("models", None)
    }

    fn send(&self, route: &str, body: Option<&Value>) -> Result<Relayed> {
        let client = &self.0;
        let address = self.0.endpoint.address()?;
        let (url, time) = (client.url(&address, route), client.endpoint.timeout);
        let sent = match body {
            Some(body) => {
                let request = client.prepare(client.agent().post(url), &address, time)?;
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
        let header = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        Self {
            status: response.status().as_u16(),
            content_type: header("content-type"),
            retry_after: header("retry-after"),
            body: response
                .into_body()
                .into_with_config()
                .limit(REPLY_BYTES)
                .reader(),
        }
    }

    /// Whether the body is a stream of server-sent events.
    pub fn is_stream(&self) -> bool {
        self.content_type
            .as_ref()
            .is_some_and(|kind| kind.starts_with("text/event-stream"))
    }
}

impl Read for Relayed {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.body.read(buffer)
    }
}
