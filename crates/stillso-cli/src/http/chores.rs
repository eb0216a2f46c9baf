//! What does a server do between requests, and what does it log of that?
//!
//! The host's workers read the queue and maintain the store, as its owner. The log gets their counts and notices:
//! the rest of a reply is remembered text.

use std::sync::Arc;
use std::time::Duration;

use stillso::ops::{Drain, Drained, Maintain, Maintained, Operation};
use stillso::{Caller, Engine, Error, Result};
use stillso_host::worker::Worker;

/// Picks up what a failed extraction, another process or a dead server left in the queue.
const DRAIN_EVERY: Duration = Duration::from_secs(60);

/// The threads end when this is dropped.
pub(super) struct Chores {
    pub queue: Worker,
    _maintenance: Option<Worker>,
}

impl Chores {
    pub fn start(engine: &Arc<Engine>, maintain_every: Option<Duration>) -> Self {
        let owner = || Caller::owner("server");
        Self {
            queue: Worker::sweeping(engine.clone(), owner(), DRAIN_EVERY, log_reading),
            _maintenance: maintain_every.map(|period| {
                Worker::maintaining(engine.clone(), owner(), period, log_maintenance)
            }),
        }
    }
}

fn log_reading(outcome: Result<Drained>) {
    match outcome {
        Ok(done) => {
            let counts = [
                ("processed", done.processed as u64),
                ("remaining", done.remaining),
                ("llm_calls", done.llm_calls as u64),
            ];
            log_work(Drain::NAME, &counts, &done.notices)
        }
        Err(error) => log_failure(Drain::NAME, &error),
    }
}

fn log_maintenance(outcome: Result<Maintained>) {
    match outcome {
        Ok(done) => {
            let counts = [
                ("spaces", done.spaces),
                ("expired", done.expired),
                ("rolled_up", done.rolled_up),
                ("erased", done.erased),
            ];
            log_work(Maintain::NAME, &counts, &done.notices)
        }
        Err(error) => log_failure(Maintain::NAME, &error),
    }
}

fn log_work(op: &str, counts: &[(&str, u64)], notices: &[String]) {
    let counts: Vec<_> = counts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(name, count)| format!("{name}={count}"))
        .collect();
    if !counts.is_empty() {
        tracing::info!(op, "{}", counts.join(" "));
    }
    for notice in notices {
        tracing::warn!(op, notice = notice.as_str());
    }
}

fn log_failure(op: &str, error: &Error) {
    tracing::warn!(op, code = %error.code, cause = error.message, "background work failed");
}
