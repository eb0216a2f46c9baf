//! Which filled slot does a claim mean, when it has other names for it or none?

use serde_json::Value;

use super::nearness::{Nearness, Pair};
use super::{Resolver, Target};
use crate::model::{Act, Cardinality, Result, Slot, USER};
use crate::reconcile::keys::signature;
use crate::reconcile::matching::{Likeness, fits, may_end, names_value};
use crate::reconcile::{Held, Key};
use crate::text::terms::{node, term_set};
use crate::text::vocabulary::common_of;

impl Resolver<'_> {
    /// In a many-valued slot, the value that a change means without naming it.
    pub(super) fn within(&self, sentence: &str, target: Target) -> Result<Target> {
        let held = self.current([Key::slot(&target.slot)])?;
        let Some(last) = held
            .last()
            .filter(|last| last.now.cardinality == Cardinality::Many && !self.claim.also)
        else {
            return Ok(target);
        };
        let swaps = || {
            term_set("changed switched swapped replaced instead")
                .iter()
                .any(|word| term_set(sentence).contains(word))
        };
        let is_new = self.claim.old.is_none()
            && self.claim.value.as_ref().is_some_and(|value| {
                held.iter()
                    .all(|fact| names_value(value, fact) < Likeness::Exact)
            });
        let is_sole_value =
            held.len() == 1 && (self.key != USER || common_of(&target.slot).is_none());
        Ok(match self.claim.act {
            Act::Correct
                if is_new
                    && self
                        .recent()?
                        .is_some_and(|said| said.number == last.number) =>
            {
                Target::naming(last.clone())
            }
            Act::Change if is_new && (swaps() || is_sole_value) => Target::guessing(last.clone()),
            _ => target,
        })
    }

    /// A filled slot that the claim names in other words.
    pub(super) fn by_words(
        &self,
        value: &Value,
        own: &Target,
        vague: bool,
    ) -> Result<Option<Target>> {
        let words = signature(&own.slot);
        let cues = term_set(&self.claim.cues.join(" "));
        let keys = [Key::signature(&words), Key::subject(node(&self.key))]
            .into_iter()
            .chain(Self::words(&words))
            .chain(Self::words(&cues));
        let ranked = self
            .reachable(keys)?
            .into_iter()
            .filter(|fact| !fact.slot.statement)
            .filter_map(|fact| Some((Pair::new(self, value, own, vague, &fact).nearness()?, fact)));
        let mut ranked: Vec<_> = ranked.collect();
        // Several values of one slot are one candidate.
        ranked.sort_by_key(|(rank, fact)| (std::cmp::Reverse(*rank), fact.slot.group()));
        ranked.dedup_by(|a, b| a.1.slot == b.1.slot);
        let (rank, latest) = (
            ranked.first().map(|(rank, _)| *rank),
            self.recent()?.map(|fact| fact.number),
        );
        let ranked = ranked.into_iter().map(|(rank, fact)| {
            (
                (
                    rank,
                    self.attribute.is_none() && Some(fact.number) == latest,
                ),
                fact,
            )
        });
        Ok(Target::best(ranked).map(|target| match rank {
            Some(Nearness::Possible) => Target {
                unclear: true,
                ..target
            },
            _ if target.unclear => target,
            _ => Target {
                named: None,
                widens: own.widens,
                ..target
            },
        }))
    }

    /// A filled slot under an attribute that the extractor thought less likely.
    pub(super) fn by_alternative(&self, value: &Value) -> Result<Option<Target>> {
        for attribute in &self.claim.alternatives {
            let target = self.slot(attribute)?;
            let held = self.current([Key::slot(&target.slot)])?;
            let firm = common_of(&target.slot).is_some_and(|common| common.is_kept())
                && !self.claim.act.replaces();
            if !firm
                && held
                    .iter()
                    .any(|fact| fits(value, &fact.value) != Some(false))
            {
                let same = held
                    .iter()
                    .any(|fact| names_value(value, fact) == Likeness::Exact);
                let single = held
                    .iter()
                    .all(|fact| fact.now.cardinality == Cardinality::One);
                // A plain statement under another attribute may well be a second fact.
                if same || !single || self.claim.act.replaces() || self.claim.act == Act::Hedged {
                    return Ok(Some(target));
                }
            }
        }
        Ok(None)
    }

    /// The fact that a change most likely replaces, when its attribute matches no slot: the one value of
    /// that shape which its subject has.
    pub(super) fn by_subject(&self, value: &Value, own: &Target) -> Result<Option<Target>> {
        if !self.claim.act.replaces() || self.claim.old.is_some() || self.claim.also {
            return Ok(None);
        }
        let definite = |slot: &Slot| common_of(slot).is_some_and(|common| !common.is_generic());
        let candidates = if self.key == USER {
            Vec::from_iter(self.recent()?)
        } else {
            self.reachable([Key::subject(node(&self.key))])?
        };
        let rank = |fact: Held| {
            let (fit, vague) = (
                fits(value, &fact.value),
                !definite(&own.slot) || !definite(&fact.slot),
            );
            let open = fact.slot.subject == self.key
                && fact.slot.scope == own.slot.scope
                && may_end(None, false, &fact);
            let likely = fit == Some(true) && vague
                || self.key != USER && fit.is_none() && !definite(&own.slot);
            (open && likely && fact.now.cardinality == Cardinality::One).then_some((fit, fact))
        };
        let best = Target::best(candidates.into_iter().filter_map(rank));
        let loose = |target: &Target| {
            [&own.slot, &target.slot]
                .iter()
                .any(|slot| common_of(slot).is_some_and(|c| c.is_generic()))
        };
        Ok(best.map(|target| Target {
            unclear: target.unclear || (self.attribute.is_some() && !loose(&target)),
            ..target
        }))
    }

    /// What was just said, for a change that does not say what it changes.
    pub(super) fn by_recency(&self, value: &Value, is_tool: bool) -> Result<Option<Target>> {
        let about = |fact: &Held| self.key == USER || fact.slot.subject == self.key;
        let Some(fact) = self.recent()?.filter(about) else {
            return Ok(None);
        };
        let is_name = |value: &Value| {
            value
                .as_str()
                .is_some_and(|text| text.starts_with(char::is_uppercase))
        };
        Ok(match (fits(value, &fact.value), self.claim.act) {
            (Some(false), _) | (_, Act::Assert | Act::Past | Act::Hedged) => None,
            (Some(true), _) => Some(Target::naming(fact)),
            (None, Act::Correct) if is_name(value) == is_name(&fact.value) => {
                Some(Target::naming(fact))
            }
            (None, _) if is_tool && fact.personal => None,
            (None, _) => may_end(None, false, &fact).then(|| Target::guessing(fact)),
        })
    }
}
