//! How is the engine served over HTTP?
//!
//! A file of routes has a function `routes() -> Router<Arc<Server>>`, which [`router`] merges. A handler gets
//! authentication and the limits by taking a [`Visit`], and the error shape by returning a [`Failure`]. The
//! engine blocks, so it is opened, called and dropped outside the runtime's threads.

mod chores;
pub(crate) mod command;
mod failure;
mod listen;
mod mcp;
mod observe;
mod openapi;
mod operations;
mod origin;
mod rate;
mod seats;
mod visit;

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::{StatusCode, Uri};
pub(crate) use failure::Failure;
pub(crate) use seats::Seat;
use seats::Seats;
use stillso::{Caller, Engine, Error, ErrorCode, Result};
use tokio::sync::Semaphore;
pub(crate) use visit::{Visit, header_scope, header_text};

/// How a server behaves.
pub(crate) struct Settings {
    /// Bytes in a request's body.
    pub max_body: usize,
    pub max_concurrent: u16,
    /// Requests a minute for each key. 0 is no limit.
    pub rate_limit: u32,
    pub maintain_every: Option<Duration>,
    /// How long requests may take to finish once the server is told to stop.
    pub grace: Duration,
    /// How long a connection may be idle, or take over a request's headers.
    pub header_timeout: Duration,
    /// Whether `/mcp` offers every operation.
    pub all_tools: bool,
    /// Whether to log failures of the server alone.
    pub quiet: bool,
    /// The BLAKE3 hash of a key that only this process knows, and whom it stands for.
    pub local_key: Option<(blake3::Hash, Caller)>,
    /// Whether to refuse every `Host` but this machine's own.
    pub loopback_only: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_body: 2 * stillso::limits::DOCUMENT,
            max_concurrent: 128,
            rate_limit: 60_000,
            maintain_every: None,
            grace: Duration::from_secs(25),
            header_timeout: Duration::from_secs(30),
            all_tools: false,
            quiet: false,
            local_key: None,
            loopback_only: false,
        }
    }
}

/// What all requests share. None of it outlives the process, or needs to.
pub(crate) struct Server {
    pub settings: Settings,
    engine: Arc<Engine>,
    /// Bounds the keys that are being checked, which belong to no tenant yet.
    doorway: Arc<Semaphore>,
    room: Arc<Seats>,
    /// The part of the room that requests which wait for a provider may fill.
    long_stays: Arc<Seats>,
    rates: rate::Rates,
    observations: observe::Observations,
    chores: chores::Chores,
}

fn router(server: Arc<Server>, more: Router<Arc<Server>>) -> Router {
    let routes = more
        .merge(operations::routes())
        .merge(openapi::routes())
        .merge(observe::routes())
        .merge(mcp::routes())
        .fallback(no_such_path)
        .method_not_allowed_fallback(no_such_method)
        .layer(axum::middleware::from_fn_with_state(
            server.clone(),
            origin::guard,
        ))
        .layer(axum::middleware::from_fn_with_state(
            server.clone(),
            observe::watch,
        ))
        .with_state(server);
    Router::new()
        .fallback_service(routes)
        .layer(axum::middleware::map_request(set_anthropic_apart))
}

/// Anthropic's `/v1/messages` has the path of an operation. Its clients always send their version, which tells the two apart.
async fn set_anthropic_apart(mut request: Request) -> Request {
    if request.headers().contains_key("anthropic-version")
        && request.uri().path().starts_with("/v1/")
        && let Ok(uri) = format!("/anthropic{}", request.uri().path()).parse()
    {
        *request.uri_mut() = uri;
    }
    request
}

async fn no_such_path(uri: Uri) -> Failure {
    if !uri.path().starts_with("/v1/") {
        return Failure::new(
            ErrorCode::NotFound,
            "there is no such path",
            "See /openapi.json.",
        );
    }
    let names: Vec<_> = operations::served().map(|op| op.name).collect();
    let hint = format!("Use one of: {}.", names.join(", "));
    Failure::new(
        ErrorCode::UnknownOperation,
        "the server has no such operation",
        hint,
    )
}

async fn no_such_method() -> Failure {
    Failure::new(
        ErrorCode::InvalidRequest,
        "this path does not take that method",
        "See the Allow header.",
    )
    .with_status(StatusCode::METHOD_NOT_ALLOWED)
}

pub(crate) fn bind(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address).map_err(|cause| {
        let hint = "Give --listen a free address, such as 127.0.0.1:8080. Port 0 picks one.";
        Error::new(
            ErrorCode::InvalidConfig,
            format!("cannot listen on {address}: {cause}"),
            hint,
        )
    })
}

/// Serves the usual routes and `more` until SIGINT or SIGTERM.
pub(crate) fn serve(
    engine: Arc<Engine>,
    listener: TcpListener,
    settings: Settings,
    more: Router<Arc<Server>>,
) -> Result<()> {
    observe::start_log(settings.quiet);
    let server = Arc::new(Server {
        doorway: Arc::new(Semaphore::new(settings.max_concurrent.into())),
        room: Seats::new(settings.max_concurrent.into()),
        long_stays: Seats::new((usize::from(settings.max_concurrent) * 3 / 4).max(1)),
        rates: rate::Rates::new(settings.rate_limit),
        observations: observe::Observations::default(),
        chores: chores::Chores::start(&engine, settings.maintain_every),
        engine,
        settings,
    });
    let failed = |cause| {
        Error::new(
            ErrorCode::Io,
            format!("the server failed: {cause}"),
            "Check the system's limits.",
        )
    };
    let runtime = tokio::runtime::Runtime::new().map_err(failed)?;
    let result = runtime.block_on(listen::accept(
        listener,
        router(server.clone(), more),
        &server.settings,
    ));
    runtime.shutdown_timeout(Duration::from_secs(1));
    result.map_err(failed)
}
