//! How does a person see and correct what is remembered?
//!
//! The inspector is a set of static pages that call `POST /v1/<op>` with a bearer key, as any client does. It has
//! no power of its own and sets no cookie, so a page can do only what its key's role allows.

mod assets;
pub(crate) mod command;
mod link;
mod story;

use std::sync::Arc;

use axum::routing::post;
use axum::{Json, Router};
use stillso::Caller;

use crate::http::{Server, Visit};

/// The pages, and the route that tells them whom a key stands for.
pub(crate) fn routes() -> Router<Arc<Server>> {
    assets::routes().route("/ui/caller", post(caller))
}

async fn caller(visit: Visit) -> Json<Caller> {
    Json(visit.caller)
}
