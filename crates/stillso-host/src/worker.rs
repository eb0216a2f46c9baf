//! Who does the work that no request waits for?
//!
//! A [`Worker`] is one thread that works, rests until it is woken or its period is over, and works again. It reads
//! the text that a write with `wait: false` has left in the queue, or it maintains the store. The queue and the
//! lease are stored, so any process may do any other's work, and stopping at any moment loses none.
//!
//! A worker prints nothing. Whoever starts it says how each outcome is reported.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde_json::Value;
use stillso::ops::{Drain, Drained, Maintain, Maintained};
use stillso::{Caller, Engine, Result, Scope, limits};

/// Texts in one call of `drain`: whole steps of the queue, and few enough that progress is told often.
const TEXTS_A_CALL: usize = 4 * limits::QUEUE_STEP;

/// A thread that works in the background, and ends when this is dropped.
pub struct Worker {
    /// `None` once it is being dropped.
    thread: Option<Thread>,
    /// The process that has the thread.
    process: u32,
}

struct Thread {
    /// It holds one ring. If it is full, a run that will see any new work is already due.
    bell: SyncSender<()>,
    /// For a worker that reads only the spaces that it is told of. Only such a one is waited for.
    spaces: Option<Sender<Scope>>,
    handle: JoinHandle<()>,
}

impl Worker {
    /// Reads the queues of the spaces that it is woken for. Dropping it waits for that work.
    pub fn on_demand(
        engine: Arc<Engine>,
        caller: Caller,
        report: impl Fn(Result<Drained>) + Send + 'static,
    ) -> Self {
        let (spaces, named) = channel();
        Self::start(None, Some(spaces), move || {
            let mut due: Vec<Scope> = named.try_iter().collect();
            due.dedup();
            for space in due {
                let each = |step| report(Ok(step));
                if let Err(error) = drain(&engine, &caller, &space, Failed::Wait, each) {
                    report(Err(error));
                }
            }
        })
    }

    /// Reads every tenant's queues: now, when it is woken, and once in each `period`. `owner` must own the store.
    pub fn sweeping(
        engine: Arc<Engine>,
        owner: Caller,
        period: Duration,
        report: impl Fn(Result<Drained>) + Send + 'static,
    ) -> Self {
        let mut request = Drain::default();
        request.all = true;
        Self::start(Some(period), None, move || {
            report(engine.run(&owner, &Scope::default(), &request))
        })
    }

    /// Maintains every space: now, and once in each `period`. `owner` must own the store.
    pub fn maintaining(
        engine: Arc<Engine>,
        owner: Caller,
        period: Duration,
        report: impl Fn(Result<Maintained>) + Send + 'static,
    ) -> Self {
        let mut request = Maintain::default();
        request.all = true;
        Self::start(Some(period), None, move || {
            report(engine.run(&owner, &Scope::default(), &request))
        })
    }

    fn start(
        period: Option<Duration>,
        spaces: Option<Sender<Scope>>,
        work: impl Fn() + Send + 'static,
    ) -> Self {
        let (bell, rings) = sync_channel(1);
        let handle = std::thread::spawn(move || {
            loop {
                let start = Instant::now();
                work();
                let dropped = match period {
                    None => rings.recv().is_err(),
                    Some(period) => {
                        // A run that outlasts its period is still followed by a rest.
                        let rest = period.saturating_sub(start.elapsed()).max(period / 2);
                        rings.recv_timeout(rest) == Err(RecvTimeoutError::Disconnected)
                    }
                };
                if dropped {
                    return;
                }
            }
        });
        Self {
            thread: Some(Thread {
                bell,
                spaces,
                handle,
            }),
            process: std::process::id(),
        }
    }

    /// Has the queue of `space` read soon.
    pub fn wake(&self, space: &Scope) {
        let Some(thread) = &self.thread else { return };
        if let Some(spaces) = &thread.spaces {
            // A queue is the whole space's, and these belong to one write.
            let mut space = space.clone();
            (space.project, space.idempotency_key) = (None, None);
            drop(spaces.send(space));
        }
        thread.bell.try_send(()).ok();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            // A forked child has the handle, but not the thread.
            std::mem::forget(self.thread.take());
        } else if let Some(Thread {
            bell,
            spaces,
            handle,
        }) = self.thread.take()
        {
            drop(bell);
            if spaces.is_some() {
                drop(handle.join());
            }
        }
    }
}

/// The space that a request in JSON leaves queued work in, if it does.
pub fn queued_in(request: &Value) -> Option<Scope> {
    (request["wait"] == false).then(|| space_of(request))
}

/// The space that a request in JSON names.
pub fn space_of(request: &Value) -> Scope {
    let name = |field: &str| request[field].as_str().map(String::from);
    let mut space = Scope::default();
    (space.tenant, space.user) = (name("tenant"), name("user"));
    (space.agent, space.run) = (name("agent"), name("run"));
    (space.project, space.shared) = (name("project"), request["shared"] == true);
    space
}

/// What becomes of texts whose reading has failed before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failed {
    /// They are left until their pause is over.
    Wait,
    /// They are tried again now.
    Retry,
}

/// Reads the queue of the user that `space` names, on this thread, until it is empty or what is left has failed.
/// `each` gets each reply.
pub fn drain(
    engine: &Engine,
    caller: &Caller,
    space: &Scope,
    failed: Failed,
    each: impl FnMut(Drained),
) -> Result<()> {
    let mut space = space.clone();
    // With no user, `drain` would read the queues of the whole tenant.
    if !space.shared {
        space.user.get_or_insert_with(|| Scope::DEFAULT_NAME.into());
    }
    drain_by(|request| engine.run(caller, &space, request), failed, each)
}

/// The same, by whatever `run` sends the requests to.
pub fn drain_by(
    run: impl Fn(&Drain) -> Result<Drained>,
    failed: Failed,
    mut each: impl FnMut(Drained),
) -> Result<()> {
    let mut request = Drain::default();
    (request.limit, request.retry) = (Some(TEXTS_A_CALL), failed == Failed::Retry);
    loop {
        let reply = run(&request)?;
        let done = reply.processed == 0 || reply.remaining == 0;
        each(reply);
        if done {
            return Ok(());
        }
    }
}
