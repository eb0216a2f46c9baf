//! How are a session and what it holds stored?
//!
//! A session, and each of its messages, artifacts and summaries, is an item of its own, grouped
//! under the session's name. A text records the sentences that mention facts, so that a change to a
//! fact can find its words.

use std::collections::BTreeSet;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    Cardinality, Id, Kind, Labels, Number, Origin, Place, Record, State, Time, is_default,
};
use crate::shapes;

/// What stands in a text for erased words.
pub(crate) const ERASED: &str = "[erased]";

/// What stands in a text for a secret that was never stored.
pub(crate) const REDACTED: &str = "[redacted]";

/// A sentence that stated, repeated or echoed a fact. Erasure and `outdated` follow these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mention {
    pub fact: Number,
    pub sentence: Range<usize>,
    /// The sentence gave the fact's claim, and did not merely echo its value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stated: bool,
    /// The sentence says that the fact is over, so it stays true when the fact is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub past: bool,
}

/// A remembered item that a prompt held.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Used {
    /// Of a document, the id of the passage.
    pub id: Id,
    /// `fact`, `message`, `note` or `document`.
    pub kind: Kind,
}

/// How a text reached the memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Voice {
    /// A caller wants what it states kept, whatever that is about.
    Told,
    /// It is a turn of a conversation, and most of those state nothing worth keeping.
    Overheard,
}

/// Who read a text into facts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reader {
    /// The text was not to be read, or a caller vouched for the fact.
    Nobody,
    /// The built-in reader. A better one will have another number, so that it can tell what to read again.
    #[serde(rename = "built_in_2")]
    BuiltIn,
    Llm,
}

/// A game, a translation or a dictation, within which the user's turns are not their own earnest words.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frame {
    /// How many more of the user's turns it covers.
    pub turns: u8,
}

impl Frame {
    pub const NEXT_TURN: Self = Self { turns: 1 };
    /// People drift out of a game without saying so. By this many turns, most have.
    pub const LASTING: Self = Self { turns: 20 };
    /// A silence of so many seconds ends one too.
    pub const SILENCE: i64 = 6 * 3600;

    /// What is left of it after one more turn.
    pub fn after_a_turn(self) -> Option<Self> {
        (self.turns > 1).then(|| Self {
            turns: self.turns - 1,
        })
    }
}

/// How a message's facts are to be drawn. It is kept until they have been.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Job {
    pub origin: Origin,
    pub subject: Option<String>,
    pub cardinality: Option<Cardinality>,
    pub labels: Labels,
    /// What it says may only raise flags.
    pub proposes: bool,
    /// It was imported with no time.
    #[serde(skip_serializing_if = "is_default")]
    pub undated: bool,
    /// Only echoes are looked for.
    pub echoes_only: bool,
    pub attempts: u32,
    pub retry_at: Option<Time>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct MessageRecord {
    /// `None` for a text given to `remember`.
    pub session: Option<String>,
    /// Its place in the session, from 0.
    pub position: u64,
    /// As the caller gave it, without `at` and `metadata`.
    pub message: Map<String, Value>,
    pub at: Time,
    #[serde(skip_serializing_if = "is_default")]
    pub metadata: Map<String, Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub project: Option<String>,
    pub actor: String,
    /// The parts of [`Self::text`] that are searchable, one for each vector.
    #[serde(skip_serializing_if = "is_default")]
    pub passages: Vec<Range<usize>>,
    #[serde(skip_serializing_if = "is_default")]
    pub mentions: Vec<Mention>,
    #[serde(skip_serializing_if = "is_default")]
    pub job: Option<Job>,
    /// Who did that job. A message of format 1 does not say.
    #[serde(skip_serializing_if = "is_default")]
    pub reader: Option<Reader>,
    /// An agent wrote it, so it is not the user's own word whatever its role.
    #[serde(skip_serializing_if = "is_default")]
    pub by_agent: bool,
    /// The user asked that it, or the turn that it answers, not be remembered. It has no passages.
    #[serde(skip_serializing_if = "is_default")]
    pub off_record: bool,
    /// What the prompt held from which it was written.
    #[serde(skip_serializing_if = "is_default")]
    pub used: Vec<Used>,
    /// In an internal space, the position in the user's own session before which it was said.
    #[serde(skip_serializing_if = "is_default")]
    pub before: u64,
    /// The frame that holds after it.
    #[serde(skip_serializing_if = "is_default")]
    pub frame: Option<Frame>,
    #[serde(skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    pub batch: Option<String>,
}

impl MessageRecord {
    /// The position of a message that has not been stored yet, and so will follow all that have.
    pub const UNPLACED: u64 = u64::MAX;

    pub fn role(&self) -> &str {
        shapes::speaker(&self.message)
    }

    pub fn voice(&self) -> Voice {
        if self.session.is_some() {
            Voice::Overheard
        } else {
            Voice::Told
        }
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.message.get(name)?.as_str()
    }

    /// Its speaker's words, and after them any results of tools that it carries.
    pub fn text(&self) -> String {
        match shapes::texts(&self.message) {
            (own, None) => own,
            (own, Some(results)) => format!("{own}\n\n{results}"),
        }
    }

    /// The start of [`Self::text`] that its speaker said. Only that can state a fact.
    pub fn speech(&self) -> String {
        shapes::texts(&self.message).0
    }

    /// The facts that it stated as true, and did not merely echo or recall.
    pub fn stated(&self) -> impl Iterator<Item = Number> {
        let mentions = self.mentions.iter();
        mentions
            .filter(|mention| mention.stated && !mention.past)
            .map(|mention| mention.fact)
    }

    pub fn group(session: &str) -> String {
        format!("messages:{session}")
    }
}

impl Record for MessageRecord {
    const KIND: Kind = Kind::Message;

    fn state(&self) -> State {
        match self.job {
            Some(_) => State::Queued,
            None if self.session.is_none() && self.passages.is_empty() => State::Source,
            None => State::Active,
        }
    }

    fn place(&self) -> Place {
        let place =
            |session: &String| Place::member(Self::group(session), self.position.to_string());
        self.session.as_ref().map(place).unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SessionRecord {
    pub name: String,
    pub project: Option<String>,
    /// The position of the next message.
    pub next: u64,
    /// How many messages it holds.
    pub messages: u64,
    pub created_at: Time,
    pub updated_at: Time,
    /// How many of its latest messages a prompt may hold: all if `None`.
    pub window: Option<usize>,
    pub state: Map<String, Value>,
    pub state_version: u64,
}

impl SessionRecord {
    pub fn named(name: &str) -> Place {
        Place::member("sessions", name)
    }
}

impl Record for SessionRecord {
    const KIND: Kind = Kind::Session;

    fn place(&self) -> Place {
        Self::named(&self.name)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ArtifactRecord {
    pub session: String,
    pub name: String,
    pub text: String,
    pub updated_at: Time,
    #[serde(skip_serializing_if = "is_default")]
    pub project: Option<String>,
    /// The tool result that it holds.
    pub source: Option<Number>,
}

impl ArtifactRecord {
    pub fn group(session: &str) -> String {
        format!("artifacts:{session}")
    }
}

impl Record for ArtifactRecord {
    const KIND: Kind = Kind::Artifact;

    fn place(&self) -> Place {
        Place::member(Self::group(&self.session), &self.name)
    }
}

/// A cached summary of the messages at `positions`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SummaryRecord {
    pub session: String,
    pub positions: Range<u64>,
    /// How many messages it covers.
    pub messages: u64,
    /// When the first of them was said.
    pub at: Time,
    /// Their project labels, all of which a reader must see.
    pub projects: BTreeSet<Option<String>>,
    pub text: String,
    pub mentions: Vec<Mention>,
    /// The passages and notes that its replies were based on.
    #[serde(skip_serializing_if = "is_default")]
    pub used: Vec<Used>,
    pub by_llm: bool,
}

impl SummaryRecord {
    pub fn group(session: &str) -> String {
        format!("summaries:{session}")
    }

    pub fn over(session: &str, positions: &Range<u64>) -> Place {
        Place::member(
            Self::group(session),
            format!("{}..{}", positions.start, positions.end),
        )
    }
}

impl Record for SummaryRecord {
    const KIND: Kind = Kind::Summary;

    fn place(&self) -> Place {
        Self::over(&self.session, &self.positions)
    }
}
