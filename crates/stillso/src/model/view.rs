//! What does a caller see of a fact, and of a change to one?
//!
//! A [`Fact`] is a stored record as it stands at one time, with its schedule and expiry applied. A
//! [`Change`] is that fact with what a write did to it. Neither shows how slots are filed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    Cardinality, Category, Doubt, Ending, FactRecord, Id, Origin, Proposal, SpaceKind, SpaceName,
    Standing, Status, Time, is_default,
};

/// One value of one slot: a subject, an attribute and perhaps a scope. A statement has no slot of its own: its
/// attribute is its category, and its value is the speaker's words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fact {
    /// What `edit`, `forget`, `erase` and `check` take.
    pub id: Id,
    /// The slot and its value, or the speaker's own words where those say more.
    pub text: String,
    /// What sort of thing it says, which decides its place in a prompt.
    #[serde(default)]
    pub category: Category,
    /// Whom or what it is about: `user` if it names nobody else.
    pub subject: String,
    /// What is said of the subject, such as "lives in".
    pub attribute: String,
    /// A qualifier under which the slot has a value of its own, such as "staging".
    pub scope: Option<String>,
    /// As it was written. It is null in a flag whose value could not be read.
    pub value: Value,
    /// The fact is that the value does not hold.
    pub negated: bool,
    /// The value as a date or a number, if it is one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub normalized: Option<Value>,
    /// The key, if `put` wrote it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Option<String>,
    /// Whether it is true at the time asked about, which is usually now.
    pub status: Status,
    /// Whether its slot holds one value or many.
    pub cardinality: Cardinality,
    /// How it came in, which a policy may rank.
    pub origin: Origin,
    /// The caller who wrote it.
    pub actor: String,
    /// The project that it holds in. With none, it holds in all.
    pub project: Option<String>,
    /// It is the tenant's, and not the user's.
    pub shared: bool,
    /// It is for staff alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub internal: bool,
    /// The team whose it is. `actor` is then the member who shared it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub team: Option<String>,
    /// The file that it is about.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    /// The writer's labels, which filters can test.
    pub tags: Vec<String>,
    /// The writer's own JSON, which filters can test.
    pub metadata: Map<String, Value>,
    /// It is in every context.
    pub critical: bool,
    /// It keeps its slot, but is not served.
    pub disabled: bool,
    /// When it became, or becomes, true.
    pub valid_from: Time,
    /// When it stopped, or stops, being true.
    pub valid_to: Option<Time>,
    /// When the store first held it.
    pub recorded_at: Time,
    /// When it was last stated.
    pub confirmed_at: Time,
    /// When it stops being served.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
    /// Whether it stopped being true, or never was.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ending: Option<Ending>,
    /// The fact whose place it took.
    #[serde(default, skip_serializing_if = "is_default")]
    pub supersedes: Option<Id>,
    /// The fact that took its place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub superseded_by: Option<Id>,
    /// The message that stated it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<Id>,
    /// The words that stated it, if `quotes` is asked for, or if they were recalled too and say more.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quote: Option<String>,
    /// In a flag, the fact that it challenges.
    pub conflicts_with: Option<Id>,
    /// In a flag, what accepting it would do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub proposal: Option<Proposal>,
    /// In a flag, why it was raised.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doubt: Option<Doubt>,
}

impl Fact {
    /// The fact as `standing` has it at `time`.
    pub(crate) fn new(
        id: Id,
        home: &SpaceName,
        record: &FactRecord,
        standing: &Standing,
        time: Time,
    ) -> Self {
        let sibling = |number: Option<_>| number.map(|number| Id { number, ..id });
        let labels = standing.labels.clone();
        Self {
            id,
            text: record.text(),
            category: record.category(),
            subject: record.subject.clone(),
            attribute: record.attribute.clone(),
            scope: record.scope.clone(),
            value: record.value.clone(),
            negated: record.negated,
            normalized: record.normalized.clone(),
            key: record.slot.keyed.then(|| record.slot.attribute.clone()),
            status: standing.status_at(record.valid_from, time),
            cardinality: standing.cardinality,
            origin: record.origin,
            actor: record.actor.clone(),
            project: record.slot.project.clone(),
            shared: home.kind == SpaceKind::Shared,
            team: home.team.clone(),
            internal: home.internal,
            file: labels.file,
            tags: labels.tags,
            metadata: labels.metadata,
            critical: labels.critical,
            disabled: standing.disabled,
            valid_from: record.valid_from,
            valid_to: standing.valid_to,
            recorded_at: record.recorded_at(),
            confirmed_at: record.confirmed_at,
            expires_at: labels.expires_at,
            ending: standing.ending,
            supersedes: sibling(record.supersedes),
            superseded_by: sibling(standing.superseded_by),
            source: sibling(record.source),
            quote: None,
            conflicts_with: sibling(record.conflicts_with()),
            proposal: record.flag.as_ref().map(|flag| flag.proposal),
            doubt: record.flag.as_ref().map(|flag| flag.doubt),
        }
    }
}

/// What a write did about one claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// It is a new fact, and replaced none.
    Added,
    /// It was known already, and is now confirmed.
    Duplicate,
    /// It is a new fact, and retired `previous`.
    Superseded,
    /// The fact was ended, with no new value.
    Retracted,
    /// It was only proposed, and waits for `resolve`.
    Flagged,
    /// It was true earlier, and went straight into history.
    Backfilled,
    /// It takes effect at its `valid_from`.
    Scheduled,
    /// The fact's tags, metadata, `critical` or expiry changed.
    Amended,
    /// The fact is kept, but no longer served.
    Disabled,
    /// A disabled fact is served again.
    Enabled,
    /// A fact was put back as it stood before.
    Restored,
    /// A flag was closed without being applied.
    Rejected,
    /// An approver accepted an erasure, and it was done.
    Erased,
}

/// What a write did to one fact.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// What became of the claim or the request.
    pub action: Action,
    /// The new fact or flag, or the fact that was confirmed or ended.
    pub fact: Fact,
    /// The fact that it replaced or challenges.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<Fact>,
}
