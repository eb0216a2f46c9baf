//! What does an operator watch?
//!
//! A few numbers about the whole store, and what this process has asked of its LLM. None tells of any one tenant.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Engine;
use crate::model::{Result, State};
use crate::providers::{Completion, Llm, Prompt};

/// The state of a store, and of one engine's work on it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Gauges {
    /// Texts that wait to be read into facts.
    pub queued: u64,
    /// Flags that wait for `resolve`.
    pub flags: u64,
    /// The room that the store takes.
    pub bytes: u64,
    /// How often this engine's LLM has failed to read some texts.
    pub failed_extractions: u64,
    /// The tokens of this engine's prompts to its LLM, by the provider's count.
    pub tokens_read: u64,
    /// And those of the replies.
    pub tokens_written: u64,
}

#[derive(Default)]
pub(crate) struct Tallies {
    failed_extractions: AtomicU64,
    tokens_read: AtomicU64,
    tokens_written: AtomicU64,
}

struct Counting(Arc<dyn Llm>, Arc<Tallies>);

impl Tallies {
    pub(super) fn counting(self: &Arc<Self>, llm: Arc<dyn Llm>) -> Arc<dyn Llm> {
        Arc::new(Counting(llm, self.clone()))
    }

    pub fn count_a_failed_extraction(&self) {
        self.failed_extractions.fetch_add(1, Relaxed);
    }
}

impl Llm for Counting {
    fn complete(&self, prompt: &Prompt) -> Result<Completion> {
        self.0.complete(prompt).inspect(|reply| {
            self.1
                .tokens_read
                .fetch_add(reply.tokens_read as u64, Relaxed);
            self.1
                .tokens_written
                .fetch_add(reply.tokens_written as u64, Relaxed);
        })
    }

    fn context_size(&self) -> usize {
        self.0.context_size()
    }
}

impl Engine {
    /// Reads the gauges. It costs three small queries.
    pub fn gauges(&self) -> Result<Gauges> {
        let (store, tallies) = (&self.ledger.store, &self.tallies);
        Ok(Gauges {
            queued: store.count_waiting(State::Queued)?,
            flags: store.count_waiting(State::Flagged)?,
            bytes: store.bytes()?,
            failed_extractions: tallies.failed_extractions.load(Relaxed),
            tokens_read: tallies.tokens_read.load(Relaxed),
            tokens_written: tallies.tokens_written.load(Relaxed),
        })
    }
}
