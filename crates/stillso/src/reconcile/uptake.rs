//! How do a passage's claims take up the verdicts on it?
//!
//! A claim that ends something takes a fact that the judge found over, and one that states something takes a fact that
//! was replaced, so that history links the two. What no claim takes is ended afterwards.

use super::bearing::{FACTS_A_WORD, Outcome, displaced};
use super::{Held, Judged, Key, Known, Passage, Target};
use crate::model::{Act, Cardinality, Category, Claim, FactRecord, Result, as_text};
use crate::text::terms::{Term, is_within, term_set};
use crate::text::vocabulary::{Common, attribute_key, common, common_of};

/// What follows from the verdicts on a passage, as its claims take them up one by one.
#[derive(Default)]
pub(crate) struct Bearings(Vec<(Held, Outcome)>);

impl Bearings {
    pub fn new(passage: &Passage, judged: Vec<Judged>) -> Self {
        let outcomes = judged
            .into_iter()
            .filter_map(|it| Some((passage.outcome(&it)?, it.fact)));
        Self(outcomes.map(|(outcome, fact)| (fact, outcome)).collect())
    }

    pub fn retires_any(&self) -> bool {
        self.0.iter().any(|(_, outcome)| outcome.retires())
    }

    /// Whether the fact that a claim would displace from `target` has nothing to do with it.
    pub(super) fn leave(&self, known: &dyn Known, claim: &Claim, target: &Target) -> Result<bool> {
        let rival = displaced(known, claim, target)?;
        Ok(rival.and_then(|rival| self.of(&rival)) == Some(Outcome::Untouched))
    }

    fn of(&self, fact: &Held) -> Option<Outcome> {
        let judged = self.0.iter().find(|(it, _)| it.number == fact.number);
        judged.map(|(_, outcome)| *outcome)
    }

    /// Puts the verdicts to a claim that its own words have placed at `target`.
    pub(super) fn apply(
        &self,
        known: &dyn Known,
        claim: &mut Claim,
        mut target: Target,
    ) -> Result<Target> {
        let rival = displaced(known, claim, &target)?;
        match rival.as_ref().and_then(|rival| self.of(rival)) {
            Some(Outcome::Replaced | Outcome::Ended) => {
                (claim.unsure, target.unclear) = (false, false);
                if claim.act == Act::Past && target.named.is_some() {
                    claim.act = Act::Retract;
                }
                return Ok(target);
            }
            // The judge does not know what "make it 10" or "that was never true" refers to.
            Some(Outcome::Untouched | Outcome::Unlikely | Outcome::Repeated) => {
                target.unclear |=
                    claim.attribute.is_some() || claim.act.removes() && claim.value.is_some()
            }
            _ => {}
        }
        let is_over = claim.act.removes() || claim.act == Act::Past;
        let takes_up = |(fact, outcome): &&(Held, Outcome)| match outcome {
            Outcome::Replaced => is_over || !claim.negated,
            Outcome::Ended => is_over,
            Outcome::Repeated => rival.is_none() && is_restated(claim, &target, fact),
            _ => false,
        };
        let is_free = rival.is_none() || target.unclear && target.named.is_some();
        let Some((fact, outcome)) = self
            .0
            .iter()
            .find(takes_up)
            .filter(|_| is_free && !target.repeats)
        else {
            return Ok(target);
        };
        claim.unsure = false;
        Ok(match outcome {
            Outcome::Repeated => Target {
                repeats: true,
                ..Target::naming(fact.clone())
            },
            _ if is_over => {
                (claim.act, claim.value) = (
                    if claim.act.removes() {
                        claim.act
                    } else {
                        Act::Retract
                    },
                    None,
                );
                Target::naming(fact.clone())
            }
            _ => Target {
                named: Some(fact.clone()),
                unclear: false,
                ..target
            },
        })
    }

    /// Takes note that a claim has confirmed, retired or disputed a fact.
    pub(super) fn settle(&mut self, is_touched: impl Fn(&Held) -> bool) {
        self.0.retain(|(fact, _)| !is_touched(fact));
    }

    /// The facts that no claim took up, each with the claim that ends or disputes it.
    pub fn rest(self, known: &dyn Known) -> Result<Vec<(Claim, Target)>> {
        let mut rest = Vec::new();
        for (fact, outcome) in self.0 {
            // A claim may have taken it along with another, as a drug takes its dose.
            let key = match fact.now.cardinality {
                Cardinality::One => Key::slot(&fact.slot),
                Cardinality::Many => Key::member(&fact.slot, &fact.member),
            };
            let is_live = known
                .find(key, FACTS_A_WORD)?
                .iter()
                .any(|it| it.number == fact.number);
            if is_live && (outcome.retires() || outcome == Outcome::Doubted) {
                let claim = Claim {
                    act: Act::Retract,
                    unsure: !outcome.retires(),
                    ..Claim::default()
                };
                rest.push((claim, Target::naming(fact)));
            }
        }
        Ok(rest)
    }
}

/// Whether a claim would only add, beside the fact, what that already says.
fn is_restated(claim: &Claim, target: &Target, fact: &FactRecord) -> bool {
    let key = claim
        .value
        .as_ref()
        .map(|value| term_set(&as_text(value)))
        .unwrap_or_default();
    claim.act == Act::Assert
        && claim.negated == fact.negated
        && claim.valid_from.or(claim.valid_to).is_none()
        && target.slot.subject == fact.slot.subject
        && target.slot.scope == fact.slot.scope
        && claim.category == Some(fact.category())
        && is_within(&key, &term_set(&fact.text()))
        && relates_alike(claim, &key, fact)
}

/// Whether a claim ties its subject to its `key` words as the fact does. The judge takes one value for one fact, but
/// somebody can be born in Leeds, live there and have studied there.
fn relates_alike(claim: &Claim, key: &[Term], fact: &FactRecord) -> bool {
    let (ours, theirs) = (
        claim.attribute.as_deref().map(attribute_key),
        common_of(&fact.slot),
    );
    if ours.as_ref() == Some(&fact.slot.attribute) {
        return true;
    }
    let is_definite = |it: Option<&Common>| it.is_some_and(|it| !it.is_generic());
    if is_definite(ours.as_deref().and_then(common)) && is_definite(theirs) {
        return false;
    }
    // Of a rule, a task or a taste, the category is the relation.
    if matches!(
        fact.category(),
        Category::Instruction | Category::Todo | Category::Preference
    ) {
        return true;
    }
    let subject = term_set(claim.subject.as_deref().unwrap_or_default());
    let mut tie = term_set(claim.clause.as_ref().map_or("", |clause| &clause.text));
    tie.retain(|word| !key.contains(word) && !subject.contains(word));
    let held = term_set(&fact.text());
    let is_held =
        |word: &Term| held.contains(word) || theirs.is_some_and(|it| it.terms.contains(word));
    tie.is_empty() || tie.iter().any(is_held)
}
