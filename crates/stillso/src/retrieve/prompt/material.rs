//! What is one prompt made from?
//!
//! The request, the spaces in view and the user's settings. They are read once, so that history,
//! memories and summaries agree on what may be served.

use jiff::tz::TimeZone;

use super::request::Context;
use crate::ledger::View;
use crate::model::MessageRecord;
use crate::retrieve::Searcher;

/// What the parts of one prompt are read from.
pub(super) struct Material<'a> {
    pub request: &'a Context,
    pub searcher: Searcher<'a>,
    pub view: &'a View<'a>,
    pub zone: TimeZone,
}

impl Material<'_> {
    pub fn serves(&self, message: &MessageRecord) -> bool {
        self.searcher.serves(message, self.view.own.now)
    }
}
