//! How is a flag raised, and what settles it unasked?
//!
//! Saying the same thing again raises no second flag.

use super::FactsWriter;
use super::timeline::close;
use crate::model::{
    Action, Cardinality, Change, Doubt, FactRecord, Flag, Proposal, Result, Slot, Status,
};
use crate::reconcile::{Key, Known};

/// How many of a slot's newest flags are compared with a new one, to find that it is raised already.
const COMPARED: usize = 32;
/// How many of them one statement can settle. Both bound the cost of a write.
const SETTLED: usize = 256;

impl FactsWriter<'_, '_> {
    pub(super) fn flag(&mut self, mut record: FactRecord, flag: Flag) -> Result<Change> {
        if !matches!(flag.proposal, Proposal::Set | Proposal::Backfill) {
            (
                record.value,
                record.normalized,
                record.member,
                record.negated,
            ) = Default::default();
            (record.gist, record.wording) = (None, None);
        }
        let challenged = flag
            .conflicts_with
            .map(|number| self.get(number))
            .transpose()?
            .flatten();
        let raised = self
            .find(Key::flags(&record.slot), COMPARED)?
            .into_iter()
            .find(|other| {
                let same = (&other.member, other.negated, &other.now.labels)
                    == (&record.member, record.negated, &record.now.labels);
                let due =
                    |fact: &FactRecord| Some(fact.valid_from).filter(|&start| start > self.now());
                same && due(other) == due(&record)
                    && other.flag.as_deref() == Some(&flag)
                    && other.actor == record.actor
            });
        (record.now.status, record.flag) = (Status::Flagged, Some(Box::new(flag)));
        let fact = raised.unwrap_or_else(|| self.insert(record));
        Ok(self.change(Action::Flagged, &fact, challenged.as_ref()))
    }

    /// Drops the ordinary flags that a clear statement has answered. A gated one waits for its approver.
    pub(super) fn settle_flags(&mut self, slot: &Slot, change: &Change) -> Result<()> {
        let touched = [Some(&change.fact), change.previous.as_ref()]
            .map(|fact| fact.map(|fact| fact.id.number));
        let (now, one) = (self.now(), change.fact.cardinality == Cardinality::One);
        for flag in self.find(Key::flags(slot), SETTLED)? {
            let about = one
                || flag.value == change.fact.value
                || flag
                    .conflicts_with()
                    .is_some_and(|n| touched.contains(&Some(n)));
            if about
                && flag
                    .flag
                    .as_ref()
                    .is_some_and(|flag| flag.doubt != Doubt::Gated)
            {
                self.amend(flag.number, |flag| {
                    close(flag, Status::Retracted, true, now, now)
                })?;
            }
        }
        Ok(())
    }
}
