//! What is a fact, as it is stored?
//!
//! A stored status says what was last written. [`FactRecord::status_at`] adds the clock, so that a
//! schedule or an expiry takes effect with no write.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    Cardinality, Category, Claim, Clause, Id, Kind, Number, Place, Reader, Record, State, Time,
    is_default,
};

/// The subject of a fact that names none.
pub(crate) const USER: &str = "user";

/// Whether a fact is true now, and if not, why not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It is true now.
    #[default]
    Active,
    /// It is only proposed, and waits for `resolve`.
    Flagged,
    /// It becomes active at its `valid_from`.
    Scheduled,
    /// Another fact took its place.
    Superseded,
    /// It ended or was withdrawn, and nothing took its place.
    Retracted,
    /// Its `expires_at` has passed.
    Expired,
}

/// How a fact came in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Origin {
    /// A caller gave its fields.
    #[default]
    Stated,
    /// It was read from text.
    Extracted,
    /// A model wrote it through a tool.
    Agent,
    /// It was brought over from another system or an archive.
    Imported,
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Why a fact is no longer current.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// It was true, and then stopped.
    Ended,
    /// It never was true.
    Void,
}

/// What accepting a flag would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Proposal {
    /// Make the flag's value current.
    Set,
    /// Put the flag's value into history.
    Backfill,
    /// End the fact, and keep it in history.
    Retract,
    /// Mark the fact as never having been true.
    Void,
    /// End the fact, and take its source sentences out of recall.
    Forget,
    /// Give the fact the flag's tags, metadata, `critical` and expiry.
    Amend,
    /// Stop serving the fact, which keeps its slot.
    Disable,
    /// Serve a disabled fact again.
    Enable,
    /// Take back an earlier change.
    Undo,
    /// Destroy the fact, with whatever was derived from it.
    Erase,
}

/// Why a claim was flagged, and not applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Doubt {
    /// The speaker was unsure.
    Hedged,
    /// It is not clear what the words change.
    Unclear,
    /// Its source has no say over the fact: it may only propose, or it ranks lower.
    Source,
    /// The policy wants an approver.
    Gated,
}

/// A slot's identity. It is fixed when the slot is first filled, whatever its names are later.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Slot {
    #[serde(skip_serializing_if = "is_default")]
    pub project: Option<String>,
    pub subject: String,
    pub attribute: String,
    #[serde(skip_serializing_if = "is_default")]
    pub scope: String,
    /// It belongs to `put`, and `attribute` is the exact key.
    #[serde(skip_serializing_if = "is_default")]
    pub keyed: bool,
    /// It holds statements, and `attribute` is their category.
    #[serde(skip_serializing_if = "is_default")]
    pub statement: bool,
}

impl Slot {
    pub fn group(&self) -> String {
        let sort = if self.statement { "statements" } else { "slot" };
        json!([
            sort,
            self.project,
            self.subject,
            self.attribute,
            self.scope,
            self.keyed
        ])
        .to_string()
    }

    pub fn of_key(project: Option<String>, key: &str) -> Self {
        Self {
            project,
            subject: USER.into(),
            attribute: key.into(),
            keyed: true,
            ..Self::default()
        }
    }
}

/// What a caller may attach to a fact, and change without changing what it says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Labels {
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub metadata: Map<String, Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub critical: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
    /// The file that it is about, from its project's root.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
}

/// The part of a fact that later writes change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    /// The event that made it so, and that event's time.
    pub seq: i64,
    pub since: Time,
    #[serde(skip_serializing_if = "is_default")]
    pub status: Status,
    #[serde(skip_serializing_if = "is_default")]
    pub cardinality: Cardinality,
    #[serde(skip_serializing_if = "is_default")]
    pub valid_to: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    pub ending: Option<Ending>,
    /// When the statement that ended it was made.
    #[serde(skip_serializing_if = "is_default")]
    pub ended_at: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    pub superseded_by: Option<Number>,
    /// Its source sentences are out of recall.
    #[serde(skip_serializing_if = "is_default")]
    pub forgotten: bool,
    /// Its source sentences never said it, so they are as good as they were.
    #[serde(skip_serializing_if = "is_default")]
    pub misread: bool,
    /// The fact that holds its value since it was filed elsewhere.
    #[serde(skip_serializing_if = "is_default")]
    pub moved_to: Option<Number>,
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub labels: Labels,
    /// The import that made it so.
    #[serde(skip_serializing_if = "is_default")]
    pub batch: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Flag {
    pub proposal: Proposal,
    pub doubt: Doubt,
    pub conflicts_with: Option<Number>,
    /// The event that a proposed undo would reverse.
    #[serde(default, skip_serializing_if = "is_default")]
    pub event: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FactRecord {
    pub slot: Slot,
    pub subject: String,
    pub attribute: String,
    #[serde(skip_serializing_if = "is_default")]
    pub scope: Option<String>,
    /// In a statement, the speaker's clause.
    pub value: Value,
    /// In a statement, the few words by which other texts are known to hold it.
    #[serde(skip_serializing_if = "is_default")]
    pub gist: Option<String>,
    /// The speaker's clause, if it says more than the slot and the value do.
    #[serde(skip_serializing_if = "is_default")]
    pub wording: Option<String>,
    /// Only where it is not what the slot implies.
    #[serde(skip_serializing_if = "is_default")]
    pub category: Option<Category>,
    /// Who last read it from a text, or vouched for it. A fact of format 1 has none.
    #[serde(skip_serializing_if = "is_default")]
    pub reader: Option<Reader>,
    #[serde(skip_serializing_if = "is_default")]
    pub negated: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub normalized: Option<Value>,
    /// The value's identity within a many-valued slot.
    pub member: String,
    /// Other words under which the slot was stated.
    #[serde(skip_serializing_if = "is_default")]
    pub cues: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub personal: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Origin,
    pub actor: String,
    /// The message that stated it, which knows the sentence.
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<Number>,
    /// In a team's space, the member's own fact that was shared.
    #[serde(skip_serializing_if = "is_default")]
    pub copy_of: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub supersedes: Option<Number>,
    #[serde(skip_serializing_if = "is_default")]
    pub flag: Option<Box<Flag>>,
    pub valid_from: Time,
    /// The `at` of its latest statement.
    pub confirmed_at: Time,
    /// Only imports with no time have stated it.
    #[serde(skip_serializing_if = "is_default")]
    pub undated: bool,
    pub now: Standing,
    /// What `now` was before, oldest first.
    #[serde(skip_serializing_if = "is_default")]
    pub earlier: Vec<Standing>,
}

impl Labels {
    /// These labels, with `more` on top.
    pub fn with(&self, more: &Self) -> Self {
        let mut labels = self.clone();
        labels.tags.extend(
            more.tags
                .iter()
                .filter(|tag| !self.tags.contains(tag))
                .cloned(),
        );
        labels.metadata.extend(more.metadata.clone());
        Self {
            critical: self.critical || more.critical,
            expires_at: more.expires_at.or(self.expires_at),
            file: more.file.clone().or(self.file.clone()),
            ..labels
        }
    }
}

impl Standing {
    pub fn status_at(&self, valid_from: Time, time: Time) -> Status {
        let ends = self.valid_to.filter(|&end| end <= time);
        let expires = self.labels.expires_at.filter(|&end| end <= time);
        match (self.status, ends, expires) {
            (Status::Flagged, _, Some(_)) => Status::Expired,
            (Status::Active | Status::Scheduled, _, Some(end))
                if ends.is_none_or(|first| end < first) =>
            {
                Status::Expired
            }
            (Status::Active | Status::Scheduled, Some(_), _) if self.superseded_by.is_some() => {
                Status::Superseded
            }
            (Status::Active | Status::Scheduled, Some(_), _) => Status::Retracted,
            (Status::Scheduled, ..) if valid_from <= time => Status::Active,
            (status, ..) => status,
        }
    }

    /// Whether it says that the fact was true at `time`.
    pub fn holds_at(&self, valid_from: Time, time: Time) -> bool {
        self.status != Status::Flagged
            && self.ending != Some(Ending::Void)
            && valid_from <= time
            && [self.valid_to, self.labels.expires_at]
                .into_iter()
                .flatten()
                .all(|end| time < end)
    }
}

impl FactRecord {
    pub fn status_at(&self, time: Time) -> Status {
        self.now.status_at(self.valid_from, time)
    }

    pub fn first(&self) -> &Standing {
        self.earlier.first().unwrap_or(&self.now)
    }

    pub fn recorded_at(&self) -> Time {
        self.first().since
    }

    /// The `at` of the last statement about it, its ending included.
    pub fn last_stated(&self) -> Time {
        self.now
            .ended_at
            .map_or(self.confirmed_at, |ended| ended.max(self.confirmed_at))
    }

    /// Whether nobody knows when it was said. Format 1 gave such an import the time of its own event.
    pub fn is_undated(&self) -> bool {
        let came_so = self.undated
            || self.origin == Origin::Imported && self.confirmed_at == self.recorded_at();
        came_so && self.now.ended_at.is_none_or(|_| self.now.batch.is_some())
    }

    /// What was believed of it at `time`, if it was known by then.
    pub fn believed_at(&self, time: Time) -> Option<&Standing> {
        self.earlier
            .iter()
            .chain([&self.now])
            .rfind(|standing| standing.since <= time)
    }

    pub fn conflicts_with(&self) -> Option<Number> {
        self.flag.as_ref()?.conflicts_with
    }

    /// The slot in words.
    pub fn label(&self) -> String {
        let subject = if self.slot.subject == USER {
            String::new()
        } else {
            format!("{} · ", self.subject)
        };
        let scope = self
            .scope
            .as_ref()
            .map(|scope| format!(" ({scope})"))
            .unwrap_or_default();
        format!("{subject}{}{scope}", self.attribute)
    }

    /// The value in words.
    pub fn said(&self) -> String {
        let value = if self.value.is_null() && !self.slot.keyed {
            "?".into()
        } else {
            as_text(&self.value)
        };
        format!("{}{value}", if self.negated { "not " } else { "" })
    }

    /// Made from the fact's own fields alone, so it cannot carry another fact with it.
    pub fn text(&self) -> String {
        let clause = self
            .wording
            .as_deref()
            .or(self.value.as_str().filter(|_| self.slot.statement));
        match clause {
            None => format!("{}: {}", self.label(), self.said()),
            Some(clause) if self.slot.subject == USER || clause.contains(&self.subject) => {
                clause.into()
            }
            Some(clause) => format!("{} · {clause}", self.subject),
        }
    }

    /// The words by which other texts and facts name it: a statement's key words, or else its value.
    pub fn gist(&self) -> Cow<'_, str> {
        self.gist
            .as_deref()
            .map_or_else(|| as_text(&self.value), Cow::from)
    }

    /// The claim that would state it again.
    pub fn claim(&self) -> Claim {
        let own_words = self
            .wording
            .as_deref()
            .or(self.value.as_str().filter(|_| self.slot.statement));
        Claim {
            value: Some(self.gist.clone().map_or(self.value.clone(), Into::into)),
            clause: own_words.map(|text| Clause {
                text: text.into(),
                says_more: true,
            }),
            category: Some(self.category()),
            negated: self.negated,
            cues: self.cues.clone(),
            valid_from: Some(self.valid_from),
            valid_to: self
                .now
                .valid_to
                .filter(|_| self.now.superseded_by.is_none()),
            ..Claim::default()
        }
    }

    pub fn category(&self) -> Category {
        let is_of_person = self.personal && !self.slot.keyed;
        let usual = if is_of_person {
            Category::Profile
        } else {
            Category::Project
        };
        self.settled_category().or(self.category).unwrap_or(usual)
    }

    /// Gives it the category that its reader saw, unless its attribute settles that.
    pub fn categorise(&mut self, seen: Option<Category>) {
        self.category =
            seen.filter(|&seen| self.settled_category().is_none() && seen != self.category());
    }

    fn settled_category(&self) -> Option<Category> {
        let is_common = !self.slot.keyed && !self.slot.statement;
        Category::of_attribute(&self.slot.attribute, self.negated).filter(|_| is_common)
    }
}

impl Record for FactRecord {
    const KIND: Kind = Kind::Fact;

    fn state(&self) -> State {
        match self.now.status {
            Status::Active => State::Active,
            Status::Flagged => State::Flagged,
            Status::Scheduled => State::Scheduled,
            Status::Superseded => State::Superseded,
            Status::Retracted => State::Retracted,
            Status::Expired => State::Expired,
        }
    }

    /// Every active value of a single-valued slot is the same member, so the database refuses a second.
    fn place(&self) -> Place {
        match (self.now.status, self.now.cardinality) {
            (Status::Active, Cardinality::One) => Place::member(self.slot.group(), ""),
            (Status::Active, Cardinality::Many) => {
                Place::member(self.slot.group(), format!("={}", self.member))
            }
            _ => Place::group(self.slot.group()),
        }
    }
}

pub(crate) fn as_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

/// Visits every string in some JSON.
pub(crate) fn each_string(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| each_string(field, visit)),
        _ => {}
    }
}
