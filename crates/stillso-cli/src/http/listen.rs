//! How are connections taken, and when are they let go?
//!
//! One that is slow to send a request's headers is closed, and so is an idle one. At SIGINT or SIGTERM no more are
//! taken, and those that are open have a while to finish.

use std::net::TcpListener;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;

use super::Settings;

pub(super) async fn accept(
    listener: TcpListener,
    router: Router,
    settings: &Settings,
) -> std::io::Result<()> {
    let (stop, address) = (stop_signal()?, listener.local_addr()?);
    listener.set_nonblocking(true)?;
    let (mut listener, mut stop) = (
        tokio::net::TcpListener::from_std(listener)?,
        std::pin::pin!(stop),
    );
    let (open, mut http) = (GracefulShutdown::new(), http1::Builder::new());
    http.timer(TokioTimer::new())
        .header_read_timeout(settings.header_timeout);
    tracing::info!("listening on http://{address}");
    loop {
        let (stream, _) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stop => break,
        };
        drop(stream.set_nodelay(true));
        tokio::spawn(open.watch(http.serve_connection(
            TokioIo::new(stream),
            TowerToHyperService::new(router.clone()),
        )));
    }
    drop(listener);
    tracing::info!("stopping");
    if tokio::time::timeout(settings.grace, open.shutdown())
        .await
        .is_err()
    {
        tracing::warn!("stopped with requests unfinished");
    }
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
