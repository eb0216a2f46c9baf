//! How is a rereading asked for?
//!
//! By `reread`, which surveys the whole space and then mends it in one commit. A dry run drafts the
//! same changes and drops the draft.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::Changed;
use crate::engine::Call;
use crate::ledger::Draft;
use crate::model::{Rereading, Result, Survey};
use crate::reconcile::Held;
use crate::write::FactsWriter;
use crate::write::reread::{mend, notice, set_progress, survey_step};

/// Read again the turns from which an older release drew facts. What is surely junk becomes void, and what it
/// displaced comes back. One `undo` reverses it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Reread {
    /// Only list what would change.
    pub dry_run: bool,
}

impl Reread {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Changed> {
        let space = call.space()?;
        let policy = call.policy()?;
        let mut survey = Survey::default();
        while !survey_step(&call.intake().readers, &space, &mut survey)? {}
        let in_sight = |fact: &Held| call.scope.sees(&fact.slot.project);
        let mended = |draft: &mut Draft| {
            FactsWriter::within(call.writing(), draft, &policy, |w| {
                mend(w, &survey, &in_sight)
            })
        };
        if self.dry_run {
            let changes = mended(&mut Draft::new(&space))?;
            return Ok(Changed {
                changes,
                receipt: None,
                notices: vec!["This was a dry run.".into()],
            });
        }
        call.commits.answer(|draft| {
            let changes = mended(draft)?;
            if call.scope.project.is_none() && !changes.is_empty() {
                set_progress(draft, Rereading::Done(None))?;
            }
            Ok(Changed {
                notices: notice(&changes, draft.seq).into_iter().collect(),
                changes,
                receipt: None,
            })
        })
    }
}
