//! What can be done to a fact that is named by its id?
//!
//! Each of these is first a proposal. It is carried out at once unless the policy wants an approver.

use std::collections::HashMap;

use super::timeline::close;
use super::{FactsWriter, Refusal};
use crate::model::{
    Act, Action, Cardinality, Change, Claim, Doubt, Ending, Error, FactRecord, Flag, Kind, Labels,
    Number, Origin, Proposal, Result, Slot, Standing, Status,
};
use crate::reconcile::{Held, Known, Target, Testimony};
use crate::store::{Scan, States};

impl FactsWriter<'_, '_> {
    fn origin(&self) -> Origin {
        if self.writing.caller.is_model {
            Origin::Agent
        } else {
            Origin::Stated
        }
    }

    /// Why this caller may not change the fact unasked.
    pub fn objection(&self, fact: &FactRecord) -> Option<Doubt> {
        let may = self.policy.sources.may_change(
            (self.origin(), &self.writing.caller.actor),
            (fact.origin, &fact.actor),
        );
        // If the user's turns cannot be read, nothing bears the model out.
        let may = may
            && !self.is_out_of_reach(&fact.slot)
            && !(self.writing.caller.is_model && self.is_users_rule(fact).unwrap_or(true));
        self.is_gated(&fact.slot)
            .then_some(Doubt::Gated)
            .or((!may).then_some(Doubt::Source))
    }

    /// Raises a flag that asks for `proposal` to be done to `fact`.
    pub fn propose(
        &mut self,
        fact: &Held,
        proposal: Proposal,
        fill: impl FnOnce(&mut FactRecord),
    ) -> Result<Change> {
        let doubt = self.objection(fact).unwrap_or(Doubt::Unclear);
        let Target {
            slot,
            subject,
            attribute,
            scope,
            personal,
            ..
        } = Target::slot_of(fact);
        let (actor, origin, now) = (self.writing.caller.actor.clone(), self.origin(), self.now());
        let mut record = FactRecord {
            slot,
            subject,
            attribute,
            scope,
            personal,
            actor,
            origin,
            ..FactRecord::default()
        };
        (
            record.valid_from,
            record.confirmed_at,
            record.now.cardinality,
        ) = (now, now, fact.now.cardinality);
        record.flag = Some(Box::new(Flag {
            proposal,
            doubt,
            conflicts_with: Some(fact.number),
            event: None,
        }));
        fill(&mut record);
        let flag = record
            .flag
            .take()
            .ok_or_else(|| Error::internal("a proposal lost its flag"))?;
        self.flag(record, *flag)
    }

    /// Does what is proposed, or flags it. `labels` are for [`Proposal::Amend`].
    pub fn request(&mut self, fact: Held, proposal: Proposal, labels: Labels) -> Result<Change> {
        if fact.now.status == Status::Flagged {
            return Err(Error::invalid(
                "that is a flag, and not a fact",
                "Accept or reject it with `resolve`.",
            ));
        }
        if self.is_out_of_reach(&fact.slot) {
            return Err(Refusal::TheApplications.into());
        }
        match self.objection(&fact) {
            Some(_) => self.propose(&fact, proposal, |flag| flag.now.labels = labels),
            None => self.carry_out(fact, proposal, labels),
        }
    }

    fn carry_out(&mut self, fact: Held, proposal: Proposal, labels: Labels) -> Result<Change> {
        let (fact, now) = (self.settle(fact)?, self.now());
        if !fact.state.is_live() && !matches!(proposal, Proposal::Forget | Proposal::Void) {
            return Err(Error::conflict(
                "the fact is no longer current",
                "Look at its slot with `history`.",
            ));
        }
        let (action, fact) = match proposal {
            Proposal::Amend => (
                Action::Amended,
                self.amend(fact.number, |fact| fact.now.labels = labels)?,
            ),
            Proposal::Disable => (
                Action::Disabled,
                self.amend(fact.number, |fact| fact.now.disabled = true)?,
            ),
            Proposal::Enable => (
                Action::Enabled,
                self.amend(fact.number, |fact| fact.now.disabled = false)?,
            ),
            _ => {
                if fact.state.is_live() {
                    self.retired.push(fact.number);
                    self.retract(fact.number, proposal == Proposal::Void, now, now)?;
                }
                let ended = self.amend(fact.number, |fact| {
                    fact.now.forgotten |= proposal != Proposal::Retract;
                    fact.now.ending = if proposal == Proposal::Void {
                        Some(Ending::Void)
                    } else {
                        fact.now.ending
                    };
                })?;
                self.settle_flags(&ended.slot, &self.change(Action::Retracted, &ended, None))?;
                (Action::Retracted, ended)
            }
        };
        Ok(self.change(action, &fact, None))
    }

    pub fn reject(&mut self, flag: &Held) -> Result<Change> {
        let now = self.now();
        let flag = self.amend(flag.number, |flag| {
            close(flag, Status::Retracted, true, now, now)
        })?;
        Ok(self.change(Action::Rejected, &flag, None))
    }

    /// Marks a fact or a flag as a misreading: it was never true, and the sentences behind it never said it.
    pub fn disown(&mut self, number: Number) -> Result<Change> {
        let now = self.now();
        let fact = self.amend(number, |fact| {
            close(fact, Status::Retracted, true, now, now);
            (fact.now.misread, fact.now.superseded_by) = (true, None);
        })?;
        Ok(self.change(
            if fact.flag.is_some() {
                Action::Rejected
            } else {
                Action::Retracted
            },
            &fact,
            None,
        ))
    }

    /// Does what a flag proposes, but for an erasure. `value` stands in for the flag's own.
    pub fn accept(
        &mut self,
        flag: &Held,
        raised: &Flag,
        value: Option<serde_json::Value>,
    ) -> Result<Vec<Change>> {
        self.reject(flag)?;
        let challenged = raised
            .conflicts_with
            .map(|number| self.get(number))
            .transpose()?
            .flatten();
        let gone = || Error::conflict("the fact that it challenges is gone", "Reject the flag.");
        let act = match (raised.proposal, raised.event) {
            (Proposal::Set, _) => Act::Assert,
            (Proposal::Retract, _) if value.is_some() => Act::Assert,
            (Proposal::Retract, _) if flag.valid_from > self.now() => {
                return Ok(vec![self.end_later(
                    challenged.ok_or_else(gone)?.number,
                    flag.valid_from,
                )?]);
            }
            (Proposal::Backfill, _) => Act::Past,
            (Proposal::Undo, Some(seq)) => return self.undo(seq, true),
            (proposal, _) => {
                let change = self.carry_out(
                    challenged.ok_or_else(gone)?,
                    proposal,
                    flag.now.labels.clone(),
                )?;
                return self.with_what_it_displaced(change);
            }
        };
        let claim = proposed_claim(flag, act, value);
        let testimony = Testimony {
            at: self.now(),
            cardinality: Some(flag.now.cardinality),
            origin: flag.origin,
            actor: flag.actor.clone(),
            approved: true,
            respells: true,
            labels: flag.now.labels.clone(),
            source: flag.source,
            copy_of: flag.copy_of,
            claim,
            ..Testimony::default()
        };
        let current = challenged.filter(|fact| {
            matches!(
                fact.status_at(self.now()),
                Status::Active | Status::Scheduled
            )
        });
        let change = self.state(
            &testimony,
            &Target {
                named: current,
                ..Target::slot_of(flag)
            },
        )?;
        self.amend(flag.number, |flag| {
            (flag.now.status, flag.now.superseded_by) =
                (Status::Superseded, Some(change.fact.id.number))
        })?;
        Ok(vec![change])
    }

    /// Puts back every fact that the event `seq` changed.
    pub fn undo(&mut self, seq: i64, approved: bool) -> Result<Vec<Change>> {
        let space = self.draft.space;
        let event = space
            .events_before(seq.saturating_add(1), 1)?
            .pop()
            .filter(|(event, _)| event.seq == seq);
        let event = event.ok_or_else(|| Error::not_found("event"))?.0;
        if event.op == "merge" {
            return Err(Error::conflict(
                "a merge cannot be undone",
                "Put single facts right with `edit` or `forget`.",
            ));
        }
        let entries = event.items;
        let numbers: Vec<_> = entries
            .iter()
            .filter(|entry| entry.2 == Kind::Fact)
            .map(|entry| entry.0)
            .collect();
        let mut facts = space.many::<FactRecord>(&numbers)?;
        if facts.len() < numbers.len() {
            return Err(Error::conflict(
                "a fact of that change has been erased",
                "An erasure cannot be undone.",
            ));
        }
        facts.retain(|fact| {
            fact.earlier
                .iter()
                .chain([&fact.now])
                .any(|standing| standing.seq == seq)
        });
        facts.sort_by_key(|fact| fact.number);
        if facts.is_empty()
            || facts
                .iter()
                .any(|fact| !self.writing.scope.sees(&fact.slot.project))
        {
            return Err(Error::not_found("change to a fact"));
        }
        let mut slots = HashMap::<_, Vec<_>>::new();
        facts
            .iter()
            .for_each(|fact| slots.entry(&fact.slot).or_default().push(fact));
        slots
            .into_iter()
            .try_for_each(|(slot, facts)| self.require_unchanged(slot, &facts, seq))?;
        if let Some(guarded) = facts
            .iter()
            .rfind(|fact| !approved && self.objection(fact).is_some())
        {
            let undoes = |flag: &mut FactRecord| {
                flag.flag.iter_mut().for_each(|flag| flag.event = Some(seq))
            };
            return Ok(vec![self.propose(guarded, Proposal::Undo, undoes)?]);
        }
        let moved: HashMap<_, _> = facts
            .iter()
            .filter_map(|fact| Some((fact.now.moved_to?, fact.number)))
            .collect();
        let mut changes = Vec::new();
        for fact in &facts {
            changes.push(self.step_back(fact, fact.earlier.last().cloned())?);
            if let Some(&from) = moved.get(&fact.number).filter(|_| fact.earlier.is_empty()) {
                self.amend(fact.number, |fact| {
                    (fact.now.misread, fact.now.moved_to) = (true, Some(from))
                })?;
            }
        }
        Ok(changes)
    }

    fn require_unchanged(&self, slot: &Slot, facts: &[&Held], seq: i64) -> Result<()> {
        let mut changed = facts.iter().any(|fact| fact.now.seq != seq);
        self.draft.space.walk(
            Scan {
                group: Some(slot.group()),
                states: States::Kept,
                ..Scan::default()
            },
            |other: Held| {
                let contends = |fact: &&Held| {
                    other.member == fact.member
                        || [&other, fact]
                            .iter()
                            .any(|f| f.first().cardinality == Cardinality::One)
                };
                changed |=
                    other.now.seq > seq && other.flag.is_none() && facts.iter().any(contends);
                Ok(!changed)
            },
        )?;
        match changed {
            true => Err(Error::conflict(
                "the slot has changed since",
                "State the right value with `remember` or `edit`.",
            )),
            false => Ok(()),
        }
    }

    /// Gives a fact an earlier standing. With none, it was never true.
    fn step_back(&mut self, fact: &Held, to: Option<Standing>) -> Result<Change> {
        let now = self.now();
        let fact = self.amend(fact.number, |fact| match to {
            Some(standing) => fact.now = standing,
            None => close(fact, Status::Retracted, true, now, now),
        })?;
        Ok(self.change(
            if fact.state.is_live() {
                Action::Restored
            } else {
                Action::Retracted
            },
            &fact,
            None,
        ))
    }

    /// Gives a fact that was displaced or ended the last standing in which it was neither.
    pub fn bring_back(&mut self, fact: &Held) -> Result<Option<Change>> {
        let stood =
            |standing: &&Standing| standing.ending.is_none() && standing.superseded_by.is_none();
        match fact.earlier.iter().rfind(stood) {
            Some(standing) => self.reinstate(fact, standing.clone()),
            // One write made it and displaced it, so it never stood in between.
            None if fact.now.superseded_by.is_some() && fact.flag.is_none() => {
                let standing = Standing {
                    status: Status::Active,
                    valid_to: None,
                    ending: None,
                    ended_at: None,
                    superseded_by: None,
                    ..fact.now.clone()
                };
                self.reinstate(fact, standing)
            }
            None => Ok(None),
        }
    }

    /// Gives an ended fact a standing that it had, if that still holds and no other value has taken its place.
    pub fn reinstate(&mut self, fact: &Held, to: Standing) -> Result<Option<Change>> {
        let rival = |other: &Held| {
            let single =
                other.now.cardinality == Cardinality::One || to.cardinality == Cardinality::One;
            other.now.status == Status::Active && (single || other.member == fact.member)
        };
        let over = !matches!(
            to.status_at(fact.valid_from, self.now()),
            Status::Active | Status::Scheduled | Status::Flagged
        );
        if over || (fact.flag.is_none() && self.settled(fact, usize::MAX)?.iter().any(rival)) {
            return Ok(None);
        }
        let fact = self.amend(fact.number, |fact| fact.now = to)?;
        let fact = self.rechain(fact)?;
        Ok(Some(self.change(Action::Restored, &fact, None)))
    }
}

/// What a flag would have said had it not been doubted. `value` stands in for its own, and for its words.
fn proposed_claim(flag: &Held, act: Act, value: Option<serde_json::Value>) -> Claim {
    let own = Claim {
        act,
        ..flag.claim()
    };
    if value.is_some() {
        Claim {
            value,
            clause: None,
            ..own
        }
    } else {
        own
    }
}
