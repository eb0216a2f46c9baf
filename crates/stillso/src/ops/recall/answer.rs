//! What is the answer, and what supports it?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::model::{Fact, Id, Result, Time, is_default};
use crate::retrieve::Question;
use crate::retrieve::answer::{Answering, Evidence};
use crate::search::filter::Filter;

const UNKNOWN: &str = "I don't know.";

/// Answer a question from current memory, with the ids that support the answer, or say "I don't know."
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Answer {
    pub query: String,
    /// Also use earlier values.
    #[serde(default)]
    pub history: bool,
    /// Answer from what was true at this time.
    pub as_of: Option<Time>,
    /// A SQL-like condition on what may be used.
    pub filter: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Answered {
    pub answer: String,
    pub known: bool,
    /// The items that support it.
    pub citations: Vec<Id>,
    /// The flags against the facts that it cites.
    #[serde(skip_serializing_if = "is_default")]
    pub disputed: Vec<Fact>,
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

impl Answer {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Answered> {
        let (view, searcher) = (call.view()?, call.searcher());
        let question = Question {
            as_of: self.as_of,
            filter: Filter::optional(&self.filter)?,
            ..Question::new(&self.query)
        };
        let findings = searcher.find(&view, &question)?;
        view.own.queued(&call.notices)?;
        let answering = Answering {
            query: &self.query,
            history: self.history,
            llm: searcher.llm,
            notices: &call.notices,
        };
        Ok(match answering.from(&view, findings)? {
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
