//! Would this write leave too much for every prompt to hold?
//!
//! Only a write that adds to the critical facts is refused, so a space that a new policy has put over the cap can
//! still be brought under it.

use super::FactsWriter;
use crate::model::{Error, FactRecord, Result, Slot, Status, USER, limits};
use crate::reconcile::rule_for;
use crate::search::{Priority, Sight};

impl FactsWriter<'_, '_> {
    pub(super) fn cap_critical(&self) -> Result<()> {
        let declared = |slot: &Slot| rule_for(self.policy, slot).is_some_and(|rule| rule.critical);
        let size = |fact: &FactRecord| {
            let served = matches!(
                fact.status_at(self.draft.at),
                Status::Active | Status::Scheduled
            );
            let critical = fact.now.labels.critical || declared(&fact.slot);
            if served && critical && !fact.now.disabled {
                fact.text().len()
            } else {
                0
            }
        };
        let written: usize = self.changed.values().map(|fact| size(fact)).sum();
        if written == 0 {
            return Ok(());
        }
        let (index, mut replaced, mut untouched) = (self.index.read(), 0, 0);
        let named = |name: &str| {
            declared(&Slot {
                subject: USER.into(),
                attribute: name.into(),
                ..Slot::default()
            })
        };
        let by_priority = index.by_priority(Sight::new(self.draft.at, &None), named);
        for (_, number) in by_priority
            .into_iter()
            .take_while(|(priority, _)| *priority == Priority::Critical)
        {
            let total = if self.changed.contains_key(&number) {
                &mut replaced
            } else {
                &mut untouched
            };
            *total += index.get(number)?.map_or(0, |fact| size(&fact));
        }
        if written <= replaced {
            return Ok(());
        }
        limits::within(
            "the text of the critical facts",
            untouched + written,
            limits::PROTECTED,
        )
        .map_err(|error| Error {
            hint: "Mark fewer facts as critical, or shorten them.".into(),
            ..error
        })
    }
}
