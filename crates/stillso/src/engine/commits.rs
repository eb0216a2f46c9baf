//! How does a call write?
//!
//! It drafts on a snapshot, and commits if the space's head has not moved. If it has, the call drafts again. Writers
//! in one process take turns, so only other processes can make that happen.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;

use crate::ledger::{Draft, Ledger, Space};
use crate::model::{DAY, Error, ErrorCode, Id, ReplyRecord, Result, SpaceName};
use crate::store::Scan;
use crate::vault::random;

/// How long a write keeps trying while others move the head.
const PATIENCE: Duration = Duration::from_secs(120);
/// A write that lost waits a random number of these, up to 255, times its tries, so that rivals do
/// not come back together.
const PAUSE_STEP_MICROS: u64 = 8;
/// The pause stops growing after so many tries, at about 20 ms at most.
const GROWING_PAUSES: u64 = 10;
/// How many of the oldest stored replies a write checks for expiry: more than the one it adds, so
/// that they do not pile up.
const REPLIES_SWEPT: usize = 2;

pub(crate) struct Commits<'a> {
    pub ledger: &'a Ledger,
    locks: &'a WriteLocks,
    /// What the log will say of each event.
    op: &'static str,
    actor: &'a str,
    /// The call's own space.
    name: SpaceName,
    /// The idempotency key and the request's hash, until a reply has been stored under them.
    pub unanswered: Mutex<Option<(String, String)>>,
}

impl<'a> Commits<'a> {
    pub(super) fn new(
        ledger: &'a Ledger,
        locks: &'a WriteLocks,
        op: &'static str,
        actor: &'a str,
        name: SpaceName,
    ) -> Self {
        Self {
            ledger,
            locks,
            op,
            actor,
            name,
            unanswered: Mutex::default(),
        }
    }

    /// Commits what `change` drafts as one event. If another write comes first, `change` runs again.
    pub fn write<T>(&self, change: impl FnMut(&mut Draft) -> Result<T>) -> Result<T> {
        self.write_to(&self.name, change)
    }

    pub fn write_to<T>(
        &self,
        name: &SpaceName,
        change: impl FnMut(&mut Draft) -> Result<T>,
    ) -> Result<T> {
        self.write_as(self.op, name, change)
    }

    /// For work that a call does on the way to its own, and that the log should show under another name.
    pub fn write_as<T>(
        &self,
        op: &str,
        name: &SpaceName,
        mut change: impl FnMut(&mut Draft) -> Result<T>,
    ) -> Result<T> {
        self.contend(name, |space| {
            let mut draft = Draft::new(space);
            let result = change(&mut draft)?;
            Ok((draft.is_empty() || draft.commit(op, self.actor)?).then_some(result))
        })
    }

    /// Runs `attempt` on fresh views of a space, in turn with this process's other writers, until it gives a result.
    pub fn contend<T>(
        &self,
        name: &SpaceName,
        mut attempt: impl FnMut(&Space) -> Result<Option<T>>,
    ) -> Result<T> {
        self.locks.take(name, || {
            let start = Instant::now();
            for tries in 1..u64::MAX {
                match attempt(&self.ledger.space(name)?) {
                    Ok(Some(result)) => return Ok(result),
                    Err(error) if !error.is_stale() => return Err(error),
                    _ if start.elapsed() > PATIENCE => break,
                    _ => std::thread::sleep(Duration::from_micros(
                        u64::from(random::<1>()?[0])
                            * PAUSE_STEP_MICROS
                            * tries.min(GROWING_PAUSES),
                    )),
                }
            }
            Err(Error::new(
                ErrorCode::Unavailable,
                "other writers kept the space busy",
                "Try again.",
            ))
        })
    }

    /// Puts the call on record in its space's log, though it changes nothing.
    pub fn witness(&self) -> Result<()> {
        self.contend(&self.name, |space| {
            Ok(Draft::new(space).commit(self.op, self.actor)?.then_some(()))
        })
    }

    /// Runs `work` unless another process holds the lease `name`.
    pub fn leased<T>(
        &self,
        name: &str,
        seconds: i64,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        let ledger = self.ledger;
        let holder = random::<16>()?;
        if !ledger.store.hold(
            name,
            &holder,
            ledger.clock.now(),
            ledger.clock.now().plus_seconds(seconds),
        )? {
            return Ok(None);
        }
        let result = work();
        ledger.store.release(name, &holder).and(result).map(Some)
    }

    /// Like [`Self::write`], for a write whose result is the operation's reply. The reply is stored under
    /// the idempotency key in the same commit, so no crash can part them.
    pub fn answer<T: Serialize>(
        &self,
        mut change: impl FnMut(&mut Draft) -> Result<T>,
    ) -> Result<T> {
        let Some((key, request)) = self.unanswered.lock().clone() else {
            return self.write(change);
        };
        let reply = self.write(|draft| {
            if let Some(earlier) = draft.space.at::<ReplyRecord>(&ReplyRecord::keyed(&key))? {
                if earlier.expires_at > draft.space.now {
                    return Err(Error::conflict(
                        "the idempotency key is in use",
                        "Try again.",
                    ));
                }
                draft.erase_item(&earlier);
            }
            for old in draft.space.list::<ReplyRecord>(Scan {
                limit: Some(REPLIES_SWEPT),
                ..Scan::default()
            })? {
                if old.expires_at <= draft.space.now {
                    draft.erase_item(&old);
                }
            }
            let result = change(draft)?;
            let reply = serde_json::to_value(&result).map_err(Error::internal)?;
            let expires_at = draft.at.plus_seconds(DAY);
            // Erasing an item does not reach into other spaces, so they keep no copy of one.
            let reply = if holds_anothers_item(&reply, draft.space) {
                Value::Null
            } else {
                reply
            };
            draft.add(ReplyRecord {
                key: key.clone(),
                request: request.clone(),
                reply,
                expires_at,
            })?;
            Ok(result)
        })?;
        *self.unanswered.lock() = None;
        Ok(reply)
    }
}

fn holds_anothers_item(reply: &Value, space: &Space) -> bool {
    let holds = |part| holds_anothers_item(part, space);
    match reply {
        Value::Array(items) => items.iter().any(holds),
        Value::Object(fields) => {
            let id = reply["id"].as_str().and_then(|id| id.parse::<Id>().ok());
            id.is_some_and(|id| id.space != space.head.space) || fields.values().any(holds)
        }
        _ => false,
    }
}

/// Lets this process's writers to one space go one at a time, so that they do not undo each other's work.
#[derive(Default)]
pub(super) struct WriteLocks(Mutex<HashMap<SpaceName, Arc<Mutex<()>>>>);

impl WriteLocks {
    fn take<T>(&self, name: &SpaceName, work: impl FnOnce() -> T) -> T {
        let turn = self.0.lock().entry(name.clone()).or_default().clone();
        let result = {
            let _ours = turn.lock();
            work()
        };
        let mut turns = self.0.lock();
        drop(turn);
        if turns
            .get(name)
            .is_some_and(|turn| Arc::strong_count(turn) == 1)
        {
            turns.remove(name);
        }
        result
    }
}
