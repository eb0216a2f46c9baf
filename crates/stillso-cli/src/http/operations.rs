//! How is an operation called over HTTP?
//!
//! Each row of the table is a route, `POST /v1/<op>`, but for those that reach the whole store.

use std::sync::Arc;

use axum::body::Body;
use axum::http::HeaderMap;
use axum::routing::post;
use axum::{Json, Router};
use serde_json::Value;
use stillso::Error;
use stillso::ops::{OPERATIONS, OperationInfo, Reach};

use super::{Failure, Server, Visit, header_text};

pub(super) fn served() -> impl Iterator<Item = &'static OperationInfo> {
    OPERATIONS.iter().filter(|op| op.reach != Reach::Store)
}

pub(super) fn routes() -> Router<Arc<Server>> {
    served().fold(Router::new(), |router, op| {
        router.route(
            &format!("/v1/{}", op.name),
            post(move |visit, headers, body| call(op, visit, headers, body)),
        )
    })
}

async fn call(
    op: &OperationInfo,
    visit: Visit,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Value>, Failure> {
    let mut request = visit.json(body).await?;
    if let Some(key) = header_text(&headers, "Idempotency-Key")? {
        let field = request.insert("idempotency_key".into(), key.as_str().into());
        if field.is_some_and(|field| !field.is_null() && field != key) {
            return Err(Error::invalid(
                "Idempotency-Key and `idempotency_key` differ",
                "Send one of them.",
            )
            .into());
        }
    }
    Ok(Json(visit.call(op.name, request.into()).await?))
}
