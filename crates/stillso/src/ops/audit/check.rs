//! Is this fact safe to act on?
//!
//! Only if it is there, current, served and unchallenged. Any doubt makes the answer no, with its reason.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::View;
use crate::model::{
    Cardinality, Error, Fact, FactRecord, Id, Result, Standing, Status, Time, limits,
};
use crate::retrieve::slots::current;
use crate::store::Scan;

/// Say whether a fact is safe to act on, and if not, why. Name it by `id`, or by `attribute`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Check {
    /// The fact's id.
    pub id: Option<Id>,
    /// Whom or what the fact is about. The default is the user.
    pub subject: Option<String>,
    /// The attribute. Every current value of its slot is checked.
    pub attribute: Option<String>,
    /// The slot's scope, if it has one.
    pub scope: Option<String>,
    /// It is too old if it was last confirmed more than this many seconds ago.
    pub max_age: Option<u64>,
    /// It has just changed if it became current less than this many seconds ago.
    pub min_age: Option<u64>,
}

/// Why a fact is not safe to act on.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Concern {
    /// There is no such fact.
    Missing,
    /// It is superseded, retracted, expired or only scheduled.
    NotCurrent,
    /// A flag challenges it, or it is a flag.
    Flagged,
    /// It is disabled, or the user's memory is.
    Disabled,
    /// It was last confirmed longer ago than `max_age`.
    TooOld,
    /// It has been current for less than `min_age`.
    JustChanged,
    /// Stored messages have not been read yet, and may change it.
    Queued,
}

/// Whether to act on a fact, with the evidence.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Checked {
    /// True only if `reasons` is empty.
    pub safe: bool,
    /// Each thing that speaks against acting.
    pub reasons: Vec<Concern>,
    /// The facts that were checked. A disabled one is not shown.
    pub facts: Vec<Fact>,
    /// The flags that challenge them.
    pub flags: Vec<Fact>,
}

impl Check {
    /// Checks one fact, whatever its age.
    pub fn id(id: Id) -> Self {
        Self {
            id: Some(id),
            ..Self::default()
        }
    }

    /// Checks every current value of one of the user's attributes.
    pub fn attribute(attribute: impl Into<String>) -> Self {
        Self {
            attribute: Some(attribute.into()),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Checked> {
        limits::optional_name("`subject`", &self.subject)?;
        limits::optional_name("`attribute`", &self.attribute)?;
        limits::optional_name("`scope`", &self.scope)?;
        let view = call.view()?;
        let mut checked = Checked::default();
        let ids = match (self.id, &self.attribute) {
            (Some(id), None) if self.subject.is_none() && self.scope.is_none() => {
                vec![view.fact_meant(id)?]
            }
            (None, Some(attribute)) => {
                let found = current(
                    &call.scope.project,
                    &view,
                    self.subject.as_deref(),
                    attribute,
                    self.scope.as_deref(),
                );
                found?.into_iter().map(|fact| fact.id).collect()
            }
            _ => {
                return Err(Error::invalid(
                    "the request must name one fact or one slot",
                    "Give `id` or `attribute`.",
                ));
            }
        };
        if call.is_off()? {
            return Ok(Checked {
                reasons: vec![Concern::Disabled],
                ..checked
            });
        }
        for id in ids {
            self.judge(call, &view, id, &mut checked)?;
        }
        if checked.facts.is_empty() && !checked.reasons.contains(&Concern::Disabled) {
            checked.reasons.push(Concern::Missing);
        }
        checked.flags.sort_by_key(|flag| flag.id);
        checked.flags.dedup_by_key(|flag| flag.id);
        checked
            .reasons
            .extend((!checked.flags.is_empty()).then_some(Concern::Flagged));
        checked
            .reasons
            .extend((view.own.queued(&call.notices)? > 0).then_some(Concern::Queued));
        checked.reasons.sort();
        checked.reasons.dedup();
        Ok(Checked {
            safe: checked.reasons.is_empty(),
            ..checked
        })
    }

    fn judge(&self, call: &Call, view: &View, id: Id, checked: &mut Checked) -> Result<()> {
        let Some(space) = view.holding(id) else {
            return Ok(());
        };
        let found = space.get::<FactRecord>(id.number)?;
        let Some(record) = found.filter(|fact| call.scope.sees(&fact.slot.project)) else {
            return Ok(());
        };
        let fact = space.view(id.number, &record);
        let age = |time| u64::try_from(space.now.seconds_since(time)).unwrap_or(0);
        let concerns = match fact.status {
            Status::Flagged => {
                checked.flags.push(fact);
                return Ok(());
            }
            Status::Active => [
                self.max_age
                    .is_some_and(|most| age(fact.confirmed_at) > most)
                    .then_some(Concern::TooOld),
                self.min_age
                    .is_some_and(|least| age(current_since(&record)) < least)
                    .then_some(Concern::JustChanged),
            ],
            _ => [Some(Concern::NotCurrent), None],
        };
        checked.reasons.extend(concerns.into_iter().flatten());
        for other in space.list::<FactRecord>(Scan {
            group: Some(record.slot.group()),
            ..Scan::default()
        })? {
            // A flag with no target would join a many-valued slot, and so is no challenge to what is there.
            let challenges = other
                .conflicts_with()
                .map_or(fact.cardinality == Cardinality::One, |to| to == id.number);
            if challenges && other.status_at(space.now) == Status::Flagged {
                checked.flags.push(space.view(other.number, &other));
            }
        }
        if fact.disabled {
            checked.reasons.push(Concern::Disabled);
        } else {
            checked.facts.push(fact);
        }
        Ok(())
    }
}

/// When it last came to be served: by being recorded, approved, enabled or brought back, or by its date arriving.
fn current_since(fact: &FactRecord) -> Time {
    let served = |standing: &&Standing| {
        matches!(standing.status, Status::Active | Status::Scheduled) && !standing.disabled
    };
    let first = fact
        .earlier
        .iter()
        .rev()
        .take_while(served)
        .last()
        .unwrap_or(&fact.now);
    first.since.max(fact.valid_from)
}
