//! Which filled slot does a claim mean, when it has other names for it or none?

use serde_json::Value;

use super::nearness::{Nearness, Pair};
use super::{Resolver, Target};
use crate::model::{Act, Cardinality, Result, USER};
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
