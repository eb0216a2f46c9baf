//! How does the owner's browser sign in?
//!
//! It trades a link's secret, once, for a key that only this process knows. The secret is in the link's fragment,
//! which no log sees, and what stays in a terminal or a browser's history is already spent.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::DefaultBodyLimit;
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use stillso::{ErrorCode, Result, Scope};

use crate::http::{Failure, Server};
use crate::system::fresh_name;

pub(super) struct Link {
    pub secret: String,
    pub key: String,
    /// The space that the pages open on.
    start: Scope,
    spent: AtomicBool,
}

impl Link {
    pub fn new(start: Scope) -> Result<Self> {
        Ok(Self {
            secret: fresh_name::<24>("")?,
            key: fresh_name::<24>("")?,
            start,
            spent: AtomicBool::new(false),
        })
    }

    pub fn routes(self) -> Router<Arc<Server>> {
        let link = Arc::new(self);
        let sign_in = post(async move |secret: String| link.spend(&secret));
        Router::new().route("/ui/sign-in", sign_in.layer(DefaultBodyLimit::max(1024)))
    }

    fn spend(&self, secret: &str) -> Result<Json<Value>, Failure> {
        // Hashes compare in constant time.
        let right = blake3::hash(secret.as_bytes()) == blake3::hash(self.secret.as_bytes());
        if !right || self.spent.swap(true, Ordering::SeqCst) {
            let hint = "A link works once. Run `stillso ui` again for a new one.";
            return Err(Failure::new(
                ErrorCode::Unauthorized,
                "this link is wrong, or has been used",
                hint,
            ));
        }
        Ok(Json(json!({"key": self.key, "start": self.start})))
    }
}
