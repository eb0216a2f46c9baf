//! Who does the work that no request waits for?
//!
//! Two threads run `drain` and `maintain` as the store's owner. The queue and the lease are in the store, so
//! any server may do any server's work, and stopping at any moment loses none.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use stillso::{Caller, Engine};

/// Picks up what a failed extraction, another process or a dead server left in the queue.
const DRAIN_EVERY: Duration = Duration::from_secs(60);

/// The threads end when this is dropped.
pub(super) struct Worker {
    drain: SyncSender<()>,
    _maintain: Option<SyncSender<()>>,
}

impl Worker {
    pub fn start(engine: &Arc<Engine>, maintain_every: Option<Duration>) -> Self {
        let every = |op, period| {
            let ((bell, rings), engine) = (sync_channel(1), engine.clone());
            std::thread::spawn(move || repeat(&engine, op, period, &rings));
            bell
        };
        Self {
            drain: every("drain", DRAIN_EVERY),
            _maintain: maintain_every.map(|period| every("maintain", period)),
        }
    }

    /// Has the queue drained soon. If the bell is full, a run that will see this work is already due.
    pub fn wake(&self) {
        self.drain.try_send(()).ok();
    }
}

fn repeat(engine: &Engine, op: &str, period: Duration, rings: &Receiver<()>) {
    let owner = Caller::owner("server");
    loop {
        let start = Instant::now();
        match engine.call(&owner, op, json!({"all": true})) {
            Ok(reply) => report(op, &reply),
            Err(error) => {
                tracing::warn!(op, code = %error.code, cause = error.message, "background work failed")
            }
        }
        // A run that outlasts its period is still followed by a rest.
        if rings.recv_timeout(period.saturating_sub(start.elapsed()).max(period / 2))
            == Err(RecvTimeoutError::Disconnected)
        {
            return;
        }
    }
}

/// Logs a reply's counts and notices. The rest of it is remembered text.
fn report(op: &str, reply: &Value) {
    let fields = reply.as_object().into_iter().flatten();
    let counts = fields
        .filter_map(|(name, count)| Some(format!("{name}={}", count.as_u64().filter(|&n| n > 0)?)));
    let counts = counts.collect::<Vec<_>>().join(" ");
    if !counts.is_empty() {
        tracing::info!(op, "{counts}");
    }
    for notice in reply["notices"].as_array().into_iter().flatten() {
        tracing::warn!(op, notice = notice.as_str());
    }
}
