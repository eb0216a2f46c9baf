//! What does memory hold that answers this?
//!
//! Facts and passages from the user's space and the shared one, in one ranked list. The reply
//! counts the messages that have not been read yet, since their facts may be missing from it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::lineage::quote;
use crate::model::{Result, Time, is_default};
use crate::ops::given;
use crate::retrieve::{Findings, Hit, HitKind, Question, Searcher};

/// Find what is true now, and what was said or filed, for a question. An unrelated question finds nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Recall {
    /// A question, or some words.
    pub query: String,
    /// What to search. By default, everything.
    pub kinds: Option<Vec<HitKind>>,
    /// The most results. By default, 10.
    pub limit: Option<usize>,
    /// A SQL-like condition, such as "'work' IN tags AND priority > 2".
    pub filter: Option<String>,
    /// Give what was true at this time.
    pub as_of: Option<Time>,
    /// Give what was believed at this time.
    pub known_at: Option<Time>,
    /// Say why each result ranked.
    #[serde(default)]
    pub explain: bool,
    /// Give each fact's source sentence.
    #[serde(default)]
    pub quotes: bool,
    /// Search the user's other projects too.
    #[serde(default)]
    pub all_projects: bool,
}

/// What memory holds that bears on a question.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Recalled {
    /// Best first.
    pub results: Vec<Hit>,
    /// The question follows a chain of facts, and a link of it is not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub broken_chain: bool,
    /// How many stored messages have not been read into facts yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub queued: u64,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

impl Recall {
    /// Searches everything that is current, for the ten best results.
    pub fn new(query: impl Into<String>) -> Self {
        Self {
            query: query.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Recalled> {
        let view = call.view()?;
        let question = Question {
            kinds: self.kinds.as_deref(),
            limit: self.limit,
            filter: given::filter(call, &self.filter)?,
            as_of: self.as_of,
            known_at: self.known_at,
            explain: self.explain,
            ..Question::new(&self.query)
        };
        let mut scope = call.scope.clone();
        scope.project = scope.project.filter(|_| !self.all_projects);
        let Findings {
            hits: mut results,
            broken_chain,
        } = Searcher {
            scope: &scope,
            ..call.searcher()
        }
        .find(&view, &question)?;
        for space in view.spaces().filter(|_| self.quotes) {
            quote(
                space,
                results.iter_mut().filter_map(|hit| hit.fact.as_mut()),
            )?;
        }
        Ok(Recalled {
            results,
            broken_chain,
            queued: view.own.queued(&call.notices)?,
            notices: call.notices.all(),
        })
    }
}
