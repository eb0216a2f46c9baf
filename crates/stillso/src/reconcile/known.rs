//! What does the reconciler work from?
//!
//! A claim with its provenance, and a way to look up the facts that are held. It is given nothing else.

use super::keys::Key;
use crate::model::{
    Cardinality, Claim, FactRecord, Id, Item, Labels, Number, Origin, Reader, Result, Time,
};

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
pub(crate) struct Testimony {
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
    /// It was said in a conversation, and not told to the memory.
    pub overheard: bool,
    /// It was imported with no time, so `at` is only when it came in.
    pub undated: bool,
    /// An approver has accepted it.
    pub approved: bool,
    /// Another spelling of the held value replaces it, and is no duplicate.
    pub respells: bool,
    pub labels: Labels,
    pub source: Option<Number>,
    pub reader: Option<Reader>,
    pub batch: Option<String>,
    /// The member's own fact that it shares with a team.
    pub copy_of: Option<Id>,
    /// A person stands behind it, though an agent first wrote it down.
    pub vouched: bool,
}

impl Testimony {
    /// What would state a fact again, as and when it was last stated.
    pub fn of(fact: &FactRecord) -> Self {
        Self {
            claim: fact.claim(),
            at: fact.confirmed_at,
            project: fact.slot.project.clone(),
            cardinality: Some(fact.now.cardinality),
            origin: fact.origin,
            actor: fact.actor.clone(),
            undated: fact.undated,
            labels: fact.now.labels.clone(),
            source: fact.source,
            reader: fact.reader,
            copy_of: fact.copy_of,
            vouched: true,
            ..Self::default()
        }
    }

    /// Whether it was read from a text. If not, a caller gave its fields.
    pub fn is_read(&self) -> bool {
        self.sentence.is_some()
    }

    /// Whether words can reach the fact: it is in their project or about the person, and is not a key of `put`.
    pub fn reaches(&self, fact: &FactRecord) -> bool {
        let project = &fact.slot.project;
        !fact.slot.keyed && (*project == self.project || project.is_none() && fact.personal)
    }

    /// Whether the fact was last spoken of after this. A text with no date is older than anything with one.
    pub fn precedes(&self, fact: &FactRecord) -> bool {
        self.at < fact.last_stated() || self.undated && self.is_read() && !fact.is_undated()
    }
}
