//! How does an outbound call leave the process?

use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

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
        .timeout_connect(Some(timeout.min(Duration::from_secs(20))))
        .timeout_global(Some(timeout))
        .build()
        .into()
}
