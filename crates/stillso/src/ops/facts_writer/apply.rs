//! What does each of the reconciler's decisions write?

use serde_json::Value;

use super::FactsWriter;
use crate::model::*;
use crate::reconcile::{Decision, Held, Key, Known, Situation, Statement, Target, decide, member_key, rule_for};
use crate::store::{Scan, States};
use crate::text::normalize::normalize;
use crate::text::vocabulary::common;

/// How far back a slot's history is read to place a statement that may be late.
const LOOK_BACK: usize = 256;

impl FactsWriter<'_, '_> {
    /// Rules on a statement about the slot `target`, and does what was ruled.
    pub fn state(&mut self, statement: &Statement, target: &Target) -> Result<Change> {
        self.batch = statement.batch.clone();
        let mut record = self.record(statement, target);
        let mut held = self.settled(&record, 32)?;
        record.now.cardinality = self.cardinality(statement, target, &held);
        if record.now.cardinality == Cardinality::One
            && held.iter().any(|fact| fact.now.cardinality == Cardinality::Many)
        {
            held = self.settled(&record, usize::MAX)?;
        }
        let same = held.iter().filter(|fact| fact.member == record.member && statement.claim.value.is_some());
        let same =
            same.min_by_key(|fact| (fact.now.status != Status::Active, fact.valid_from != record.valid_from)).cloned();
        let (active, scheduled): (Vec<_>, Vec<_>) =
            held.into_iter().partition(|fact| fact.now.status == Status::Active);
        let later = self.stated_later(statement, &record)?;
        let decision = decide(&Situation {
            statement,
            target,
            policy: self.policy,
            gated: self.is_gated(&target.slot),
            cardinality: record.now.cardinality,
            active: &active,
            same: same.as_ref(),
            last_stated: later.iter().map(|fact| fact.last_stated()).max(),
            now: self.now(),
        });
        let change = match decision {
            Decision::Set(rivals) => self.set(statement, record, &rivals, (&active, &scheduled))?,
            Decision::Confirm(number, rivals) => self.confirm(statement, number, &record, &rivals)?,
            Decision::Schedule(rival) => self.schedule(record, rival, &scheduled)?,
            Decision::End(number) => self.end(statement, number)?,
            Decision::Backfill => self.backfill(statement, record, &active, &later),
            Decision::Flag(proposal, doubt, against) => {
                self.flag(record, Flag { proposal, doubt, conflicts_with: against, event: None })?
            }
        };
        let clear =
            !matches!(statement.claim.act, Act::Hedged | Act::Past) && !statement.proposes && !statement.claim.unsure;
        if clear && !matches!(change.action, Action::Flagged | Action::Backfilled) && later.is_empty() {
            self.settle_flags(&target.slot, &change)?;
        }
        Ok(change)
    }

    fn record(&self, statement: &Statement, target: &Target) -> FactRecord {
        let (claim, slot) = (&statement.claim, &target.slot);
        let value = claim.value.clone().unwrap_or(Value::Null);
        let normalized = match &value {
            _ if slot.keyed => None,
            Value::String(text) if text.len() < 200 => normalize(text, statement.at, &self.zone),
            _ => None,
        };
        let valid_from = claim.valid_from.unwrap_or(statement.at);
        let mut member = member_key(&value, normalized.as_ref(), slot.keyed);
        if slot.attribute == "event" && !slot.keyed {
            member = format!("{member} {}", valid_from.date(&self.zone));
        }
        // A plan with no date is kept apart, so that it displaces nothing that is true today.
        let undated = claim.act == Act::Future && claim.valid_from.is_none() && slot.attribute != "upcoming";
        let (slot, scope) = match undated && !statement.approved {
            true => (
                Slot { scope: format!("{} planned", slot.scope).trim().into(), ..slot.clone() },
                Some("planned".into()),
            ),
            false => (slot.clone(), target.scope.clone()),
        };
        FactRecord {
            subject: target.subject.clone(),
            attribute: target.attribute.clone(),
            negated: claim.negated,
            cues: claim.cues.clone(),
            personal: target.personal,
            origin: statement.origin,
            actor: statement.actor.clone(),
            source: statement.source,
            confirmed_at: statement.at,
            now: Standing { valid_to: claim.valid_to, labels: statement.labels.clone(), ..Standing::default() },
            slot,
            scope,
            value,
            normalized,
            member,
            valid_from,
            ..FactRecord::default()
        }
    }

    /// The slot's live facts, with what the clock has done to them written down.
    fn settled(&mut self, like: &FactRecord, limit: usize) -> Result<Vec<Held>> {
        let mut facts = self.find(Key::slot(&like.slot), limit)?;
        facts.extend(self.find(Key::member(&like.slot, &like.member), 32)?);
        facts.sort_by_key(|fact| fact.number);
        facts.dedup_by_key(|fact| fact.number);
        let mut live = Vec::new();
        for fact in facts {
            live.extend(Some(self.settle(fact)?).filter(|fact| fact.state.is_live()));
        }
        Ok(live)
    }

    pub fn settle(&mut self, fact: Held) -> Result<Held> {
        let status = fact.status_at(self.now());
        if status == fact.now.status {
            return Ok(fact);
        }
        // A successor can become active only once what it follows has made way.
        if let Some(before) = fact.supersedes.map(|number| self.get(number)).transpose()?.flatten() {
            self.settle(before)?;
        }
        self.amend(fact.number, |fact| fact.now.status = status)
    }

    /// The policy's word, else the caller's, else the slot's, which an extractor may only widen.
    fn cardinality(&self, statement: &Statement, target: &Target, held: &[Held]) -> Cardinality {
        let claim = &statement.claim;
        let declared =
            rule_for(self.policy, &target.slot).and_then(|rule| rule.cardinality).filter(|_| !target.slot.keyed);
        let usual = common(&target.slot.attribute).filter(|_| !target.slot.keyed).map(|common| common.cardinality);
        let read_as_many = statement.sentence.is_some() && usual.is_none() && claim.cardinality == Cardinality::Many;
        // That one value is not so says nothing against another.
        let joins = claim.also
            || claim.negated
            || (claim.act == Act::Assert && target.named.is_none() && (target.widens || read_as_many));
        declared.or(statement.cardinality).unwrap_or_else(|| match held.last() {
            Some(fact) if joins && !target.unclear && !claim.act.removes() && !fact.slot.keyed => Cardinality::Many,
            Some(fact) => fact.now.cardinality,
            None => usual.unwrap_or(claim.cardinality),
        })
    }

    /// The facts of any status that were stated after this statement, and that it would contend with.
    fn stated_later(&self, statement: &Statement, record: &FactRecord) -> Result<Vec<Held>> {
        let ours = self.changed.values().filter(|fact| fact.slot == record.slot).cloned();
        let mut facts: Vec<_> = if statement.at < self.now() { ours.collect() } else { Vec::new() };
        if statement.at < self.draft.space.head.at {
            let group = Some(record.slot.group());
            let scan =
                Scan { group, states: States::Kept, newest_first: true, limit: Some(LOOK_BACK), ..Scan::default() };
            facts.extend(
                self.draft.space.list(scan)?.into_iter().filter(|fact: &Held| !self.changed.contains_key(&fact.number)),
            );
        }
        let contends = |fact: &Held| fact.member == record.member || record.now.cardinality == Cardinality::One;
        let was_current = |fact: &Held| fact.first().status != Status::Superseded && fact.flag.is_none();
        facts.retain(|fact| contends(fact) && was_current(fact) && fact.last_stated() > statement.at);
        Ok(facts)
    }

    fn set(
        &mut self,
        statement: &Statement,
        mut record: FactRecord,
        rivals: &[Number],
        (active, scheduled): (&[Held], &[Held]),
    ) -> Result<Change> {
        record.valid_from = record.valid_from.min(self.now());
        record.supersedes = rivals.last().copied();
        if let Some(old) = active.iter().find(|fact| rivals.contains(&fact.number)) {
            record.cues.extend(old.cues.iter().filter(|cue| !statement.claim.cues.contains(cue)).take(4).cloned());
            record.now.labels.critical |= old.now.labels.critical;
        }
        for fact in
            active.iter().filter(|fact| fact.now.cardinality == Cardinality::One && !rivals.contains(&fact.number))
        {
            self.amend(fact.number, |fact| fact.now.cardinality = record.now.cardinality)?;
        }
        let fact = self.insert(record);
        let early: Vec<_> =
            scheduled.iter().filter(|plan| plan.member == fact.member).map(|plan| plan.number).collect();
        self.supersede(statement, &fact, &early)?;
        let previous = self.supersede(statement, &fact, rivals)?;
        let fact = self.rechain(fact)?;
        Ok(self.change(if previous.is_some() { Action::Superseded } else { Action::Added }, &fact, previous.as_ref()))
    }

    fn supersede(&mut self, statement: &Statement, by: &Held, rivals: &[Number]) -> Result<Option<Held>> {
        let (mut last, from) = (None, statement.claim.valid_from.unwrap_or(statement.at).min(self.now()));
        for &number in rivals {
            last = Some(self.amend(number, |old| {
                let never =
                    statement.claim.act == Act::Correct || old.now.status == Status::Scheduled && old.valid_from > from;
                close(old, Status::Superseded, never, from, statement.at);
                old.now.superseded_by = Some(by.number);
            })?);
        }
        Ok(last)
    }

    fn confirm(
        &mut self,
        statement: &Statement,
        number: Number,
        said: &FactRecord,
        rivals: &[Number],
    ) -> Result<Change> {
        let fact = self.get(number)?.ok_or_else(Error::stale)?;
        let labels = fact.now.labels.with(&statement.labels);
        let may = !statement.proposes && !self.policy.sources.only_proposes(statement.origin, &statement.actor);
        if labels != fact.now.labels && rivals.is_empty() && self.is_gated(&fact.slot) && !statement.approved {
            return self.propose(&fact, Proposal::Amend, |flag| flag.now.labels = labels);
        }
        let fact = self.amend(number, |fact| {
            if may {
                (fact.now.labels, fact.confirmed_at) = (labels, fact.confirmed_at.max(statement.at));
            }
            if !rivals.is_empty() {
                fact.now.cardinality = said.now.cardinality;
            }
        })?;
        let previous = self.supersede(statement, &fact, rivals)?;
        Ok(self.change(
            if previous.is_some() { Action::Superseded } else { Action::Duplicate },
            &fact,
            previous.as_ref(),
        ))
    }

    fn schedule(&mut self, mut record: FactRecord, rival: Option<Number>, scheduled: &[Held]) -> Result<Change> {
        (record.now.status, record.supersedes) = (Status::Scheduled, rival);
        let (start, one) = (record.valid_from, record.now.cardinality == Cardinality::One);
        let fact = self.insert(record);
        let replaced = |plan: &&Held| if one { plan.valid_from == start } else { plan.member == fact.member };
        for plan in scheduled.iter().filter(replaced) {
            self.amend(plan.number, |plan| close(plan, Status::Superseded, true, start, fact.confirmed_at))?;
        }
        // In a many-valued slot, the same value may be held until then.
        for number in rival.into_iter().filter(|_| !one) {
            self.amend(number, |old| (old.now.valid_to, old.now.superseded_by) = (Some(start), Some(fact.number)))?;
        }
        let (fact, previous) = (self.rechain(fact)?, rival.map(|number| self.get(number)).transpose()?.flatten());
        Ok(self.change(Action::Scheduled, &fact, previous.as_ref()))
    }

    /// Makes each live fact of a single-valued slot end where the next begins. Returns `fact` as it is then.
    pub(super) fn rechain(&mut self, fact: Held) -> Result<Held> {
        let mut chain =
            self.find(Key::slot(&fact.slot), if fact.now.cardinality == Cardinality::One { usize::MAX } else { 0 })?;
        chain.sort_by_key(|link| (link.now.status != Status::Active, link.valid_from));
        for (at, link) in chain.iter().enumerate() {
            let own_end = link.first().valid_to.filter(|_| link.first().superseded_by.is_none());
            let own_end = if link.now.superseded_by.is_some() { own_end } else { link.now.valid_to };
            let next = chain.get(at + 1).filter(|next| own_end.is_none_or(|end| end >= next.valid_from));
            let wanted = (next.map(|next| next.valid_from).or(own_end), next.map(|next| next.number));
            if wanted != (link.now.valid_to, link.now.superseded_by) {
                self.amend(link.number, |link| (link.now.valid_to, link.now.superseded_by) = wanted)?;
            }
        }
        Ok(self.changed.get(&fact.number).cloned().unwrap_or(fact))
    }

    fn end(&mut self, statement: &Statement, number: Number) -> Result<Change> {
        let claim = &statement.claim;
        if let Some(end) = claim.valid_from.filter(|&end| end > self.now()) {
            let fact =
                self.amend(number, |fact| fact.now.valid_to = Some(fact.now.valid_to.map_or(end, |old| old.min(end))))?;
            return Ok(self.change(Action::Scheduled, &fact, None));
        }
        let fact =
            self.retract(number, claim.act == Act::Void, claim.valid_from.unwrap_or(statement.at), statement.at)?;
        // A dose is over when its drug is.
        let scope = crate::text::terms::name_key(&as_text(&fact.value));
        for attribute in ["dose", "frequency", "time"].into_iter().filter(|_| statement.sentence.is_some()) {
            let slot = Slot { attribute: attribute.into(), scope: scope.clone(), ..fact.slot.clone() };
            for detail in self.find(Key::slot(&slot), 8)? {
                let claim = Claim { value: Some(detail.value.clone()), negated: false, ..claim.clone() };
                let claim = Claim { act: if claim.act.removes() { claim.act } else { Act::Retract }, ..claim };
                self.state(&Statement { claim, sentence: None, ..statement.clone() }, &Target::naming(detail))?;
            }
        }
        Ok(self.change(Action::Retracted, &fact, None))
    }

    /// Ends a fact with no successor, as of `from`, by a statement made `at`.
    pub(super) fn retract(&mut self, number: Number, never: bool, from: Time, at: Time) -> Result<Held> {
        let now = self.now();
        let fact = self.amend(number, |fact| {
            let planned = fact.now.status == Status::Scheduled && fact.valid_from > now;
            close(fact, Status::Retracted, never || planned, from.min(now), at);
            fact.now.superseded_by = None;
        })?;
        let waiting = |before: &Held| before.state.is_live() && before.now.superseded_by == Some(number);
        if let Some(before) = fact.supersedes.map(|number| self.get(number)).transpose()?.flatten().filter(waiting) {
            self.amend(before.number, |before| (before.now.valid_to, before.now.superseded_by) = (None, None))?;
        }
        self.rechain(fact)
    }

    fn backfill(&mut self, statement: &Statement, mut record: FactRecord, active: &[Held], later: &[Held]) -> Change {
        let claim = &statement.claim;
        let one = record.now.cardinality == Cardinality::One;
        let next = later
            .iter()
            .map(|fact| if fact.confirmed_at > statement.at { fact.valid_from } else { fact.last_stated() });
        let next = next.filter(|&start| start >= record.valid_from).min();
        let before_current = active.first().filter(|_| one && claim.act == Act::Past).map(|fact| fact.valid_from);
        let end = claim.valid_to.or(next).or(before_current).unwrap_or(statement.at).min(self.now());
        record.valid_from = record.valid_from.min(end);
        let status = if claim.act.removes() { Status::Retracted } else { Status::Superseded };
        close(&mut record, status, claim.act == Act::Void, end, statement.at);
        let fact = self.insert(record);
        self.change(Action::Backfilled, &fact, None)
    }

    pub(super) fn flag(&mut self, mut record: FactRecord, flag: Flag) -> Result<Change> {
        if !matches!(flag.proposal, Proposal::Set | Proposal::Backfill) {
            (record.value, record.normalized, record.member, record.negated) = Default::default();
        }
        let challenged = flag.conflicts_with.map(|number| self.get(number)).transpose()?.flatten();
        let raised = self.find(Key::flags(&record.slot), 32)?.into_iter().find(|other| {
            let same = (&other.member, other.negated, &other.now.labels)
                == (&record.member, record.negated, &record.now.labels);
            same && other.flag.as_deref() == Some(&flag) && other.actor == record.actor
        });
        (record.now.status, record.flag) = (Status::Flagged, Some(Box::new(flag)));
        let fact = raised.unwrap_or_else(|| self.insert(record));
        Ok(self.change(Action::Flagged, &fact, challenged.as_ref()))
    }

    /// Drops the ordinary flags that a clear statement has answered. A gated one waits for its approver.
    pub(super) fn settle_flags(&mut self, slot: &Slot, change: &Change) -> Result<()> {
        let touched = [Some(&change.fact), change.previous.as_ref()].map(|fact| fact.map(|fact| fact.id.number));
        let (now, one) = (self.now(), change.fact.cardinality == Cardinality::One);
        for flag in self.find(Key::flags(slot), 256)? {
            let about = one
                || flag.value == change.fact.value
                || flag.conflicts_with().is_some_and(|n| touched.contains(&Some(n)));
            if about && flag.flag.as_ref().is_some_and(|flag| flag.doubt != Doubt::Gated) {
                self.amend(flag.number, |flag| close(flag, Status::Retracted, true, now, now))?;
            }
        }
        Ok(())
    }
}

pub(super) fn close(fact: &mut FactRecord, status: Status, never: bool, from: Time, at: Time) {
    let (end, now) = (from.max(fact.valid_from), &mut fact.now);
    (now.status, now.ended_at) = (status, Some(at));
    now.valid_to = Some(now.valid_to.map_or(end, |planned| planned.min(end)));
    now.ending = Some(if never { Ending::Void } else { Ending::Ended });
}
