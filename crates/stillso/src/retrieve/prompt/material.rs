//! What is one prompt made from?
//!
//! The request, the spaces in view and the user's settings. They are read once, so that history,
//! memories and summaries agree on what may be served.

use jiff::tz::TimeZone;

use super::request::{Context, PromptKind};
use crate::ledger::View;
use crate::model::{Fact, MessageRecord};
use crate::retrieve::{Hit, HitKind, Searcher};
use crate::search::filter::Filter;

/// What the parts of one prompt are read from.
pub(super) struct Material<'a> {
    pub request: &'a Context,
    pub searcher: Searcher<'a>,
    pub view: &'a View<'a>,
    pub zone: TimeZone,
    pub filter: Option<Filter>,
}

impl Material<'_> {
    /// Whether the request lets a remembered item into its prompt.
    pub fn admits(&self, hit: &Hit) -> bool {
        let is_a_result = matches!(hit.role.as_deref(), Some("tool" | "function"));
        let kind = match (hit.kind, &hit.fact) {
            (_, Some(fact)) if fact.key.is_some() && !fact.critical => PromptKind::Key,
            (HitKind::Fact, _) => PromptKind::Fact,
            (HitKind::Message, _) if is_a_result && hit.session != self.request.session => {
                PromptKind::ToolResult
            }
            (HitKind::Message, _) => PromptKind::Message,
            (HitKind::Note, _) => PromptKind::Note,
            (HitKind::Document, _) => PromptKind::Document,
        };
        self.request.wants(kind)
            && self
                .filter
                .as_ref()
                .is_none_or(|filter| filter.matches(&hit.fields()))
    }

    pub fn admits_fact(&self, fact: &Fact) -> bool {
        self.admits(&Hit::of_fact(fact.clone()))
    }

    pub fn serves(&self, message: &MessageRecord) -> bool {
        self.searcher.serves(message, self.view.own.now)
    }
}
