//! Who reads the text that a write with `wait: false` has left in the queue?
//!
//! One thread. The queue is stored, so work that it does not reach is there for the next process.

use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use serde_json::{Value, json};
use stillso::{Caller, Engine, Result};

/// Runs `drain` for the spaces that it is told of. Dropping it waits for that work.
pub struct Drainer {
    worker: Option<(mpsc::Sender<Value>, JoinHandle<()>)>,
    process: u32,
}

impl Drainer {
    pub fn start(engine: Arc<Engine>, caller: Caller) -> Self {
        let (sender, receiver) = mpsc::channel::<Value>();
        let thread = std::thread::spawn(move || {
            while let Ok(first) = receiver.recv() {
                let mut spaces: Vec<_> = [first].into_iter().chain(receiver.try_iter()).collect();
                spaces.dedup();
                for space in spaces {
                    if let Err(error) = drain(&engine, &caller, space, crate::render::asides) {
                        crate::terminal::notice(&format!(
                            "queued text is kept, and not yet read: {error}"
                        ));
                    }
                }
            }
        });
        Self {
            worker: Some((sender, thread)),
            process: std::process::id(),
        }
    }

    /// The space that `request` leaves queued work in, if it does.
    pub fn space_of(request: &Value) -> Option<Value> {
        let fields = ["tenant", "user", "agent", "run", "shared"].into_iter();
        (request["wait"] == false)
            .then(|| fields.map(|name| (name, request[name].clone())).collect())
    }

    pub fn wake(&self, space: Value) {
        if let Some((sender, _)) = &self.worker {
            drop(sender.send(space));
        }
    }
}

impl Drop for Drainer {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            // A forked child has the handle, but not the thread.
            std::mem::forget(self.worker.take());
        } else if let Some((sender, thread)) = self.worker.take() {
            drop(sender);
            drop(thread.join());
        }
    }
}

/// Reads the queue of the user that `space` names, until it is empty or what is left has failed. `each` gets each reply.
pub(crate) fn drain(
    engine: &Engine,
    caller: &Caller,
    mut space: Value,
    mut each: impl FnMut(&Value),
) -> Result<()> {
    space["limit"] = json!(48);
    // With no user, `drain` would read the queues of the whole tenant.
    if space["user"].is_null() && space["shared"] != true {
        space["user"] = "default".into();
    }
    loop {
        let reply = engine.call(caller, "drain", space.clone())?;
        each(&reply);
        if reply["processed"] == 0 || reply["remaining"] == 0 {
            return Ok(());
        }
    }
}
