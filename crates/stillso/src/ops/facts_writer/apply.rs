//! What does each of the reconciler's decisions write?

use serde_json::Value;

use super::FactsWriter;
use super::timeline::close;
use crate::model::*;
use crate::reconcile::{Decision, Held, Key, Known, Situation, Statement, Target, decide, member_key, rule_for};
use crate::store::{Scan, States};
use crate::text::normalize::normalize;
use crate::text::vocabulary::{attribute_key, common_of};

/// How far back a slot's history is read to place a statement that may be late.
const LOOK_BACK: usize = 256;

impl FactsWriter<'_, '_> {
    /// Rules on a statement about the slot `target`, and does what was ruled.
    pub fn state(&mut self, statement: &Statement, target: &Target) -> Result<Change> {
        self.batch = statement.batch.clone();
        if let Some(held) = target.named.as_ref().filter(|_| target.repeats) {
            return self.confirm(statement, held.number, held.now.cardinality, &[]);
        }
        // A statement's negation is in its words.
        let worded = (target.slot.statement && statement.claim.negated)
            .then(|| Statement { claim: Claim { negated: false, ..statement.claim.clone() }, ..statement.clone() });
        let statement = worded.as_ref().unwrap_or(statement);
        let planned = undated_plan(statement, target);
        let target = planned.as_ref().unwrap_or(target);
        let mut record = self.record(statement, target);
        let mut held = self.settled(&record, 32)?;
        let cardinality = self.cardinality(statement, target, &held);
        record.now.cardinality = cardinality;
        if cardinality == Cardinality::One && held.iter().any(|fact| fact.now.cardinality == Cardinality::Many) {
            held = self.settled(&record, usize::MAX)?;
        }
        let later = self.stated_later(statement, &record, &held)?;
        let same = held.iter().filter(|fact| fact.member == record.member && statement.claim.value.is_some());
        let nearest = |fact: &&Held| (fact.valid_from != record.valid_from, fact.now.status != Status::Active);
        let active: Vec<_> = held.iter().filter(|fact| fact.now.status == Status::Active).cloned().collect();
        let decision = decide(&Situation {
            statement,
            target,
            policy: self.policy,
            gated: self.is_gated(&target.slot) || self.may_be_gated(statement, target),
            cardinality,
            active: &active,
            same: same.min_by_key(nearest),
            last_stated: later.iter().map(|fact| fact.last_stated()).max(),
            now: self.now(),
        });
        let change = match decision {
            Decision::Set(rivals) => self.set(statement, record, &rivals, &held)?,
            Decision::Confirm(number, rivals) => self.confirm(statement, number, cardinality, &rivals)?,
            Decision::Schedule(rival) => self.schedule(record, rival, &held)?,
            Decision::End(number) => self.end(statement, number)?,
            Decision::Backfill => self.backfill(statement, record, &active, &later),
            Decision::Flag(proposal, doubt, against) => {
                self.flag(record, Flag { proposal, doubt, conflicts_with: against, event: None })?
            }
        };
        let sure = !matches!(statement.claim.act, Act::Hedged | Act::Past) && !statement.claim.unsure;
        let landed = !matches!(change.action, Action::Flagged | Action::Backfilled) && later.is_empty();
        if sure && landed && self.may_change(statement, change.fact.origin, &change.fact.actor) {
            self.settle_flags(&target.slot, &change)?;
        }
        Ok(change)
    }

    /// Whether a claim with no slot may be about an attribute that is gated, and so must not slip past its gate.
    fn may_be_gated(&self, statement: &Statement, target: &Target) -> bool {
        let slot = |name: &String| Slot { attribute: attribute_key(name), statement: false, ..target.slot.clone() };
        target.slot.statement && statement.claim.alternatives.iter().any(|name| self.is_gated(&slot(name)))
    }

    /// Whether the statement's source has a say over a fact from that one.
    fn may_change(&self, statement: &Statement, origin: Origin, actor: &str) -> bool {
        let may = self.policy.sources.may_change((statement.origin, &statement.actor), (origin, actor));
        statement.approved || may && !statement.proposes
    }

    fn record(&self, statement: &Statement, target: &Target) -> FactRecord {
        let (claim, slot) = (&statement.claim, &target.slot);
        let (named, clause) = (claim.value.clone().unwrap_or(Value::Null), claim.clause.as_ref());
        let (value, gist) = match clause.filter(|_| slot.statement) {
            Some(clause) => (clause.text.as_str().into(), named.as_str().map(Into::into)),
            None => (named, None),
        };
        let normalized = match &value {
            _ if slot.keyed || slot.statement => None,
            Value::String(text) if text.len() < 200 => normalize(text, statement.at, &self.zone),
            _ => None,
        };
        let valid_from = claim.valid_from.unwrap_or(statement.at);
        let mut member = member_key(&value, normalized.as_ref(), slot.keyed);
        if slot.attribute == "event" && !slot.keyed {
            member = format!("{member} {}", valid_from.date(&self.zone));
        }
        let mut record = FactRecord {
            wording: clause.filter(|clause| clause.says_more && !slot.statement).map(|clause| clause.text.clone()),
            reader: statement.reader,
            gist,
            subject: target.subject.clone(),
            attribute: target.attribute.clone(),
            negated: claim.negated,
            cues: if slot.statement { Vec::new() } else { claim.cues.clone() },
            personal: target.personal,
            origin: statement.origin,
            actor: statement.actor.clone(),
            source: statement.source,
            confirmed_at: statement.at,
            now: Standing { valid_to: claim.valid_to, labels: statement.labels.clone(), ..Standing::default() },
            slot: slot.clone(),
            scope: target.scope.clone(),
            value,
            normalized,
            member,
            valid_from,
            ..FactRecord::default()
        };
        let inherited = target.named.as_ref().filter(|named| named.slot == *slot).map(|named| named.category());
        let of_slot = Category::ALL.into_iter().find(|category| slot.statement && category.name() == slot.attribute);
        record.categorise(of_slot.or(claim.category).or(inherited));
        record
    }

    /// The policy's word, else the caller's, else the slot's, which an extractor may only widen.
    fn cardinality(&self, statement: &Statement, target: &Target, held: &[Held]) -> Cardinality {
        if target.slot.statement {
            return Cardinality::Many;
        }
        let claim = &statement.claim;
        let declared =
            rule_for(self.policy, &target.slot).and_then(|rule| rule.cardinality).filter(|_| !target.slot.keyed);
        let usual = common_of(&target.slot).filter(|_| !target.slot.keyed).map(|common| common.cardinality);
        let read_as_many = statement.sentence.is_some() && usual.is_none() && claim.cardinality == Cardinality::Many;
        // That one value is not so says nothing against another, but it gives nobody a second home.
        let single =
            common_of(&target.slot).is_some_and(|c| c.cardinality == Cardinality::One && !c.is_generic());
        let joins = claim.also
            || (claim.negated && !single)
            || (claim.act == Act::Assert && target.named.is_none() && (target.widens || read_as_many));
        declared.or(statement.cardinality).unwrap_or_else(|| match held.last() {
            Some(fact) if joins && !target.unclear && !claim.act.removes() && !fact.slot.keyed => Cardinality::Many,
            Some(fact) => fact.now.cardinality,
            None => usual.unwrap_or(claim.cardinality),
        })
    }

    /// The facts of any status that were stated after this statement, and that it would contend with.
    fn stated_later(&self, statement: &Statement, record: &FactRecord, held: &[Held]) -> Result<Vec<Held>> {
        // The live facts count however much history has been filed since.
        let mut facts = held.to_vec();
        if statement.at < self.now() {
            let ours = self.changed.values().filter(|fact| fact.slot == record.slot);
            facts.extend(ours.filter(|fact| fact.last_stated() > statement.at).cloned());
        }
        if statement.at < self.draft.space.head.at {
            let group = Some(record.slot.group());
            let scan =
                Scan { group, states: States::Kept, newest_first: true, limit: Some(LOOK_BACK), ..Scan::default() };
            let stored = self.draft.space.list::<FactRecord>(scan)?;
            facts.extend(stored.into_iter().filter(|fact| !self.changed.contains_key(&fact.number)));
        }
        let contends = |fact: &Held| match fact.first().status {
            Status::Superseded | Status::Flagged => false,
            // A tombstone says that its own value is over, and nothing of any other.
            Status::Retracted => fact.member == record.member,
            _ => fact.member == record.member || record.now.cardinality == Cardinality::One,
        };
        facts.retain(|fact| contends(fact) && fact.last_stated() > statement.at);
        Ok(facts)
    }

    fn set(
        &mut self,
        statement: &Statement,
        mut record: FactRecord,
        rivals: &[Number],
        held: &[Held],
    ) -> Result<Change> {
        record.valid_from = record.valid_from.min(self.now());
        record.supersedes = rivals.last().copied();
        if let Some(old) = held.iter().find(|fact| rivals.contains(&fact.number)) {
            record.cues.extend(old.cues.iter().filter(|cue| !statement.claim.cues.contains(cue)).take(4).cloned());
            record.now.labels.critical |= old.now.labels.critical && (statement.approved || !statement.respells);
        }
        let fact = self.insert(record);
        let early = held.iter().filter(|plan| plan.now.status == Status::Scheduled && plan.member == fact.member);
        self.supersede(statement, &fact, &early.map(|plan| plan.number).collect::<Vec<_>>())?;
        let previous = self.supersede(statement, &fact, rivals)?;
        self.recast(held, fact.now.cardinality)?;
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
        cardinality: Cardinality,
        rivals: &[Number],
    ) -> Result<Change> {
        let fact = self.get(number)?.ok_or_else(Error::stale)?;
        // An expiry would end the fact, so only a source that could retract it may change its labels.
        let may = self.may_change(statement, fact.origin, &fact.actor);
        let labels = match fact.slot.keyed {
            true => Labels { critical: fact.now.labels.critical, ..statement.labels.clone() },
            false => fact.now.labels.with(&statement.labels),
        };
        if labels != fact.now.labels && rivals.is_empty() && self.is_gated(&fact.slot) && !statement.approved {
            return self.propose(&fact, Proposal::Amend, |flag| {
                flag.now.labels = labels;
                (flag.source, flag.origin, flag.actor) = (statement.source, statement.origin, statement.actor.clone());
            });
        }
        let fact = self.amend(number, |fact| {
            if may {
                (fact.now.labels, fact.confirmed_at) = (labels, fact.confirmed_at.max(statement.at));
            }
            if fact.source.is_some() && fact.reader.is_none() {
                fact.reader = statement.reader.or(Some(Reader::Nobody));
            }
        })?;
        if rivals.is_empty() {
            return Ok(self.change(Action::Duplicate, &fact, None));
        }
        if let Some(start) = statement.claim.valid_from.filter(|&start| start > self.now()) {
            let previous = self.hand_over(rivals, start, number)?;
            return Ok(self.change(Action::Scheduled, &fact, previous.as_ref()));
        }
        let previous = self.supersede(statement, &fact, rivals)?;
        let fact = self.amend(number, |fact| fact.now.cardinality = cardinality)?;
        let fact = self.rechain(fact)?;
        Ok(self.change(Action::Superseded, &fact, previous.as_ref()))
    }

    fn end(&mut self, statement: &Statement, number: Number) -> Result<Change> {
        let claim = &statement.claim;
        if let Some(end) = claim.valid_from.filter(|&end| end > self.now()) {
            return self.end_later(number, end);
        }
        let fact =
            self.retract(number, claim.act == Act::Void, claim.valid_from.unwrap_or(statement.at), statement.at)?;
        // A dose is over when its drug is.
        let scope = crate::text::terms::name_key(&fact.gist());
        for attribute in ["dose", "frequency", "time"].into_iter().filter(|_| statement.sentence.is_some()) {
            let slot = Slot { attribute: attribute.into(), scope: scope.clone(), statement: false, ..fact.slot.clone() };
            for detail in self.find(Key::slot(&slot), 8)? {
                let claim = Claim { value: Some(detail.value.clone()), negated: false, ..claim.clone() };
                let claim = Claim { act: if claim.act.removes() { claim.act } else { Act::Retract }, ..claim };
                self.state(&Statement { claim, sentence: None, ..statement.clone() }, &Target::naming(detail))?;
            }
        }
        Ok(self.change(Action::Retracted, &fact, None))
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
        // A tombstone marks an end, and was true at no time.
        let end = if claim.act.removes() { end.min(record.valid_from) } else { end };
        record.valid_from = record.valid_from.min(end);
        let status = if claim.act.removes() { Status::Retracted } else { Status::Superseded };
        close(&mut record, status, claim.act == Act::Void, end, statement.at);
        let fact = self.insert(record);
        self.change(Action::Backfilled, &fact, None)
    }
}

/// A plan with no date is kept in a slot apart, so that it displaces nothing that is true today.
fn undated_plan(statement: &Statement, target: &Target) -> Option<Target> {
    let claim = &statement.claim;
    let is_plan = target.slot.attribute == "upcoming" || target.slot.statement;
    (claim.act == Act::Future && claim.valid_from.is_none() && !is_plan).then(|| {
        let slot = Slot { scope: format!("{} planned", target.slot.scope).trim().into(), ..target.slot.clone() };
        let scope = target.scope.as_ref().map_or("planned".into(), |scope| format!("{scope} planned"));
        Target { slot, scope: Some(scope), named: None, ..target.clone() }
    })
}
