//! What becomes of the facts of a turn that has been replaced?
//!
//! An edited message was never said. The facts that only it stated go, and what it displaced or ended comes back. Turns
//! are taken back from the last to the first, so a run of changes unwinds.

use super::FactsWriter;
use crate::model::{Change, Item, MessageRecord, Proposal, Result};
use crate::reconcile::Held;

/// Takes back what `replaced` did to the facts. They are in order, the newest first.
pub(super) fn take_back(
    writer: &mut FactsWriter,
    replaced: &[Item<MessageRecord>],
) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for turn in replaced {
        for mention in turn.mentions.iter().rev().filter(|mention| mention.stated) {
            let Some(fact) = writer
                .get(mention.fact)?
                .filter(|fact| !fact.now.forgotten && !fact.now.misread)
            else {
                continue;
            };
            // Whoever states a fact again moves its `confirmed_at`.
            let is_only_theirs = fact.source == Some(turn.number)
                && replaced.iter().any(|it| it.at == fact.confirmed_at);
            let displaced = if is_only_theirs && fact.flag.is_none() && writer.is_gated(&fact.slot)
            {
                changes.push(writer.propose(&fact, Proposal::Void, |_| {})?);
                None
            } else if is_only_theirs {
                changes.push(writer.disown(fact.number)?);
                let before = fact.supersedes.filter(|_| fact.state.is_live());
                before
                    .map(|number| writer.get(number))
                    .transpose()?
                    .flatten()
            } else {
                Some(fact).filter(|fact| mention.past && fact.now.ended_at == Some(turn.at))
            };
            let may_return = |fact: &Held| !fact.now.forgotten && !writer.is_gated(&fact.slot);
            if let Some(fact) = displaced.filter(may_return) {
                changes.extend(writer.bring_back(&fact)?);
            }
        }
    }
    Ok(changes)
}
