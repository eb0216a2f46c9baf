//! How does an outbound call leave the process?
//!
//! Through an agent that is made here, for providers and downloads alike. It trusts the system's
//! certificates, and every request has a time-out.

use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

/// A server that cannot be reached fails after this, however long its reply may take.
const CONNECT: Duration = Duration::from_secs(20);

/// A client that trusts the system's certificates, and leaves error statuses to its caller.
pub(crate) fn agent(timeout: Duration) -> ureq::Agent {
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
        .http_status_as_error(false)
        .timeout_connect(Some(timeout.min(CONNECT)))
        .timeout_global(Some(timeout))
        .build()
        .into()
}
