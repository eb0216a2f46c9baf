//! How are notes and documents stored?
//!
//! A note is one item, with a vector for each passage. A document is one item for its name, labels
//! and access list, and one for each chunk. Only the chunks hold its text.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Item, Kind, Labels, Mention, Number, Place, Record, Time, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct NoteRecord {
    pub text: String,
    pub labels: Labels,
    pub user: Option<String>,
    pub session: Option<String>,
    pub project: Option<String>,
    pub actor: String,
    pub created_at: Time,
    /// The parts of `text` that are searchable, one for each vector.
    pub passages: Vec<Range<usize>>,
    #[serde(skip_serializing_if = "is_default")]
    pub mentions: Vec<Mention>,
    /// The notes that were rolled up into it, the one that it replaced, or the artifact that it files.
    #[serde(skip_serializing_if = "is_default")]
    pub derived_from: Vec<Number>,
    #[serde(skip_serializing_if = "is_default")]
    pub lesson: Option<Lesson>,
    /// When it was forgotten, rolled up or expired.
    #[serde(skip_serializing_if = "is_default")]
    pub ended_at: Option<Time>,
}

/// What came of trying something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It did what was wanted.
    Worked,
    /// It was a dead end.
    Failed,
}

/// What makes a note a lesson.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Lesson {
    /// What came of it.
    pub outcome: Outcome,
    /// How often it was said to have helped.
    pub helped: u32,
    /// How often it was said to have misled.
    pub misled: u32,
}

impl Lesson {
    pub(crate) fn new(outcome: Outcome) -> Self {
        Self {
            outcome,
            helped: 0,
            misled: 0,
        }
    }

    /// What its score is multiplied by: 1 with no feedback, and from 0 to 2 with much.
    pub(crate) fn standing(self) -> f32 {
        let (helped, misled) = (self.helped as f32, self.misled as f32);
        2.0 * (helped + 2.0) / (helped + misled + 4.0)
    }

    /// Whether it has misled so much more than it has helped that it is no longer recalled.
    pub(crate) fn is_discredited(self) -> bool {
        self.misled >= self.helped.saturating_add(3)
    }
}

impl NoteRecord {
    pub fn ended(mut note: Item<Self>, at: Time) -> Item<Self> {
        note.ended_at = Some(at);
        Item {
            vectors: Default::default(),
            ..note
        }
    }
}

impl Record for NoteRecord {
    const KIND: Kind = Kind::Note;
}

/// Who may read a document: these users, and keys in these groups.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Deserialize,
    JsonSchema,
    borsh::BorshSerialize,
    borsh::BorshDeserialize,
)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Access {
    /// Exact names, as in a request's `user`.
    pub users: Vec<String>,
    /// As given to `create_access_key`.
    pub groups: Vec<String>,
}

impl Access {
    pub(crate) fn admits(&self, user: Option<&str>, groups: &[String]) -> bool {
        self.users
            .iter()
            .any(|listed| Some(listed.as_str()) == user)
            || self.groups.iter().any(|g| groups.contains(g))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct DocumentRecord {
    pub name: String,
    pub project: Option<String>,
    /// `None` lets in every reader of the space.
    pub access: Option<Access>,
    pub tags: Vec<String>,
    pub metadata: Map<String, Value>,
    pub chunks: usize,
    pub bytes: usize,
    /// Tells whether an ingest brings anything new.
    pub digest: String,
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub actor: String,
    pub created_at: Time,
    #[serde(skip_serializing_if = "is_default")]
    pub valid_from: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
    /// When it was replaced or forgotten.
    pub ended_at: Option<Time>,
}

impl DocumentRecord {
    pub fn start(&self) -> Time {
        self.valid_from.unwrap_or(self.created_at)
    }

    pub fn has_begun(&self, now: Time) -> bool {
        self.valid_from.is_none_or(|start| start <= now)
    }

    pub fn has_expired(&self, now: Time) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }

    /// Of a document's live versions, the one that began last. It is served unless it has expired.
    pub fn leading(versions: &[Item<Self>], now: Time) -> Option<&Item<Self>> {
        let begun = versions
            .iter()
            .filter(|it| it.state.is_live() && it.has_begun(now));
        begun.max_by_key(|it| (it.start(), it.number))
    }

    /// Holds the document and its chunks, in every version.
    pub fn group(project: &Option<String>, name: &str) -> String {
        serde_json::json!(["document", project, name]).to_string()
    }
}

impl Record for DocumentRecord {
    const KIND: Kind = Kind::Document;

    fn place(&self) -> Place {
        let start = self.valid_from.map(|start| start.to_string());
        Place::member(
            Self::group(&self.project, &self.name),
            start.unwrap_or_default(),
        )
    }
}

/// A piece of a document. Its chunks, in order, hold all of the document's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ChunkRecord {
    pub document: Number,
    pub name: String,
    pub project: Option<String>,
    pub text: String,
    /// The headings above it, outermost first.
    pub headings: Vec<String>,
    /// The header of the table, or the opening fence of the code, that it begins in the middle of.
    #[serde(skip_serializing_if = "is_default")]
    pub lead: String,
    pub line: usize,
    pub page: Option<usize>,
}

impl ChunkRecord {
    /// Its text as it can be understood alone.
    pub fn shown(&self) -> String {
        format!("{}{}", self.lead, self.text).trim().into()
    }
}

impl Record for ChunkRecord {
    const KIND: Kind = Kind::Chunk;

    fn place(&self) -> Place {
        Place::group(DocumentRecord::group(&self.project, &self.name))
    }
}
