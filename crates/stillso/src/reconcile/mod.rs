//! Which value is true now?
//!
//! Extractors only propose. [`resolve`] finds the slot that a claim is about, and [`decide`] rules on it.
//! Both are pure: they read through [`Known`], and write nothing.

mod decide;
mod keys;
mod matching;
mod people;
mod resolve;

pub(crate) use decide::{Decision, Situation, decide};
pub(crate) use keys::{Key, member_key, rule_for, scope_key};
pub(crate) use matching::{is_echo, seems_changed};
pub(crate) use people::introduced;
pub(crate) use resolve::{Target, resolve};

use crate::model::{Cardinality, Claim, FactRecord, Item, Labels, Number, Origin, Reader, Result, Time};

/// A live fact or flag.
pub(crate) type Held = Item<FactRecord>;

/// The live facts of one space, as a write sees them.
pub(crate) trait Known {
    /// Up to `limit` of those filed under `key`, newest first.
    fn find(&self, key: Key, limit: usize) -> Result<Vec<Held>>;

    /// The active fact that was added last.
    fn latest(&self) -> Result<Option<Held>>;

    fn now(&self) -> Time;
}

/// A claim, and all that is known of how it was made.
#[derive(Clone, Debug, Default)]
pub(crate) struct Statement {
    pub claim: Claim,
    pub at: Time,
    /// The sentence that it was read from. With none, a caller gave its fields, and they are taken as given.
    pub sentence: Option<String>,
    /// The subject of a claim that names none, if that is not the user.
    pub speaker: Option<String>,
    pub project: Option<String>,
    /// The caller's word on the slot.
    pub cardinality: Option<Cardinality>,
    pub origin: Origin,
    pub actor: String,
    /// It came from a tool's output.
    pub proposes: bool,
    /// An approver has accepted it.
    pub approved: bool,
    /// Another spelling of the held value replaces it, and is no duplicate.
    pub respells: bool,
    pub labels: Labels,
    pub source: Option<Number>,
    pub reader: Option<Reader>,
    pub batch: Option<String>,
}
