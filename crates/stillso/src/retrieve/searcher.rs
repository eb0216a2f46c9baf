//! Who is asking, and what can they search with?
//!
//! A [`Searcher`] borrows the caller's identity, the indexes and the models for one call, so that a
//! read is given those and not the whole engine.

use jiff::tz::TimeZone;
use parking_lot::Mutex;

use crate::ledger::Space;
use crate::model::{Access, Caller, MessageRecord, Notices, Result, Role, Scope, Time};
use crate::providers::{Embedder, Llm, MiniLm, Reranker};
use crate::search::{AttributeStates, Handle, Index, Indexes, Lexicon, Query, Sight};

/// What any read needs. It reaches no space by itself: it is always given a view.
#[derive(Clone, Copy)]
pub(crate) struct Searcher<'a> {
    pub caller: &'a Caller,
    pub scope: &'a Scope,
    /// Whose rights to documents count.
    pub user: Option<&'a str>,
    /// For a user who has set none.
    pub zone: &'a TimeZone,
    pub indexes: &'a Indexes,
    pub attribute_states: &'a AttributeStates,
    pub lexicon: &'a Lexicon,
    pub last_query: &'a Mutex<Option<Query>>,
    pub minilm: &'a MiniLm,
    /// `None` is the built-in model.
    pub embedder: Option<&'a dyn Embedder>,
    pub reranker: Option<&'a dyn Reranker>,
    pub llm: Option<&'a dyn Llm>,
    pub notices: &'a Notices,
}

impl Searcher<'_> {
    pub fn index<I: Index>(&self, space: &Space) -> Result<Handle<I>> {
        self.indexes.of(space, self.notices)
    }

    pub fn sight(&self, now: Time) -> Sight<'_> {
        Sight::of(now, self.scope)
    }

    /// Whether the caller may read a document with that access list. An admin who manages the shared space may.
    pub fn admits(&self, access: &Access) -> bool {
        let manages =
            self.caller.role == Role::Admin && self.scope.shared && self.scope.user.is_none();
        manages || access.admits(self.user, &self.caller.groups)
    }

    /// Whether a message is in a project that the call sees, and has not expired.
    pub fn serves(&self, message: &MessageRecord, now: Time) -> bool {
        self.scope.sees(&message.project) && message.expires_at.is_none_or(|time| time > now)
    }

    pub(super) fn embedder(&self) -> &dyn Embedder {
        self.embedder.unwrap_or(self.minilm)
    }
}
