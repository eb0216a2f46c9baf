//! How far is the database's certificate trusted?
//!
//! `sslmode` means what it does to libpq: `prefer` and `require` encrypt without checking the certificate,
//! unless `sslrootcert` names one. `verify-ca` is as strict as `verify-full`.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{
    WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use rustls_platform_verifier::BuilderVerifierExt;

use crate::model::{Error, ErrorCode, Result};

/// The URL without the options that the driver does not know, and the TLS that they ask for.
pub(super) fn configure(url: &str) -> Result<(String, Arc<ClientConfig>)> {
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let (mut kept, mut verify, mut root) = (Vec::new(), false, None);
    for option in query.split('&').filter(|option| !option.is_empty()) {
        match option.split_once('=') {
            Some(("sslmode", "verify-ca" | "verify-full")) => verify = true,
            Some(("sslrootcert", "system")) => verify = true,
            Some(("sslrootcert", path)) => {
                root = Some(percent_decode_str(path).decode_utf8().map_err(wrong)?)
            }
            _ => kept.push(option),
        }
    }
    kept.extend(verify.then_some("sslmode=require"));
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
    let url = if kept.is_empty() {
        address.into()
    } else {
        format!("{address}?{}", kept.join("&"))
    };
    Ok((url, Arc::new(builder.with_no_client_auth())))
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
        "Check `sslrootcert` in the URL.",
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
