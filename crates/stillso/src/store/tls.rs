//! How far is the database's certificate trusted?
//!
//! `sslmode` means what it does to libpq: `prefer` and `require` encrypt without checking the certificate,
//! unless `sslrootcert` names one. `verify-ca` is as strict as `verify-full`.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{
    WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use rustls_platform_verifier::BuilderVerifierExt;

use super::Conninfo;
use crate::model::{Error, ErrorCode, Result};

/// Takes out the parameters that the driver does not know, and gives the TLS that they ask for.
pub(super) fn configure(given: &mut Conninfo) -> Result<Arc<ClientConfig>> {
    let (mode, root) = (
        given.take("sslmode").unwrap_or_default(),
        given.take("sslrootcert"),
    );
    let verify = mode.starts_with("verify-") || root.as_deref() == Some("system");
    let root = root.filter(|root| root != "system");
    let is_local = given.get("hostaddr").is_none()
        && given
            .get("host")
            .is_some_and(|hosts| hosts.split(',').all(|host| host.starts_with('/')));
    given.fill(
        "sslmode",
        match mode.as_str() {
            // A server offers no TLS on its socket.
            _ if is_local => "disable",
            "verify-ca" | "verify-full" => "require",
            _ if verify => "require",
            "" | "allow" => "prefer",
            other => other,
        },
    );
    if given
        .take("gssencmode")
        .is_some_and(|mode| mode == "require")
    {
        return Err(wrong("GSSAPI encryption is not supported"));
    }
    #[allow(
        deprecated,
        reason = "its successor needs a heavier build, and adds only post-quantum key exchange"
    )]
    let provider = Arc::new(ring::default_provider());
    let unchecked = Arc::new(AnyCertificate(provider.signature_verification_algorithms));
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(wrong)?;
    let builder = match root {
        Some(path) => builder.with_root_certificates(roots(&path)?),
        None if verify => builder.with_platform_verifier().map_err(wrong)?,
        None => builder
            .dangerous()
            .with_custom_certificate_verifier(unchecked),
    };
    Ok(Arc::new(
        match (given.take("sslcert"), given.take("sslkey")) {
            (None, None) => builder.with_no_client_auth(),
            (Some(certificate), Some(key)) => {
                let chain = CertificateDer::pem_file_iter(certificate)
                    .and_then(Iterator::collect)
                    .map_err(wrong)?;
                builder
                    .with_client_auth_cert(chain, PrivateKeyDer::from_pem_file(key).map_err(wrong)?)
                    .map_err(wrong)?
            }
            _ => return Err(wrong("`sslcert` and `sslkey` go together")),
        },
    ))
}

fn roots(path: &str) -> Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_file_iter(path).map_err(wrong)? {
        roots.add(certificate.map_err(wrong)?).map_err(wrong)?;
    }
    Ok(roots)
}

fn wrong(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::InvalidConfig,
        format!("TLS could not be set up: {cause}"),
        "Check the `ssl` parameters of the store's URL, and the PGSSL variables.",
    )
}

#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
