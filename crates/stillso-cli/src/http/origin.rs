//! Was this request made by another site's page?
//!
//! A browser says where a request comes from, and such a request is refused whatever key it holds. Clients that
//! are not browsers say nothing, and pass.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::Method;
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::Response;
use stillso::ErrorCode;

use super::{Failure, Server, header_text};

pub(super) async fn guard(
    State(server): State<Arc<Server>>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    check(&request, server.settings.loopback_only)?;
    Ok(next.run(request).await)
}

fn check(request: &Request, loopback_only: bool) -> Result<(), Failure> {
    let header = |name| header_text(request.headers(), name);
    let host = header("Host")?
        .or_else(|| request.uri().authority().map(Authority::to_string))
        .unwrap_or_default();
    // A site can point its own name at 127.0.0.1, and then counts as this origin. The port may differ in a tunnel.
    let loopback = || {
        host.parse::<Authority>()
            .is_ok_and(|host| matches!(host.host(), "127.0.0.1" | "localhost"))
    };
    if loopback_only && !loopback() {
        return Err(Failure::new(
            ErrorCode::Forbidden,
            "the request names another host",
            "Use 127.0.0.1.",
        ));
    }
    let ours = match (header("Sec-Fetch-Site")?, header("Origin")?) {
        // This one stays right behind a proxy that rewrites Host.
        (Some(site), _) => matches!(site.as_str(), "same-origin" | "none"),
        (None, Some(origin)) => origin
            .split_once("://")
            .is_some_and(|(_, from)| from.eq_ignore_ascii_case(&host)),
        (None, None) => true,
    };
    let follows_link =
        request.method() == Method::GET && header("Sec-Fetch-Dest")?.as_deref() == Some("document");
    if !ours && !follows_link {
        let hint = "Call the server from your backend, or serve your pages from its origin.";
        return Err(Failure::new(
            ErrorCode::Forbidden,
            "the request comes from another origin",
            hint,
        ));
    }
    Ok(())
}
