//! How does an outbound call leave the process?
//!
//! Through an agent that is made here, for providers and downloads alike. It trusts the system's
//! certificates, and every request has a time-out.

use std::sync::Arc;
use std::time::Duration;

use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Proxy, ProxyProtocol};

use crate::model::{Error, ErrorCode, Result};

/// A server that cannot be reached fails after this, however long its reply may take.
const CONNECT: Duration = Duration::from_secs(20);

/// A client that trusts the system's certificates, and leaves error statuses to its caller.
pub fn agent(timeout: Duration) -> ureq::Agent {
    #[allow(
        deprecated,
        reason = "its successor needs a heavier build, and adds only post-quantum key exchange"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider)
        .build();
    ureq::Agent::config_builder()
        .tls_config(tls)
        .proxy(None)
        .http_status_as_error(false)
        .timeout_connect(Some(timeout.min(CONNECT)))
        .timeout_global(Some(timeout))
        .build()
        .into()
}

/// The proxy that the environment names for an address. The client would take the first variable that is set, whatever
/// the scheme, and would go round a SOCKS proxy.
pub fn proxy_for(address: &Uri) -> Result<Option<Proxy>> {
    if Proxy::try_from_env().is_some_and(|any| any.is_no_proxy(address)) {
        return Ok(None);
    }
    chosen(address.scheme_str().unwrap_or("https"), |name| {
        std::env::var(name).ok()
    })
}

fn chosen(scheme: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Proxy>> {
    let mut names = [scheme, "all"]
        .into_iter()
        .flat_map(|it| [format!("{it}_proxy"), format!("{it}_proxy").to_uppercase()]);
    let Some((name, value)) = names.find_map(|name| {
        variable(&name)
            .filter(|it| !it.is_empty())
            .map(|it| (name, it))
    }) else {
        return Ok(None);
    };
    match Proxy::new(&value) {
        Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => {
            Ok(Some(proxy))
        }
        _ => Err(Error::new(
            ErrorCode::InvalidConfig,
            format!("{name} names no HTTP proxy"),
            "SOCKS is not supported. Name an HTTP proxy, or list the host in NO_PROXY.",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::chosen;

    #[test]
    fn the_proxy_is_the_one_for_the_scheme_and_socks_is_refused() {
        let host = |scheme, set: &[(&str, &str)]| {
            let variable =
                |name: &str| set.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
            chosen(scheme, variable)
                .map(|proxy| proxy.map(|proxy| proxy.host().to_owned()))
                .map_err(|error| error.message)
        };
        let both = [
            ("HTTPS_PROXY", "http://secure:1"),
            ("HTTP_PROXY", "http://plain:1"),
            ("ALL_PROXY", "socks5://other:1"),
        ];
        assert_eq!(host("https", &both), Ok(Some("secure".into())));
        assert_eq!(host("http", &both), Ok(Some("plain".into())));
        assert_eq!(host("http", &both[..1]), Ok(None));
        assert_eq!(
            host("https", &both[1..]),
            Err("ALL_PROXY names no HTTP proxy".into())
        );
    }
}
