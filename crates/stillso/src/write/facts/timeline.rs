//! When does each of a slot's values begin and end?
//!
//! The clock moves a schedule on with no write, so each write first records what the clock has done. In a
//! single-valued slot, every live fact ends where the next one begins.
//!
//! ```text
//!                             January        June          September
//! lives in Porto              ├──────────────────────────────────────►
//! "Ghent from September"      ├─── Porto ──────────────────┼─ Ghent ─►
//! "Oslo from June"            ├─── Porto ────┼─── Oslo ────┼─ Ghent ─►
//! Oslo is called off          ├─── Porto ──────────────────┼─ Ghent ─►
//! ```
//!
//! Each of these writes ends in [`FactsWriter::rechain`], which works the ends out afresh. Only a fact
//! that is still live can be lengthened so: one that has ended never comes back.

use super::FactsWriter;
use crate::model::{
    Action, Cardinality, Change, Ending, FactRecord, Number, Result, Standing, Status, Time,
};
use crate::reconcile::{Held, Key, Known};

/// How many of a slot's newest values a write looks at, which keeps its cost flat in a long list.
pub(super) const NEWEST_VALUES: usize = 32;

impl FactsWriter<'_, '_> {
    /// Up to `limit` of the slot's live facts, and those with the value of `like`, as the clock has left them.
    pub(super) fn settled(&mut self, like: &FactRecord, limit: usize) -> Result<Vec<Held>> {
        let mut facts = self.find(Key::slot(&like.slot), limit)?;
        facts.extend(self.find(Key::member(&like.slot, &like.member), NEWEST_VALUES)?);
        facts.sort_by_key(|fact| fact.number);
        facts.dedup_by_key(|fact| fact.number);
        let mut live = Vec::new();
        for fact in facts {
            live.extend(Some(self.record_status(fact)?).filter(|fact| fact.state.is_live()));
        }
        Ok(live)
    }

    /// The fact as the clock has left it. A successor becomes active only as what it follows makes way.
    pub fn settle(&mut self, fact: Held) -> Result<Held> {
        if fact.status_at(self.now()) != fact.now.status && fact.flag.is_none() {
            let limit = match fact.now.cardinality {
                Cardinality::One => usize::MAX,
                Cardinality::Many => NEWEST_VALUES,
            };
            self.settled(&fact, limit)?;
        }
        self.record_status(fact)
    }

    fn record_status(&mut self, fact: Held) -> Result<Held> {
        let status = fact.status_at(self.now());
        if status == fact.now.status {
            Ok(fact)
        } else {
            self.amend(fact.number, |fact| fact.now.status = status)
        }
    }

    /// Gives the slot's other live facts its new cardinality.
    pub(super) fn recast(&mut self, held: &[Held], cardinality: Cardinality) -> Result<()> {
        for fact in held
            .iter()
            .filter(|fact| fact.now.cardinality != cardinality)
        {
            self.amend(fact.number, |fact| {
                // Several values that wait to be replaced by one stay several until then.
                let may = cardinality == Cardinality::Many && fact.now.status == Status::Active;
                if may || fact.now.status == Status::Scheduled {
                    fact.now.cardinality = cardinality;
                }
            })?;
        }
        Ok(())
    }

    pub(super) fn schedule(
        &mut self,
        mut record: FactRecord,
        rival: Option<Number>,
        held: &[Held],
    ) -> Result<Change> {
        (record.now.status, record.supersedes) = (Status::Scheduled, rival);
        let start = record.valid_from;
        let one = record.now.cardinality == Cardinality::One;
        let fact = self.insert(record);
        let replaced = |plan: &&Held| match one {
            true => plan.valid_from == start,
            false => {
                plan.member == fact.member
                    || (rival == Some(plan.number) && plan.valid_from >= start)
            }
        };
        for plan in held
            .iter()
            .filter(|plan| plan.now.status == Status::Scheduled)
            .filter(replaced)
        {
            self.amend(plan.number, |plan| {
                close(plan, Status::Superseded, true, start, fact.confirmed_at)
            })?;
        }
        if !one {
            self.hand_over(rival.as_slice(), start, fact.number)?;
        }
        self.recast(held, fact.now.cardinality)?;
        let fact = self.rechain(fact)?;
        let previous = rival.map(|number| self.get(number)).transpose()?.flatten();
        Ok(self.change(Action::Scheduled, &fact, previous.as_ref()))
    }

    /// Makes facts end at `start` for a successor, unless they end sooner. Returns the last of them.
    pub(super) fn hand_over(
        &mut self,
        rivals: &[Number],
        start: Time,
        to: Number,
    ) -> Result<Option<Held>> {
        let mut last = None;
        for &number in rivals {
            last = Some(self.amend(number, |old| {
                if old.now.valid_to.is_none_or(|end| end >= start) {
                    (old.now.valid_to, old.now.superseded_by) = (Some(start), Some(to));
                }
            })?);
        }
        Ok(last)
    }

    /// Makes a fact end at a later date, with no successor.
    pub(super) fn end_later(&mut self, number: Number, end: Time) -> Result<Change> {
        let fact = self.amend(number, |fact| {
            if fact.now.valid_to.is_none_or(|planned| end < planned) {
                (fact.now.valid_to, fact.now.superseded_by) = (Some(end), None);
            }
        })?;
        Ok(self.change(Action::Scheduled, &fact, None))
    }

    /// Makes each live fact of a single-valued slot end where the next begins. Returns `fact` as it is then.
    pub fn rechain(&mut self, fact: Held) -> Result<Held> {
        if fact.now.cardinality == Cardinality::Many {
            return Ok(fact);
        }
        let chain = self.settled(&fact, usize::MAX)?;
        let order = |link: &Held| {
            (
                link.now.status == Status::Scheduled,
                link.valid_from,
                link.number,
            )
        };
        for link in &chain {
            let plans = chain
                .iter()
                .filter(|plan| plan.now.status == Status::Scheduled && order(plan) > order(link));
            let own_end = own_end(link);
            let next = plans.min_by_key(|plan| order(plan));
            let next = next.filter(|next| own_end.is_none_or(|end| end >= next.valid_from));
            let wanted = (
                next.map(|next| next.valid_from).or(own_end),
                next.map(|next| next.number),
            );
            if wanted != (link.now.valid_to, link.now.superseded_by) {
                self.amend(link.number, |link| {
                    (link.now.valid_to, link.now.superseded_by) = wanted
                })?;
            }
        }
        Ok(self.changed.get(&fact.number).cloned().unwrap_or(fact))
    }

    /// Ends a fact with no successor, as of `from`, by a statement made `at`.
    pub(super) fn retract(
        &mut self,
        number: Number,
        never: bool,
        from: Time,
        at: Time,
    ) -> Result<Held> {
        let now = self.now();
        let fact = self.amend(number, |fact| {
            let planned = fact.now.status == Status::Scheduled && fact.valid_from > now;
            close(fact, Status::Retracted, never || planned, from.min(now), at);
            fact.now.superseded_by = None;
        })?;
        // What was to make way for it goes on.
        let waiting = |before: &Held| {
            before.now.superseded_by == Some(number) && before.status_at(now) == Status::Active
        };
        if let Some(before) = fact
            .supersedes
            .map(|number| self.get(number))
            .transpose()?
            .flatten()
            .filter(waiting)
        {
            self.amend(before.number, |before| {
                (before.now.valid_to, before.now.superseded_by) = (own_end(before), None)
            })?;
        }
        self.rechain(fact)
    }

    /// Takes a fact that is about to be erased off its slot's timeline. Nothing that has ended comes back.
    pub fn withdraw(&mut self, number: Number) -> Result<()> {
        let Some(fact) = self.get(number)?.filter(|fact| fact.flag.is_none()) else {
            return Ok(());
        };
        if self.settle(fact)?.state.is_live() {
            self.retract(number, false, self.now(), self.now())?;
        }
        Ok(())
    }
}

/// When a fact would end if nothing were to follow it.
fn own_end(fact: &FactRecord) -> Option<Time> {
    let alone =
        |standing: &&Standing| standing.superseded_by.is_none() && standing.ending.is_none();
    fact.earlier
        .iter()
        .chain([&fact.now])
        .rfind(alone)?
        .valid_to
}

pub(super) fn close(fact: &mut FactRecord, status: Status, never: bool, from: Time, at: Time) {
    let (end, now) = (from.max(fact.valid_from), &mut fact.now);
    (now.status, now.ended_at) = (status, Some(at));
    now.valid_to = Some(now.valid_to.map_or(end, |planned| planned.min(end)));
    now.ending = Some(if never { Ending::Void } else { Ending::Ended });
}
