//! What does each of the reconciler's decisions write?
//!
//! | Ruling | What is written |
//! |---|---|
//! | `Set` | A new active fact. Its rivals are superseded. |
//! | `Confirm` | No new fact: the held one gets the later time and the labels. |
//! | `Schedule` | A scheduled fact, at whose start its rival will end. |
//! | `End` | The fact is retracted. Read from a text, this also ends details such as a drug's dose. |
//! | `Backfill` | A fact that has already ended, in its place in history. |
//! | `Flag` | A flag. No fact changes. |

use serde_json::Value;

use super::FactsWriter;
use super::timeline::{NEWEST_VALUES, close};
use crate::model::{
    Act, Action, Cardinality, Category, Change, Claim, Error, FactRecord, Flag, Labels, Number,
    Origin, Proposal, Reader, Result, Standing, Status,
};
use crate::reconcile::{
    Held, Key, Known, Ruling, Situation, Target, Testimony, cardinality, contends, decide,
    details_of, has_rule, member_in, set_aside,
};
use crate::store::{Scan, States};
use crate::text::normalize::normalize;

/// How far back a slot's history is read to place a statement that may be late.
const LOOK_BACK: usize = 256;
/// A value of so many bytes is prose, and has no normal form.
const PROSE: usize = 200;
/// How many cues a fact takes over from the one that it replaces, so that they do not pile up.
const INHERITED_CUES: usize = 4;
/// How many values of each detail, such as a dose, end with their fact.
const DETAILS: usize = 8;

impl FactsWriter<'_, '_> {
    /// Rules on a statement about the slot `target`, and does what was ruled.
    pub fn state(&mut self, testimony: &Testimony, target: &Target) -> Result<Change> {
        if let Some(refusal) = self.refusal(testimony, target) {
            return Err(refusal.into());
        }
        self.batch = testimony.batch.clone();
        if let Some(held) = target.named.as_ref().filter(|_| target.repeats) {
            return self.confirm(testimony, held.number, held.now.cardinality, &[]);
        }
        // A statement's negation is in its words.
        let worded = (target.slot.statement && testimony.claim.negated).then(|| Testimony {
            claim: Claim {
                negated: false,
                ..testimony.claim.clone()
            },
            ..testimony.clone()
        });
        let testimony = worded.as_ref().unwrap_or(testimony);
        let aside = set_aside(testimony, target, &self.find(Key::slot(&target.slot), 1)?);
        let target = aside.as_ref().unwrap_or(target);
        let mut record = self.record(testimony, target);
        let mut held = self.settled(&record, NEWEST_VALUES)?;
        let cardinality = cardinality(self.policy, testimony, target, &held);
        record.now.cardinality = cardinality;
        if cardinality == Cardinality::One
            && held
                .iter()
                .any(|fact| fact.now.cardinality == Cardinality::Many)
        {
            held = self.settled(&record, usize::MAX)?;
        }
        let later = self.stated_later(testimony, &record, &held)?;
        let same = held
            .iter()
            .filter(|fact| fact.member == record.member && testimony.claim.value.is_some());
        let nearest = |fact: &&Held| {
            (
                fact.valid_from != record.valid_from,
                fact.now.status != Status::Active,
            )
        };
        let active: Vec<_> = held
            .iter()
            .filter(|fact| fact.now.status == Status::Active)
            .cloned()
            .collect();
        let same = same.min_by_key(nearest);
        let held_rule = target.named.as_ref().or(same).map(|fact| &fact.record);
        let decision = decide(&Situation {
            testimony,
            target,
            policy: self.policy,
            gated: has_rule(
                self.policy,
                &testimony.claim.alternatives,
                &target.slot,
                |rule| rule.gated,
            ),
            cardinality,
            active: &active,
            same,
            is_overtaken: !later.is_empty(),
            is_agents_own: self.is_agents_own(testimony, &record, held_rule)?,
            now: self.now(),
        });
        let change = match decision {
            Ruling::Set(rivals) => self.set(testimony, record, &rivals, &held)?,
            Ruling::Confirm(number, rivals) => {
                self.confirm(testimony, number, cardinality, &rivals)?
            }
            Ruling::Schedule(rival) => self.schedule(record, rival, &held)?,
            Ruling::End(number) => self.end(testimony, number)?,
            Ruling::Backfill => self.backfill(testimony, record, &active, &later),
            Ruling::Flag(proposal, doubt, against) => self.flag(
                record,
                Flag {
                    proposal,
                    doubt,
                    conflicts_with: against,
                    event: None,
                },
            )?,
        };
        if later.is_empty() && self.answers_flags(testimony, &change) {
            self.settle_flags(&target.slot, &change)?;
        }
        Ok(change)
    }

    /// Whether the statement was sure and took effect, from a source with a say over the fact.
    fn answers_flags(&self, testimony: &Testimony, change: &Change) -> bool {
        let claim = &testimony.claim;
        let sure = !matches!(claim.act, Act::Hedged | Act::Past) && !claim.unsure;
        let landed = !matches!(change.action, Action::Flagged | Action::Backfilled);
        sure && landed && self.may_change(testimony, change.fact.origin, &change.fact.actor)
    }

    /// Whether the statement's source has a say over a fact from that one.
    fn may_change(&self, testimony: &Testimony, origin: Origin, actor: &str) -> bool {
        let may = self
            .policy
            .sources
            .may_change((testimony.origin, &testimony.actor), (origin, actor));
        testimony.approved || may && !testimony.proposes
    }

    pub(super) fn record(&self, testimony: &Testimony, target: &Target) -> FactRecord {
        let (claim, slot) = (&testimony.claim, &target.slot);
        let named = claim.value.clone().unwrap_or(Value::Null);
        let clause = claim.clause.as_ref();
        let (value, gist) = match clause.filter(|_| slot.statement) {
            Some(clause) => (clause.text.as_str().into(), named.as_str().map(Into::into)),
            None => (named, None),
        };
        let normalized = match &value {
            _ if slot.keyed || slot.statement => None,
            Value::String(text) if text.len() < PROSE => normalize(text, testimony.at, &self.zone),
            _ => None,
        };
        let valid_from = claim.valid_from.unwrap_or(testimony.at);
        let member = member_in(
            slot,
            &value,
            normalized.as_ref(),
            valid_from.date(&self.zone),
        );
        let mut record = FactRecord {
            wording: clause
                .filter(|clause| clause.says_more && !slot.statement)
                .map(|clause| clause.text.clone()),
            reader: testimony.reader,
            gist,
            subject: target.subject.clone(),
            attribute: target.attribute.clone(),
            negated: claim.negated,
            cues: if slot.statement {
                Vec::new()
            } else {
                claim.cues.clone()
            },
            personal: target.personal,
            origin: testimony.origin,
            actor: testimony.actor.clone(),
            source: testimony.source,
            copy_of: testimony.copy_of,
            confirmed_at: testimony.at,
            undated: testimony.undated,
            now: Standing {
                valid_to: claim.valid_to,
                labels: testimony.labels.clone(),
                ..Standing::default()
            },
            slot: slot.clone(),
            scope: target.scope.clone(),
            value,
            normalized,
            member,
            valid_from,
            ..FactRecord::default()
        };
        let inherited = target
            .named
            .as_ref()
            .filter(|named| named.slot == *slot)
            .map(|named| named.category());
        let of_slot = Category::ALL
            .into_iter()
            .find(|category| slot.statement && category.name() == slot.attribute);
        record.categorise(of_slot.or(claim.category).or(inherited));
        record
    }

    /// The facts of any status that were stated after this statement, and that it would contend with.
    fn stated_later(
        &self,
        testimony: &Testimony,
        record: &FactRecord,
        held: &[Held],
    ) -> Result<Vec<Held>> {
        // The live facts count however much history has been filed since.
        let mut facts = held.to_vec();
        let may_be_old = testimony.undated && testimony.is_read();
        if may_be_old || testimony.at < self.now() {
            let ours = self
                .changed
                .values()
                .filter(|fact| fact.slot == record.slot);
            facts.extend(ours.filter(|fact| testimony.precedes(fact)).cloned());
        }
        if may_be_old || testimony.at < self.draft.space.head.at {
            let group = Some(record.slot.group());
            let scan = Scan {
                group,
                states: States::Kept,
                newest_first: true,
                limit: Some(LOOK_BACK),
                ..Scan::default()
            };
            let stored = self.draft.space.list::<FactRecord>(scan)?;
            facts.extend(
                stored
                    .into_iter()
                    .filter(|fact| !self.changed.contains_key(&fact.number)),
            );
        }
        facts.retain(|fact| contends(fact, record) && testimony.precedes(fact));
        Ok(facts)
    }

    /// Whether a value that an import brought before has since given way to another import's, with no date on either.
    /// Only the order of the imports then says which holds, so bringing it again states it again.
    pub fn was_displaced_by_import(&self, testimony: &Testimony, target: &Target) -> Result<bool> {
        let is_value = |fact: &Held| Some(&fact.value) == testimony.claim.value.as_ref();
        let live = self.find(Key::slot(&target.slot), NEWEST_VALUES)?;
        let is_rival = |fact: &&Held| {
            fact.now.status == Status::Active
                && fact.now.cardinality == Cardinality::One
                && fact.is_undated()
        };
        let Some(rival) = live.iter().find(is_rival).filter(|fact| !is_value(fact)) else {
            return Ok(false);
        };
        let history = self.draft.space.list::<FactRecord>(Scan {
            group: Some(target.slot.group()),
            states: States::Kept,
            newest_first: true,
            limit: Some(LOOK_BACK),
            ..Scan::default()
        })?;
        let last = history.iter().find(|fact| is_value(fact));
        Ok(last.is_some_and(|fact| {
            let fact = self.changed.get(&fact.number).unwrap_or(fact);
            fact.now.status == Status::Superseded
                && !fact.now.forgotten
                && fact.is_undated()
                && fact.first().batch != rival.first().batch
        }))
    }

    fn set(
        &mut self,
        testimony: &Testimony,
        mut record: FactRecord,
        rivals: &[Number],
        held: &[Held],
    ) -> Result<Change> {
        record.valid_from = record.valid_from.min(self.now());
        record.supersedes = rivals.last().copied();
        if let Some(old) = held.iter().find(|fact| rivals.contains(&fact.number)) {
            record.cues.extend(
                old.cues
                    .iter()
                    .filter(|cue| !testimony.claim.cues.contains(cue))
                    .take(INHERITED_CUES)
                    .cloned(),
            );
            record.now.labels.critical |=
                old.now.labels.critical && (testimony.approved || !testimony.respells);
        }
        let fact = self.insert(record);
        let early = held
            .iter()
            .filter(|plan| plan.now.status == Status::Scheduled && plan.member == fact.member);
        self.supersede(
            testimony,
            &fact,
            &early.map(|plan| plan.number).collect::<Vec<_>>(),
        )?;
        let previous = self.supersede(testimony, &fact, rivals)?;
        self.recast(held, fact.now.cardinality)?;
        let fact = self.rechain(fact)?;
        Ok(self.change(
            if previous.is_some() {
                Action::Superseded
            } else {
                Action::Added
            },
            &fact,
            previous.as_ref(),
        ))
    }

    fn supersede(
        &mut self,
        testimony: &Testimony,
        by: &Held,
        rivals: &[Number],
    ) -> Result<Option<Held>> {
        let mut last = None;
        let from = testimony
            .claim
            .valid_from
            .unwrap_or(testimony.at)
            .min(self.now());
        self.retired.extend(rivals);
        for &number in rivals {
            last = Some(self.amend(number, |old| {
                let never = testimony.claim.act == Act::Correct
                    || old.now.status == Status::Scheduled && old.valid_from > from;
                close(old, Status::Superseded, never, from, testimony.at);
                old.now.superseded_by = Some(by.number);
            })?);
        }
        Ok(last)
    }

    fn confirm(
        &mut self,
        testimony: &Testimony,
        number: Number,
        cardinality: Cardinality,
        rivals: &[Number],
    ) -> Result<Change> {
        let fact = self.get(number)?.ok_or_else(Error::stale)?;
        // An expiry would end the fact, so only a source that could retract it may change its labels.
        let may = self.may_change(testimony, fact.origin, &fact.actor);
        let labels = match fact.slot.keyed {
            true => Labels {
                critical: fact.now.labels.critical,
                ..testimony.labels.clone()
            },
            false => fact.now.labels.with(&testimony.labels),
        };
        if labels != fact.now.labels
            && rivals.is_empty()
            && self.is_gated(&fact.slot)
            && !testimony.approved
        {
            return self.propose(&fact, Proposal::Amend, |flag| {
                flag.now.labels = labels;
                (flag.source, flag.origin, flag.actor) =
                    (testimony.source, testimony.origin, testimony.actor.clone());
            });
        }
        let fact = self.amend(number, |fact| {
            if may {
                fact.now.labels = labels;
            }
            if may && !testimony.undated {
                (fact.confirmed_at, fact.undated) = (fact.confirmed_at.max(testimony.at), false);
            }
            if fact.source.is_some() && fact.reader.is_none() {
                fact.reader = testimony.reader.or(Some(Reader::Nobody));
            }
        })?;
        if rivals.is_empty() {
            return Ok(self.change(Action::Duplicate, &fact, None));
        }
        if let Some(start) = testimony
            .claim
            .valid_from
            .filter(|&start| start > self.now())
        {
            let previous = self.hand_over(rivals, start, number)?;
            return Ok(self.change(Action::Scheduled, &fact, previous.as_ref()));
        }
        let previous = self.supersede(testimony, &fact, rivals)?;
        let fact = self.amend(number, |fact| fact.now.cardinality = cardinality)?;
        let fact = self.rechain(fact)?;
        Ok(self.change(Action::Superseded, &fact, previous.as_ref()))
    }

    fn end(&mut self, testimony: &Testimony, number: Number) -> Result<Change> {
        let claim = &testimony.claim;
        if let Some(end) = claim.valid_from.filter(|&end| end > self.now()) {
            return self.end_later(number, end);
        }
        self.retired.push(number);
        let fact = self.retract(
            number,
            claim.act == Act::Void,
            claim.valid_from.unwrap_or(testimony.at),
            testimony.at,
        )?;
        for slot in details_of(&fact)
            .into_iter()
            .filter(|_| testimony.is_read())
        {
            for detail in self.find(Key::slot(&slot), DETAILS)? {
                let claim = Claim {
                    value: Some(detail.value.clone()),
                    negated: false,
                    ..claim.clone()
                };
                let claim = Claim {
                    act: if claim.act.removes() {
                        claim.act
                    } else {
                        Act::Retract
                    },
                    ..claim
                };
                let (testimony, target) = (
                    Testimony {
                        claim,
                        sentence: None,
                        ..testimony.clone()
                    },
                    Target::naming(detail),
                );
                if self.refusal(&testimony, &target).is_none() {
                    self.state(&testimony, &target)?;
                }
            }
        }
        Ok(self.change(Action::Retracted, &fact, None))
    }

    fn backfill(
        &mut self,
        testimony: &Testimony,
        mut record: FactRecord,
        active: &[Held],
        later: &[Held],
    ) -> Change {
        let claim = &testimony.claim;
        let one = record.now.cardinality == Cardinality::One;
        let next = later.iter().map(|fact| {
            if fact.confirmed_at > testimony.at {
                fact.valid_from
            } else {
                fact.last_stated()
            }
        });
        let next = next.filter(|&start| start >= record.valid_from).min();
        let before_current = active
            .first()
            .filter(|_| one && claim.act == Act::Past)
            .map(|fact| fact.valid_from);
        let end = claim
            .valid_to
            .or(next)
            .or(before_current)
            .unwrap_or(testimony.at)
            .min(self.now());
        // A tombstone marks an end, and was true at no time.
        let end = if claim.act.removes() {
            end.min(record.valid_from)
        } else {
            end
        };
        record.valid_from = record.valid_from.min(end);
        let status = if claim.act.removes() {
            Status::Retracted
        } else {
            Status::Superseded
        };
        close(
            &mut record,
            status,
            claim.act == Act::Void,
            end,
            testimony.at,
        );
        let fact = self.insert(record);
        self.change(Action::Backfilled, &fact, None)
    }
}
