//! What does a caller see of a fact, and of a change to one?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    Cardinality, Category, Doubt, Ending, FactRecord, Id, Origin, Proposal, Standing, Status, Time,
    is_default,
};

/// One value of one slot: a subject, an attribute and perhaps a scope. A statement has no slot of its own: its
/// attribute is its category, and its value is the speaker's words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fact {
    pub id: Id,
    /// The slot and its value, or the speaker's own words where those say more.
    pub text: String,
    #[serde(default)]
    pub category: Category,
    pub subject: String,
    pub attribute: String,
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
    pub status: Status,
    pub cardinality: Cardinality,
    pub origin: Origin,
    pub actor: String,
    pub project: Option<String>,
    /// It is the tenant's, and not the user's.
    pub shared: bool,
    pub tags: Vec<String>,
    pub metadata: Map<String, Value>,
    /// It is in every context.
    pub critical: bool,
    /// It keeps its slot, but is not served.
    pub disabled: bool,
    pub valid_from: Time,
    pub valid_to: Option<Time>,
    pub recorded_at: Time,
    pub confirmed_at: Time,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ending: Option<Ending>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub supersedes: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub superseded_by: Option<Id>,
    /// The message that stated it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<Id>,
    /// The sentence that stated it, when `quotes` is asked for.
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
        shared: bool,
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
            shared,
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
    Added,
    Duplicate,
    Superseded,
    Retracted,
    Flagged,
    Backfilled,
    Scheduled,
    Amended,
    Disabled,
    Enabled,
    Restored,
    Rejected,
    Erased,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    pub action: Action,
    /// The new fact or flag, or the fact that was confirmed or ended.
    pub fact: Fact,
    /// The fact that it replaced or challenges.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<Fact>,
}
