//! What does an operator see of a running server?
//!
//! Logs and metrics hold routes, statuses, error codes, times and counts, and each request's random id. They hold nothing that a client chose:
//! no name, key, path or text.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use stillso::{Error, ErrorCode, Gauges};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::{Failure, Server};
use crate::system::{fresh_name, off_runtime};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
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
    health: Latest<()>,
    gauges: Latest<Gauges>,
}

/// When the store was last asked something, and its answer if it gave one.
type Latest<T> = tokio::sync::Mutex<Option<(Instant, Option<T>)>>;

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
    let id = fresh_name::<8>("").unwrap_or_default();
    let mut passage = Passage {
        id: id.clone(),
        server,
        route,
        start: Instant::now(),
        status: HUNG_UP,
        error: None,
    };
    let mut response = next.run(request).await;
    if let Some(error) = response.extensions().get::<Error>() {
        let mut error = json!(error);
        error["request_id"] = id.as_str().into();
        *response.body_mut() = json!({"error": error}).to_string().into();
        response.headers_mut().remove(header::CONTENT_LENGTH);
    }
    response
        .headers_mut()
        .extend(HeaderValue::try_from(id).map(|id| (REQUEST_ID, id)));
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
    id: String,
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
        let (ms, id) = ((seconds * 1e4).round() / 10.0, self.id.as_str());
        match &self.error {
            // The message of a 4xx may repeat a field's name, which the client chose.
            Some(error) if status >= 500 => {
                tracing::warn!(route, status, ms, code = %error.code, cause = error.message, id)
            }
            Some(error) => tracing::info!(route, status, ms, code = %error.code, id),
            None if matches!(route, "/health" | "/metrics") => {}
            None => tracing::info!(route, status, ms, id),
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
    fn write(
        &self,
        out: &mut String,
        in_flight: usize,
        gauges: Option<Gauges>,
    ) -> std::fmt::Result {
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
        writeln!(out, "{name} {in_flight}")?;
        // While the store is away these are absent, and not zero.
        let Some(gauges) = gauges else { return Ok(()) };
        for (name, kind, help, value) in [
            (
                "stillso_queued_messages",
                "gauge",
                "Texts that wait to be read.",
                gauges.queued,
            ),
            (
                "stillso_open_flags",
                "gauge",
                "Flags that wait to be resolved.",
                gauges.flags,
            ),
            (
                "stillso_store_bytes",
                "gauge",
                "The size of the store.",
                gauges.bytes,
            ),
            (
                "stillso_failed_extractions_total",
                "counter",
                "Failures of the LLM to read.",
                gauges.failed_extractions,
            ),
            (
                "stillso_llm_input_tokens_total",
                "counter",
                "Tokens of our own prompts.",
                gauges.tokens_read,
            ),
            (
                "stillso_llm_output_tokens_total",
                "counter",
                "Tokens of their replies.",
                gauges.tokens_written,
            ),
        ] {
            family(out, name, kind, help)?;
            writeln!(out, "{name} {value}")?;
        }
        Ok(())
    }
}

async fn metrics(State(server): State<Arc<Server>>) -> impl IntoResponse {
    let mut text = String::new();
    let in_flight = server.room.taken();
    let engine = server.engine.clone();
    let gauges = shared(&server.observations.gauges, move || engine.gauges()).await;
    server
        .observations
        .write(&mut text, in_flight, gauges)
        .expect("a string takes any text");
    (
        [(
            header::CONTENT_TYPE,
            "text/plain; version=0.0.4; charset=utf-8",
        )],
        text,
    )
}

/// These routes need no key, so requests that overlap share one query.
async fn shared<T: Copy + Send + 'static>(
    latest: &Latest<T>,
    ask: impl FnOnce() -> stillso::Result<T> + Send + 'static,
) -> Option<T> {
    let (asked, mut last) = (Instant::now(), latest.lock().await);
    if last.is_none_or(|(answered, _)| answered <= asked) {
        let answer = off_runtime(ask).await.ok();
        *last = Some((Instant::now(), answer));
    }
    last.and_then(|(_, answer)| answer)
}

async fn health(State(server): State<Arc<Server>>) -> Result<Json<Value>, Failure> {
    let engine = server.engine.clone();
    match shared(&server.observations.health, move || engine.ping()).await {
        Some(()) => Ok(Json(
            json!({"ok": true, "version": env!("CARGO_PKG_VERSION")}),
        )),
        _ => Err(Failure::new(
            ErrorCode::Unavailable,
            "the store does not answer",
            "Check the database.",
        )),
    }
}
