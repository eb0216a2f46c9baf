//! What should a model be told for its next reply?
//!
//! The prompt is built by `retrieve::prompt`, from one view of the store. All that is added here is
//! to cache the summaries that it made, so that the next prompt need not make them again.

use crate::engine::Call;
use crate::model::Result;
use crate::retrieve::prompt::{BuiltContext, Context};

impl Context {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<BuiltContext> {
        let view = call.view()?;
        let (built, summaries) =
            self.build(call.searcher(), &view, &call.engine.options.model_limits)?;
        if !summaries.is_empty() && !call.is_blind {
            let cached = call.commits.write(|draft| {
                let is_same_space = draft.space.head.space == view.own.head.space;
                summaries
                    .iter()
                    .filter(|_| is_same_space)
                    .try_for_each(|summary| summary.store(draft))
            });
            // The prompt does not depend on this, so a store that cannot be written gives only a notice.
            if let Err(error) = cached {
                call.notices
                    .add(format!("The summary could not be cached: {error}."));
            }
        }
        Ok(BuiltContext {
            notices: call.notices.all(),
            ..built
        })
    }
}
