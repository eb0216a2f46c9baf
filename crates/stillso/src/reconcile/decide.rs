//! What becomes of a claim, once its slot is known?
//!
//! Nothing is retired on a guess, by a late statement, or by a source that may not.

use super::authority::is_beyond_talk;
use super::matching::is_recased;
use super::{Held, Target, Testimony};
use crate::model::{Act, Cardinality, Doubt, Number, Policy, Proposal, Time};

/// The slot as the claim finds it.
pub(crate) struct Situation<'a> {
    pub testimony: &'a Testimony,
    pub target: &'a Target,
    pub policy: &'a Policy,
    pub gated: bool,
    pub cardinality: Cardinality,
    /// Its active facts. Of a many-valued slot, only the newest few.
    pub active: &'a [Held],
    /// The active fact, or else the scheduled one, that has the claim's value.
    pub same: Option<&'a Held>,
    /// The slot has been spoken of since. In a many-valued slot, this value has.
    pub is_overtaken: bool,
    /// An agent would set or end a standing rule, and no turn of the user's bears it out.
    pub is_agents_own: bool,
    pub now: Time,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Ruling {
    /// Make the value current, and retire these.
    Set(Vec<Number>),
    /// The value is held already. Retire these others.
    Confirm(Number, Vec<Number>),
    /// Make the value current from its date, in place of this fact.
    Schedule(Option<Number>),
    End(Number),
    Backfill,
    Flag(Proposal, Doubt, Option<Number>),
}

pub(crate) fn decide(situation: &Situation) -> Ruling {
    let Situation {
        testimony,
        target,
        same,
        ..
    } = *situation;
    let claim = &testimony.claim;
    let denied = same.filter(|fact| claim.negated && !fact.negated);
    let denied = denied.or(target
        .named
        .as_ref()
        .filter(|_| claim.negated && claim.old.is_none()));
    if claim.act.removes() || (denied.is_some() && claim.act != Act::Past) {
        // "I stopped eating meat" agrees with "I don't eat meat", and does not end it.
        let agreed = |fact: &&Held| fact.negated && testimony.is_read();
        return situation.end(
            target
                .named
                .as_ref()
                .or(same)
                .filter(|fact| !agreed(fact) || claim.value.is_none()),
        );
    }
    if claim.act == Act::Past || claim.valid_to.is_some_and(|end| end <= situation.now) {
        // "I used to live in Berlin" does not quite say that Berlin has ended.
        return match same.filter(|fact| claim.act == Act::Past && testimony.at >= fact.confirmed_at)
        {
            Some(fact) if testimony.is_read() && claim.valid_to.is_none() => {
                Ruling::Flag(Proposal::Retract, Doubt::Unclear, Some(fact.number))
            }
            _ => situation.backfill(),
        };
    }
    let other = |fact: &Held| !fact.negated && situation.cardinality == Cardinality::One;
    if claim.negated && target.named.is_none() && situation.active.iter().any(other) {
        // "I don't live in Paris" follows from living in Berlin, and does not replace it.
        return situation.backfill();
    }
    situation.set()
}

impl Situation<'_> {
    fn is_late(&self) -> bool {
        let named = self.target.named.as_ref();
        !self.testimony.approved
            && (self.is_overtaken || named.is_some_and(|fact| self.testimony.precedes(fact)))
    }

    /// Why the statement may not do as it says, given the facts that it would end.
    fn doubt(&self, ends: &[&Held]) -> Option<Doubt> {
        let (
            Testimony {
                claim,
                origin,
                actor,
                ..
            },
            sources,
        ) = (self.testimony, &self.policy.sources);
        let outranks = |fact: &&Held| {
            sources.is_above((fact.origin, &fact.actor), (*origin, actor))
                || is_beyond_talk(self.testimony, fact)
                || self.testimony.undated && !fact.is_undated()
        };
        let proposes =
            self.testimony.proposes || self.is_agents_own || sources.only_proposes(*origin, actor);
        [
            (self.gated, Doubt::Gated),
            (proposes || ends.iter().any(outranks), Doubt::Source),
            (!ends.is_empty() && claim.act == Act::Hedged, Doubt::Hedged),
            (
                !ends.is_empty() && (claim.unsure || self.target.unclear),
                Doubt::Unclear,
            ),
        ]
        .into_iter()
        .find_map(|(holds, doubt)| (holds && !self.testimony.approved).then_some(doubt))
    }

    fn backfill(&self) -> Ruling {
        self.doubt(&[]).map_or(Ruling::Backfill, |doubt| {
            Ruling::Flag(Proposal::Backfill, doubt, None)
        })
    }

    fn end(&self, fact: Option<&Held>) -> Ruling {
        let Some(fact) = fact.filter(|_| !self.is_late()) else {
            return self.backfill();
        };
        let proposal = if self.testimony.claim.act == Act::Void {
            Proposal::Void
        } else {
            Proposal::Retract
        };
        self.doubt(&[fact])
            .map_or(Ruling::End(fact.number), |doubt| {
                Ruling::Flag(proposal, doubt, Some(fact.number))
            })
    }

    fn set(&self) -> Ruling {
        let claim = &self.testimony.claim;
        let starts = claim.valid_from.filter(|&start| start > self.now);
        let stands = |fact: &&Held| match starts {
            Some(start) => {
                fact.valid_from <= start && fact.now.valid_to.is_none_or(|end| end > start)
            }
            None => {
                fact.valid_from <= self.now
                    || self
                        .active
                        .iter()
                        .any(|active| active.number == fact.number)
            }
        };
        let same = self
            .same
            .filter(|fact| fact.negated == claim.negated && stands(fact));
        let same = same
            .filter(|fact| !self.testimony.respells || claim.value.as_ref() == Some(&fact.value))
            .filter(|fact| !is_recased(claim, fact));
        let mut rivals: Vec<&Held> = match self.cardinality {
            Cardinality::One => self.active.iter().collect(),
            Cardinality::Many => self.same.filter(stands).into_iter().collect(),
        };
        rivals.extend(&self.target.named);
        rivals.sort_by_key(|fact| fact.number);
        rivals.dedup_by_key(|fact| fact.number);
        rivals.retain(|fact| same.is_none_or(|same| same.number != fact.number));
        if same.is_some() && starts.is_some() {
            // A plan that is said again displaces nothing that already ends for it.
            rivals.retain(stands);
        }
        let numbers: Vec<_> = rivals.iter().map(|fact| fact.number).collect();
        match (same, self.doubt(&rivals)) {
            (Some(same), _) if rivals.is_empty() || self.is_late() => {
                Ruling::Confirm(same.number, Vec::new())
            }
            _ if self.is_late() => self.backfill(),
            (_, Some(doubt)) => Ruling::Flag(Proposal::Set, doubt, numbers.last().copied()),
            (Some(same), None) => Ruling::Confirm(same.number, numbers),
            (None, None) if starts.is_some() => Ruling::Schedule(numbers.last().copied()),
            (None, None) => Ruling::Set(numbers),
        }
    }
}
