//! What is the answer, and what supports it?
//!
//! The same search as `recall` finds the evidence, and the answer cites it. With no evidence, the
//! answer is "I don't know." and `known` is false.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::model::{Fact, Id, Result, Time, is_default, limits};
use crate::ops::given;
use crate::retrieve::answer::{Answering, Evidence};
use crate::retrieve::{Question, aliases};

const UNKNOWN: &str = "I don't know.";

/// Answer a question from current memory, with the ids that support the answer, or say "I don't know."
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Answer {
    /// The question, in plain words.
    pub query: String,
    /// Also use earlier values.
    #[serde(default)]
    pub history: bool,
    /// Answer from what was true at this time.
    pub as_of: Option<Time>,
    /// A SQL-like condition on what may be used.
    pub filter: Option<String>,
}

/// An answer from memory, with what supports it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Answered {
    /// "I don't know." unless `known`.
    pub answer: String,
    /// Memory held an answer.
    pub known: bool,
    /// The items that support it.
    pub citations: Vec<Id>,
    /// The flags against the facts that it cites.
    #[serde(skip_serializing_if = "is_default")]
    pub disputed: Vec<Fact>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

impl Answer {
    /// Asks `query` of what is true now.
    pub fn new(query: impl Into<String>) -> Self {
        Self {
            query: query.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Answered> {
        let view = call.view()?;
        let searcher = call.searcher();
        let filter = given::filter(call, &self.filter)?;
        let asking = |text| Question {
            as_of: self.as_of,
            filter: filter.clone(),
            ..Question::new(text)
        };
        view.own.queued(&call.notices)?;
        let answering = Answering {
            searcher,
            view: &view,
            history: self.history,
            cross_encoder: &call.engine.cross_encoder,
            zone: view.own.zone(searcher.zone)?,
        };
        let indexes = view
            .spaces()
            .map(|space| searcher.index(space))
            .collect::<Result<Vec<_>>>()?;
        limits::within("`query`", self.query.len(), limits::QUERY)?;
        let resolved = aliases::resolved(&self.query, &indexes)?;
        let mut found = None;
        for text in resolved.iter().chain([&self.query]) {
            if found.is_none() {
                found = answering.to(asking(text))?;
            }
        }
        Ok(match found {
            Some((
                Evidence {
                    ids: citations,
                    text: answer,
                },
                disputed,
            )) => Answered {
                answer,
                known: true,
                citations,
                disputed,
                notices: call.notices.all(),
            },
            None => Answered {
                answer: UNKNOWN.into(),
                notices: call.notices.all(),
                ..Answered::default()
            },
        })
    }
}
