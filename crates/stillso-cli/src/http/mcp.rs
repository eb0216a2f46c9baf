//! How is MCP served at `/mcp`?
//!
//! Each request stands alone, so any server can answer it. Its key and headers fix the space.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, header};
use axum::response::Response;
use axum::routing::post;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use stillso::{Error, ErrorCode, Result};

use super::{Failure, Server, Visit, header_scope, header_text};
use crate::mcp::{Connection, default_session};

pub(super) fn routes() -> Router<Arc<Server>> {
    Router::new().route("/mcp", post(handle))
}

async fn handle(visit: Visit, request: Request) -> Result<Response, Failure> {
    let (parts, body) = request.into_parts();
    let bytes = visit.bytes(body).await?;
    let bytes = visit
        .work(move |_, _| stillso_host::json::mended("the body", &bytes))
        .await?;
    let connection = connect(&visit, &parts.headers)?;
    // A page that rebinds a host name has no key, so any host name will do.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(visit.server.settings.max_body);
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(connection.clone()), sessions, config);
    let response = service
        .handle(Request::from_parts(parts, Body::from(bytes)))
        .await
        .map(Body::new);

    // The transport refuses in plain text what it cannot answer in JSON-RPC.
    let is_json = response
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind == "application/json");
    if response.status().is_client_error() && !is_json {
        let hint = "Send JSON-RPC as application/json, with `Accept: application/json, text/event-stream`.";
        let failure = Failure::new(
            ErrorCode::InvalidRequest,
            "this is not an MCP request",
            hint,
        );
        return Err(failure.with_status(response.status()));
    }
    Ok(response)
}

fn connect(visit: &Visit, headers: &HeaderMap) -> Result<Connection> {
    let scope = header_scope(headers)?;
    match (&visit.caller.user, &scope.user) {
        (None, None) => {
            return Err(Error::invalid(
                "this key serves many users, and the request names none",
                "Send X-Stillso-User.",
            ));
        }
        (Some(bound), Some(asked)) if bound != asked => {
            let hint = "Leave X-Stillso-User out.";
            return Err(Error::new(
                ErrorCode::Forbidden,
                "this key is bound to another user",
                hint,
            ));
        }
        _ => {}
    }
    let session =
        header_text(headers, "X-Stillso-Session")?.unwrap_or_else(|| default_session(&scope));
    let held = visit.clone();
    let call = move |caller: &_, op: &str, request| {
        held.seat
            .run(|| held.server.engine.call(caller, op, request))
    };
    Ok(Connection::new(
        call,
        visit.caller.clone(),
        scope,
        session,
        visit.server.settings.all_tools,
    ))
}
