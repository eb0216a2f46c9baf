//! Where is a provider, and how is it addressed?
//!
//! Of an address, only the host and port are ever shown: the rest may hold a secret.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use ureq::http::Uri;

use crate::model::{Error, ErrorCode, Result};

/// For one request with its retries, unless the caller sets another.
const USUAL_TIMEOUT: Duration = Duration::from_secs(120);

/// A model behind an HTTP API.
#[derive(Clone)]
#[non_exhaustive]
pub struct Endpoint {
    /// The address that the provider's own clients take, such as `http://localhost:11434/v1`.
    pub base_url: String,
    /// The provider's own name for it, sent with each request.
    pub model: String,
    /// Sent only to `base_url`, and never shown in an error or by `Debug`.
    pub api_key: Option<String>,
    /// More headers for each request, such as a workspace's id. They are kept as close as the key is.
    pub headers: BTreeMap<String, String>,
    /// How long one request may take, its retries included.
    pub timeout: Duration,
    /// How many tokens the model holds, or `None` to ask the server.
    pub context_size: Option<usize>,
}

impl Endpoint {
    /// An endpoint with no key and a time-out of two minutes.
    pub fn new(base_url: impl Into<String>, model: impl Into<String>) -> Self {
        Self {
            base_url: base_url.into(),
            model: model.into(),
            api_key: None,
            headers: BTreeMap::new(),
            timeout: USUAL_TIMEOUT,
            context_size: None,
        }
    }

    pub(super) fn address(&self) -> Result<Address> {
        Address::parse(self.base_url.trim()).ok_or_else(|| {
            let hint = "Write it like https://api.openai.com/v1 or http://localhost:11434/v1.";
            Error::new(
                ErrorCode::InvalidConfig,
                "the provider's base URL is not an HTTP address",
                hint,
            )
        })
    }

    /// The key, without the line break that a file or a paste leaves.
    pub(super) fn key(&self) -> Result<Option<&str>> {
        let key = self
            .api_key
            .as_deref()
            .map(str::trim)
            .filter(|key| !key.is_empty());
        if key.is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            let message = "the provider's API key holds a space or a character that no key has";
            return Err(Error::new(
                ErrorCode::InvalidConfig,
                message,
                "Copy the key again.",
            ));
        }
        Ok(key)
    }
}

impl std::fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Endpoint")
            .field("server", &self.address().ok().map(|address| address.server))
            .field("model", &self.model)
            .field("api_key", &self.api_key.as_ref().map(|_| "hidden"))
            .field("timeout", &self.timeout)
            .field("context_size", &self.context_size)
            .finish()
    }
}

/// A base URL, taken apart.
pub(super) struct Address {
    pub host: String,
    /// The host and port, fit to be shown.
    pub server: String,
    pub secure: bool,
    origin: String,
    path: String,
    query: String,
}

impl Address {
    fn parse(url: &str) -> Option<Self> {
        let uri: Uri = url.parse().ok()?;
        let scheme = uri
            .scheme_str()
            .filter(|scheme| matches!(*scheme, "http" | "https"))?;
        let host = uri
            .host()
            .filter(|host| !host.is_empty())?
            .to_ascii_lowercase();
        Some(Self {
            server: uri
                .port_u16()
                .map_or_else(|| host.clone(), |port| format!("{host}:{port}")),
            host,
            secure: scheme == "https",
            origin: format!("{scheme}://{}", uri.authority()?),
            path: uri.path().trim_end_matches('/').to_owned(),
            query: uri
                .query()
                .map(|query| format!("?{query}"))
                .unwrap_or_default(),
        })
    }

    /// A route under the base URL. A bare host gets the `/v1` that every such server has.
    pub fn under_base(&self, route: &str) -> String {
        let path = if self.path.is_empty() {
            "/v1"
        } else {
            &self.path
        };
        format!("{}{path}/{route}{}", self.origin, self.query)
    }

    /// A route beside `/v1`, whether or not the base URL ends in it.
    pub fn under_root(&self, route: &str) -> String {
        let path = self.path.strip_suffix("/v1").unwrap_or(&self.path);
        format!("{}{path}/{route}{}", self.origin, self.query)
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost"
            || self
                .host
                .trim_matches(['[', ']'])
                .parse()
                .is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    pub fn is_openai(&self) -> bool {
        self.host.ends_with("api.openai.com") || self.host.ends_with(".openai.azure.com")
    }

    pub fn is_anthropic(&self) -> bool {
        self.host == "api.anthropic.com"
    }
}
