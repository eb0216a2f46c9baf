//! What does an import yield, whatever its format?
//!
//! Conversations, statements and facts, each with a key, and a note of whatever was skipped.

use serde::Serialize;
use serde_json::{Map, Value};
use stillso::{Act, Cardinality, Time};

/// One thing read from an export. Every `key` and `session` is under 200 bytes, and starts with its format.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Record {
    /// Turns in order, at least one. A long session comes as several of these.
    Conversation {
        session: String,
        title: Option<String>,
        /// Where a coding session began.
        folder: Option<String>,
        turns: Vec<Turn>,
    },
    /// A sentence that another tool remembered.
    Statement {
        /// The file and the line, for a report that the engine refused it.
        #[serde(skip)]
        place: String,
        key: String,
        text: String,
        subject: Option<String>,
        at: Option<Time>,
        expires_at: Option<Time>,
        metadata: Map<String, Value>,
    },
    Fact {
        /// The file and the line, for a report that the engine refused it.
        #[serde(skip)]
        place: String,
        key: String,
        subject: Option<String>,
        attribute: String,
        scope: Option<String>,
        /// Null only in a retraction that names no value.
        value: Value,
        act: Act,
        cardinality: Option<Cardinality>,
        at: Option<Time>,
        tags: Vec<String>,
        metadata: Map<String, Value>,
        terms: Box<Terms>,
    },
    Skipped {
        /// The file, and the line if there is one.
        place: String,
        cause: String,
        /// False for what is left out by design, such as tool calls.
        damaged: bool,
        count: usize,
    },
    /// What was not understood, or was guessed.
    Notice { text: String },
}

/// How, where and when a fact holds, if its source says.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Terms {
    pub negated: bool,
    pub critical: bool,
    pub replaces: Option<Value>,
    pub project: Option<String>,
    pub valid_from: Option<Time>,
    pub until: Option<Time>,
}

/// What a person or an assistant said.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Turn {
    /// The file and the line, for a report that the engine refused it.
    #[serde(skip)]
    pub place: String,
    pub key: String,
    /// What the hook would have known it by.
    #[serde(skip)]
    pub hooks_key: Option<String>,
    /// `user`, `assistant`, or `system` for a prompt that no person typed.
    pub role: String,
    pub name: Option<String>,
    /// Never blank, and within [`stillso::limits::TEXT`]: a longer message comes as several turns.
    pub text: String,
    pub at: Option<Time>,
}
