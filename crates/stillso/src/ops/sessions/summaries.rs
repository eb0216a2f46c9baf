//! Which summaries of a session are stored?
//!
//! Only those that a prompt could still use: one that mentions a retired or hidden fact is left out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::lineage::{lapsed, stale};
use crate::model::{Id, Item, Result, SummaryRecord, limits};
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::store::Scan;

/// List the summaries that `context` has stored of a session's earlier turns.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Summaries {
    /// The conversation's name.
    pub session: String,
    /// The most results. By default, 100.
    pub limit: Option<usize>,
    /// From the page before.
    pub cursor: Option<Id>,
}

/// What stands in a prompt for some earlier turns.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// The words that take their place.
    pub text: String,
    /// The position of the first message that it covers.
    pub position: u64,
    /// How many messages it covers.
    pub messages: u64,
    /// An LLM wrote it. Otherwise it is made of the messages' own sentences.
    pub by_llm: bool,
}

impl Summaries {
    /// The first page of the summaries of `session`.
    pub fn new(session: impl Into<String>) -> Self {
        Self {
            session: session.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<Summary>> {
        limits::name("`session`", &self.session)?;
        let space = call.space()?;
        let mut pager = Pager::new(self.limit, self.cursor)?;
        let scan = Scan {
            group: Some(SummaryRecord::group(&self.session)),
            ..Scan::default()
        };
        pager.fill(&space, scan, |summary: Item<SummaryRecord>| {
            let SummaryRecord { text, positions, messages, by_llm, projects, mentions, used, .. } = summary.record;
            if !projects.iter().all(|project| call.scope.sees(project)) {
                return Ok(None);
            }
            if !stale(&space, &mentions)?.is_empty() || lapsed(&space, &used)?.is_some() {
                call.notices.add("An outdated summary is left out. The next prompt that needs it makes it again.");
                return Ok(None);
            }
            Ok(Some(Summary { text, position: positions.start, messages, by_llm }))
        })?;
        Ok(pager.finish(call.notices.all()))
    }
}
