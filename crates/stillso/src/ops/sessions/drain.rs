//! How are queued texts read on request?
//!
//! `drain` visits each space that has a queue, and `write::queue` reads it. A damaged space is
//! skipped with a notice, so that it holds back no other.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::model::{ErrorCode, Result, State};
use crate::store::Spaces;
use crate::write::queue::{Drained, Draining};

/// Draw the facts of messages that were stored with `wait: false`, or whose extraction failed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Drain {
    /// Stop after about this many messages.
    pub limit: Option<usize>,
    /// Every tenant's queues. For the store's owner.
    pub all: bool,
    /// Try failed messages now, and not after their pause.
    pub retry: bool,
}

impl Drain {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Drained> {
        let which = Spaces {
            waiting: Some(State::Queued),
            ..call.directory_or_all(self.all)?
        };
        let draining = Draining {
            intake: call.intake(),
            limit: self.limit,
            retry: self.retry,
        };
        let mut reply = Drained::default();
        call.ledger().walk_spaces(which, |space| {
            match draining.space(&space, &mut reply) {
                Err(error) if error.code == ErrorCode::Damaged => {
                    call.notices.add(format!("A space was skipped: {error}."))
                }
                drained => drained?,
            }
            reply.remaining += call.ledger().store.count_queued(space.head.space)?;
            Ok(true)
        })?;
        // A queue is read in one order, whatever its projects. Only what is told of it can be narrowed.
        reply
            .changes
            .retain(|change| call.scope.sees(&change.fact.project));
        Ok(Drained {
            notices: call.notices.all(),
            ..reply
        })
    }
}
