//! Which files make up the pages, and what may they do in a browser?
//!
//! They are compiled in. Their policy lets them load only each other, and Trusted Types make the browser refuse
//! any string as markup, so remembered text stays text even if a page has a mistake.

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderName, header};
use axum::response::{IntoResponse, Redirect};
use axum::routing::get;

use crate::http::Server;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
    trusted-types 'none'";

macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files! {
    "index.html" "icon.svg" "base.css" "controls.css" "drawings.css" "pages.css"
    "actions.js" "api.js" "bulk.js" "chart.js" "dom.js" "edit.js" "fact.js" "filter.js" "format.js" "found.js"
    "icons.js" "main.js" "outcome.js" "overlays.js" "place.js" "remember.js" "rights.js" "selection.js" "shell.js"
    "tidy.js" "toolbar.js" "tree.js" "turn.js" "turn-search.js" "widgets.js"
    "pages/audit.js" "pages/document.js" "pages/documents.js" "pages/facts.js" "pages/graph.js" "pages/item.js"
    "pages/notes.js" "pages/overview.js" "pages/prompt.js" "pages/review.js" "pages/session.js" "pages/sessions.js"
    "pages/sign-in.js" "pages/slot.js" "pages/spaces.js" "pages/timeline.js"
};

pub(super) fn routes() -> Router<Arc<Server>> {
    // Every address is relative, so a proxy may put the server under a prefix.
    let home = get(async || Redirect::temporary("ui/"));
    FILES.iter().fold(
        Router::new().route("/", home.clone()).route("/ui", home),
        |router, &(name, text)| {
            let path = format!("/ui/{}", name.trim_end_matches("index.html"));
            router.route(&path, get(async move || file(name, text)))
        },
    )
}

fn file(name: &str, text: &'static str) -> impl IntoResponse {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (
            HeaderName::from_static("cross-origin-resource-policy"),
            "same-origin",
        ),
    ];
    (headers, text)
}
