//! What does an operator see of a running server?
//!
//! Logs and metrics hold routes, statuses, error codes and times. They hold nothing that a client chose:
//! no name, key, path or text.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use stillso::{Error, ErrorCode};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::{Failure, Server};
use crate::system::off_runtime;

/// The status that is logged for a request whose client left first, as nginx has it.
const HUNG_UP: u16 = 499;

/// The upper bounds of the histogram of durations, in seconds.
const BOUNDS: [f64; 12] = [
    0.001,
    0.0025,
    0.005,
    0.01,
    0.025,
    0.05,
    0.1,
    0.25,
    1.0,
    5.0,
    30.0,
    f64::INFINITY,
];

#[derive(Default)]
pub(super) struct Observations {
    routes: Mutex<BTreeMap<String, Tally>>,
    /// When the store was last asked whether it is up, and its answer.
    health: tokio::sync::Mutex<Option<(Instant, bool)>>,
}

#[derive(Clone, Default)]
struct Tally {
    statuses: BTreeMap<u16, u64>,
    within: [u64; BOUNDS.len()],
    seconds: f64,
}

/// Sends the log to standard error.
pub(super) fn start_log(quiet: bool) {
    // Libraries log the messages that they carry, and a panic may quote the text that caused it.
    let ours = Targets::new().with_target(
        env!("CARGO_CRATE_NAME"),
        if quiet { Level::WARN } else { Level::INFO },
    );
    let lines = tracing_subscriber::fmt::layer()
        .with_target(false)
        .with_writer(std::io::stderr);
    if tracing_subscriber::registry()
        .with(lines)
        .with(ours)
        .try_init()
        .is_ok()
    {
        std::panic::set_hook(Box::new(|panic| {
            tracing::error!(at = panic.location().map(ToString::to_string), "panic")
        }));
    }
}

pub(super) fn routes() -> Router<Arc<Server>> {
    Router::new()
        .route("/health", get(health))
        .route("/metrics", get(metrics))
}

/// Counts and logs a request.
pub(super) async fn watch(
    State(server): State<Arc<Server>>,
    request: Request,
    next: Next,
) -> Response {
    let route = request
        .extensions()
        .get::<MatchedPath>()
        .map_or("unknown", MatchedPath::as_str)
        .to_owned();
    let mut passage = Passage {
        server,
        route,
        start: Instant::now(),
        status: HUNG_UP,
        error: None,
    };
    let mut response = next.run(request).await;
    response
        .headers_mut()
        .entry(header::CACHE_CONTROL)
        .or_insert(HeaderValue::from_static("no-store"));
    response.headers_mut().insert(
        header::X_CONTENT_TYPE_OPTIONS,
        HeaderValue::from_static("nosniff"),
    );
    (passage.status, passage.error) = (
        response.status().as_u16(),
        response.extensions().get().cloned(),
    );
    response
}

/// A request under way. It is counted and logged when it is dropped, as it also is if its client hangs up.
struct Passage {
    server: Arc<Server>,
    route: String,
    start: Instant,
    status: u16,
    error: Option<Error>,
}

impl Drop for Passage {
    fn drop(&mut self) {
        let (route, status, seconds) = (
            self.route.as_str(),
            self.status,
            self.start.elapsed().as_secs_f64(),
        );
        self.server.observations.count(route, status, seconds);
        let ms = (seconds * 1e4).round() / 10.0;
        match &self.error {
            // The message of a 4xx may repeat a field's name, which the client chose.
            Some(error) if status >= 500 => {
                tracing::warn!(route, status, ms, code = %error.code, cause = error.message)
            }
            Some(error) => tracing::info!(route, status, ms, code = %error.code),
            None if matches!(route, "/health" | "/metrics") => {}
            None => tracing::info!(route, status, ms),
        }
    }
}

impl Observations {
    fn count(&self, route: &str, status: u16, seconds: f64) {
        let mut routes = self.routes.lock().unwrap_or_else(PoisonError::into_inner);
        let tally = routes.entry(route.into()).or_default();
        *tally.statuses.entry(status).or_default() += 1;
        tally.seconds += seconds;
        for (count, bound) in tally.within.iter_mut().zip(BOUNDS) {
            *count += u64::from(seconds <= bound);
        }
    }

    /// Prometheus's text format.
    fn write(&self, out: &mut String, in_flight: usize) -> std::fmt::Result {
        let routes = self
            .routes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        let family = |out: &mut String, name, kind, help| {
            writeln!(out, "# HELP {name} {help}\n# TYPE {name} {kind}")
        };

        let name = "stillso_requests_total";
        family(out, name, "counter", "Requests answered.")?;
        for (route, tally) in &routes {
            for (status, count) in &tally.statuses {
                writeln!(
                    out,
                    "{name}{{route=\"{route}\",status=\"{status}\"}} {count}"
                )?;
            }
        }
        let name = "stillso_request_duration_seconds";
        family(
            out,
            name,
            "histogram",
            "Time until the reply's headers were ready.",
        )?;
        for (route, tally) in &routes {
            for (count, bound) in tally.within.iter().zip(BOUNDS) {
                let bound = if bound.is_finite() {
                    bound.to_string()
                } else {
                    "+Inf".into()
                };
                writeln!(
                    out,
                    "{name}_bucket{{route=\"{route}\",le=\"{bound}\"}} {count}"
                )?;
            }
            writeln!(out, "{name}_sum{{route=\"{route}\"}} {}", tally.seconds)?;
            writeln!(
                out,
                "{name}_count{{route=\"{route}\"}} {}",
                tally.statuses.values().sum::<u64>()
            )?;
        }
        let name = "stillso_requests_in_flight";
        family(out, name, "gauge", "Requests being worked on.")?;
        writeln!(out, "{name} {in_flight}")
    }
}

async fn metrics(State(server): State<Arc<Server>>) -> impl IntoResponse {
    let mut text = String::new();
    let in_flight = server.room.taken();
    server
        .observations
        .write(&mut text, in_flight)
        .expect("a string takes any text");
    (
        [(
            header::CONTENT_TYPE,
            "text/plain; version=0.0.4; charset=utf-8",
        )],
        text,
    )
}

async fn health(State(server): State<Arc<Server>>) -> Result<Json<Value>, Failure> {
    // Checks need no key, so those that overlap share one query.
    let (asked, mut last) = (Instant::now(), server.observations.health.lock().await);
    if last.is_none_or(|(answered, _)| answered <= asked) {
        let engine = server.engine.clone();
        let up = off_runtime(move || engine.ping()).await.is_ok();
        *last = Some((Instant::now(), up));
    }
    match *last {
        Some((_, true)) => Ok(Json(
            json!({"ok": true, "version": env!("CARGO_PKG_VERSION")}),
        )),
        _ => Err(Failure::new(
            ErrorCode::Unavailable,
            "the store does not answer",
            "Check the database.",
        )),
    }
}
