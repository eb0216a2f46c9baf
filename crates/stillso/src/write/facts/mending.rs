//! How is a fact put right that was misread, or filed in the wrong place?
//!
//! It is marked as never having been true, and whatever it displaced comes back. If something true was meant by it, that is
//! stated in its stead, through the reconciler, and takes over the sentence that it came from.

use super::FactsWriter;
use crate::model::{
    Action, Cardinality, Change, Ending, FactRecord, Mention, MessageRecord, Number, Proposal,
    Result, Status,
};
use crate::reconcile::{Held, Key, Known, Target, Testimony};
use crate::store::Scan;

/// How many of a slot's newest rows are looked at for those that a fact displaced.
const LOOK_BACK: usize = 256;

impl FactsWriter<'_, '_> {
    /// A change, and if it has just voided a current fact, the return of what that displaced.
    pub fn with_what_it_displaced(&mut self, change: Change) -> Result<Vec<Change>> {
        let is_void =
            change.action == Action::Retracted && change.fact.ending == Some(Ending::Void);
        let was_current = |fact: &Held| {
            fact.now.seq == self.draft.seq
                && fact
                    .earlier
                    .last()
                    .is_none_or(|it| it.status == Status::Active)
        };
        let voided = if is_void {
            self.get(change.fact.id.number)?.filter(was_current)
        } else {
            None
        };
        let restored = voided.map_or(Ok(Vec::new()), |fact| self.bring_back_displaced(&fact))?;
        Ok([change].into_iter().chain(restored).collect())
    }

    fn bring_back_displaced(&mut self, by: &Held) -> Result<Vec<Change>> {
        let scan = Scan {
            group: Some(by.slot.group()),
            newest_first: true,
            limit: Some(LOOK_BACK),
            ..Scan::kept()
        };
        let others = self
            .draft
            .space
            .list::<FactRecord>(scan)?
            .into_iter()
            .map(|fact| fact.number);
        let mut changes = Vec::new();
        for number in by.supersedes.into_iter().chain(others) {
            // One that was itself found wrong, or that somebody asked to have forgotten, stays away.
            let was_displaced = |fact: &Held| {
                fact.now.superseded_by == Some(by.number)
                    && fact.now.ending == Some(Ending::Ended)
                    && !fact.now.forgotten
                    && fact.flag.is_none()
            };
            if let Some(fact) = self.get(number)?.filter(was_displaced) {
                changes.extend(self.bring_back(&fact)?);
            }
        }
        Ok(changes)
    }

    /// What states a fact again in the slot `target`. It does not narrow a slot that holds many values.
    pub fn restating(&self, fact: &Held, target: &Target) -> Result<Testimony> {
        let mut testimony = Testimony::of(fact);
        let held = self.find(Key::slot(&target.slot), 1)?;
        if held
            .iter()
            .any(|it| it.now.cardinality == Cardinality::Many)
        {
            testimony.cardinality = Some(Cardinality::Many);
        }
        Ok(testimony)
    }

    /// States what the fact `old` should have said. With `was_misread`, it had no right to displace anything.
    pub fn refile(
        &mut self,
        old: Held,
        testimony: Testimony,
        target: &Target,
        was_misread: bool,
    ) -> Result<Vec<Change>> {
        if self.objection(&old).is_some() || self.is_gated(&target.slot) {
            let proposed = self.state(
                &Testimony {
                    proposes: true,
                    actor: self.writing.caller.actor.clone(),
                    ..testimony
                },
                target,
            )?;
            return Ok(vec![proposed, self.propose(&old, Proposal::Void, |_| {})?]);
        }
        let mut changes = vec![self.disown(old.number)?];
        if was_misread && (old.slot != target.slot || old.negated != testimony.claim.negated) {
            changes.extend(self.bring_back_displaced(&old)?);
        }
        let mut change = self.state(&testimony, target)?;
        let number = change.fact.id.number;
        if change.fact.value == old.value {
            self.amend(old.number, |old| old.now.moved_to = Some(number))?;
        }
        if old.now.disabled && number > self.draft.space.head.items {
            let disabled = self.amend(number, |fact| fact.now.disabled = true)?;
            change.fact = self.view(&disabled);
        }
        testimony.source.map_or(Ok(()), |source| {
            self.hand_on_sentences(source, old.number, number)
        })?;
        Ok([change].into_iter().chain(changes).collect())
    }

    /// Has the sentences that stated one fact state another too, so that retiring or erasing that one reaches them.
    fn hand_on_sentences(&mut self, source: Number, from: Number, to: Number) -> Result<()> {
        let Some(mut message) = self.draft.get::<MessageRecord>(source)? else {
            return Ok(());
        };
        let theirs = message.mentions.iter().filter(|it| it.fact == from);
        let ours: Vec<_> = theirs
            .map(|it| Mention {
                fact: to,
                ..it.clone()
            })
            .collect();
        message.mentions.extend(ours);
        self.draft.update(message)
    }
}
