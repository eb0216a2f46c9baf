//! How is an import taken back?
//!
//! What it brought is erased, and what it replaced is put back unless the slot has been filled since.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::{Draft, Space};
use crate::lineage::{remove, remove_with_records, stated_by};
use crate::model::{
    Change, Error, FactRecord, Item, MarkerRecord, MessageRecord, Proposal, Record, Result,
    SessionRecord, Vectors, limits,
};
use crate::reconcile::Held;
use crate::store::Scan;
use crate::write::FactsWriter;

/// Remove what an import brought, and put back the facts that it replaced.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct UndoImport {
    /// The `batch` that the import was given.
    pub batch: String,
}

/// What taking an import back did.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ImportUndone {
    /// How many items were destroyed.
    pub erased: u64,
    /// The facts that are current again, and the flags raised for gated ones.
    pub changes: Vec<Change>,
}

/// The items of any state that `wanted` picks, without their vectors.
fn picked<T: Record>(space: &Space, wanted: impl Fn(&T) -> bool) -> Result<Vec<Item<T>>> {
    let mut items = Vec::new();
    space.each(Scan::kept(), |item: Item<T>| {
        items.extend(wanted(&item).then(|| Item {
            vectors: Vectors::default(),
            ..item
        }));
        Ok(())
    })?;
    Ok(items)
}

impl UndoImport {
    /// Takes back whatever was written with this `batch`.
    pub fn new(batch: impl Into<String>) -> Self {
        Self {
            batch: batch.into(),
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<ImportUndone> {
        limits::name("`batch`", &self.batch)?;
        let policy = call.policy()?;
        call.commits.answer(|draft| {
            let markers = picked(draft.space, |marker: &MarkerRecord| self.is(&marker.batch))?;
            let messages = picked(draft.space, |message: &MessageRecord| {
                self.is(&message.batch)
            })?;
            let mut facts = picked(draft.space, |fact: &FactRecord| {
                self.is(&fact.first().batch) || self.is(&fact.now.batch)
            })?;
            let mut labels = messages.iter().map(|message| &message.project);
            if !labels.all(|it| call.scope.sees(it))
                || !facts.iter().all(|it| call.scope.sees(&it.slot.project))
            {
                return Err(Error::conflict(
                    "the import reached other projects too",
                    "Leave `project` out, to take all of it back.",
                ));
            }
            let restated = stated_by(draft.space, |message| !self.is(&message.batch))?;
            facts.retain(|fact| !(self.is(&fact.first().batch) && restated.contains(&fact.number)));
            let numbers: Vec<_> = markers
                .iter()
                .map(|m| m.number)
                .chain(messages.iter().map(|m| m.number))
                .collect();
            let erased = remove(draft, &numbers)?;
            let sessions: BTreeSet<_> = messages
                .iter()
                .filter_map(|message| message.session.as_deref())
                .collect();
            sessions
                .into_iter()
                .try_for_each(|name| erase_if_empty(draft, name))?;
            let (gone, changes) = FactsWriter::within(call.writing(), draft, &policy, |writer| {
                self.unwind(writer, &facts)
            })?;
            if numbers.is_empty() && gone.is_empty() && changes.is_empty() {
                return Err(Error::not_found("import"));
            }
            let gone: Vec<_> = gone.iter().map(|fact| fact.number).collect();
            Ok(ImportUndone {
                erased: erased + remove_with_records(draft, &gone)?,
                changes,
            })
        })
    }

    fn is(&self, batch: &Option<String>) -> bool {
        batch.as_ref() == Some(&self.batch)
    }

    /// Gives the facts that are to be erased, and the changes to the others.
    fn unwind<'f>(
        &self,
        writer: &mut FactsWriter,
        facts: &'f [Held],
    ) -> Result<(Vec<&'f Held>, Vec<Change>)> {
        let (brought, replaced): (Vec<_>, Vec<_>) =
            facts.iter().partition(|fact| self.is(&fact.first().batch));
        let (mut gone, mut changes) = (Vec::new(), Vec::new());
        for fact in brought {
            if fact.flag.is_none() && writer.objection(fact).is_some() {
                changes.push(writer.propose(fact, Proposal::Erase, |_| {})?);
            } else {
                writer.withdraw(fact.number)?;
                gone.push(fact);
            }
        }
        for fact in replaced.into_iter().filter(|fact| !fact.state.is_live()) {
            let before = fact
                .earlier
                .iter()
                .rfind(|standing| !self.is(&standing.batch));
            if let Some(before) = before.filter(|_| writer.objection(fact).is_none()) {
                changes.extend(writer.reinstate(fact, before.clone())?);
            }
        }
        Ok((gone, changes))
    }
}

fn erase_if_empty(draft: &mut Draft, session: &str) -> Result<()> {
    let Some(stored) = draft
        .space
        .at::<SessionRecord>(&SessionRecord::named(session))?
    else {
        return Ok(());
    };
    let session = draft.get::<SessionRecord>(stored.number)?;
    if let Some(empty) =
        session.filter(|session| session.messages == 0 && session.record.state.is_empty())
    {
        draft.erase_item(&empty);
    }
    Ok(())
}
