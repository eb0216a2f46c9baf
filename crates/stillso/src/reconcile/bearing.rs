//! Which held facts do some words bear on, and what follows from the judge's verdicts?
//!
//! A verdict alone is a guess. A fact is retired when the words also name it or its slot. Only where the judge is
//! surer still may words that tell of a change end a fact that they do not name. Whom a fact is about,
//! its project, its scope and the numbers in its names are never overruled.
//!
//! | The judge | The words | Then the fact |
//! |---|---|---|
//! | Finds it over | Name its value or its slot | Is retired |
//! | Is surer still | Do not name it, but tell of a change or share a word with it | Is retired |
//! | Leans that way | Name it, and tell of a change | Is flagged |
//! | Does not find it over | Seem to end it, but name no common attribute | Stays, and is flagged if in doubt |
//! | Finds it said again | Bring no new key word | Is confirmed |

use std::cmp::Reverse;
use std::collections::HashSet;

use super::keys::signature;
use super::matching::may_end;
use super::slots::is_a_stay;
use super::{Held, Key, Known, Target, Testimony, resolve};
use crate::model::{
    Act, Cardinality, Category, Claim, ERASED, FactRecord, Policy, Result, Status, USER, Verdict,
    as_text,
};
use crate::text::terms::{Term, is_within, name_key, term_set, words};
use crate::text::vocabulary::{attribute_key, common_of, core_name, is_component};

/// How many facts are judged, and how many are looked at under each of how many words. These keep a write's cost flat.
const JUDGED: usize = 4;
pub(super) const FACTS_A_WORD: usize = 8;
const WORDS: usize = 32;

/// The chance that a fact is over at which it is retired, if the words name it or its slot.
const OVER: f32 = 0.95;
/// It takes less if the judge also marks the fact's own words as what is over, or if a claim is in its attribute's usual
/// words, as "eat" is a diet's.
const OVER_BY_TWO_SIGNS: f32 = 0.9;
/// It takes more if the words do not name it but tell of a change, and most if they only share a word with it.
const SURELY_OVER: f32 = 0.97;
const CERTAINLY_OVER: f32 = 0.99;
/// From this chance, words that name a fact and tell of a change flag it. Below it, an overheard remark
/// retires nothing.
const PERHAPS_OVER: f32 = 0.5;
/// Below this chance, told words do not either.
const UNTOUCHED: f32 = 0.1;
const REPEATED: f32 = 0.8;
/// Words name a fact if they hold this share of its key words, or if the judge marks one of them as what is over.
const NAMED: f32 = 0.5;

/// A few sentences, with what the reader made of them.
pub(crate) struct Passage<'a> {
    pub text: &'a str,
    /// What their claims have in common.
    pub base: &'a Testimony,
    pub claims: Vec<&'a Claim>,
    /// One of them seems to change or end something.
    pub shifts: bool,
    /// One of them may assert something. If none does, only a fact that they name is worth judging.
    pub is_earnest: bool,
}

/// A held fact, and what the judge makes of a passage beside it.
pub(crate) struct Judged {
    pub fact: Held,
    pub verdict: Verdict,
}

/// What follows for a fact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outcome {
    Replaced,
    Ended,
    Doubted,
    Repeated,
    Unlikely,
    Untouched,
}

impl Outcome {
    pub fn retires(self) -> bool {
        matches!(self, Self::Replaced | Self::Ended)
    }
}

impl Passage<'_> {
    /// The facts worth judging, the likeliest first: those that its claims would displace, those that it names, and
    /// then some that are `near` it in meaning.
    pub fn candidates(
        &self,
        known: &dyn Known,
        policy: &Policy,
        near: Vec<Held>,
    ) -> Result<Vec<Held>> {
        let (said, mut facts, mut subjects) = (term_set(self.text), Vec::new(), Vec::new());
        let mut settled = HashSet::new();
        for &claim in &self.claims {
            let testimony = Testimony {
                claim: Claim {
                    in_passing: false,
                    ..claim.clone()
                },
                ..self.base.clone()
            };
            if let Some(target) = resolve(known, policy, &testimony, None)? {
                // What a caller tells of a slot by its name needs no second opinion.
                let is_plain = !self.base.overheard
                    && !claim.unsure
                    && !target.unclear
                    && target.named.is_none();
                let rival = displaced(known, claim, &target)?;
                if is_plain {
                    settled.extend(rival.map(|fact| fact.number))
                } else {
                    facts.extend(rival)
                }
                subjects.push(target.slot.subject);
            }
        }
        let mut others = near;
        for &word in said.iter().take(WORDS) {
            let is_named = |fact: &Held| match self.is_earnest {
                true => {
                    self.may_imply() || share_named(fact, &said) > 0.0 || names_slot(fact, &said)
                }
                false => {
                    let shared = term_set(&fact.text())
                        .iter()
                        .filter(|word| said.contains(word))
                        .count();
                    shared > 1 || share_named(fact, &said) > NAMED
                }
            };
            others.extend(
                known
                    .find(Key::Word(word), FACTS_A_WORD)?
                    .into_iter()
                    .filter(is_named),
            );
        }
        others.retain(|fact| self.may_be_about(fact, &said, &subjects));
        others.sort_by_cached_key(|fact| {
            // The sort is stable, so among those that are not named the nearest stay first.
            let share = share_named(fact, &said);
            Reverse(if share >= NAMED { share.to_bits() } else { 0 })
        });
        facts.extend(others);
        facts.retain(|fact| self.can_change(known, fact) && settled.insert(fact.number));
        facts.truncate(JUDGED);
        Ok(facts)
    }

    /// Whether it plans, guesses or tells of a stay. That has its own way through `decide`, and ends nothing beside.
    pub fn is_tentative(&self) -> bool {
        let at = self.base.at;
        self.claims.iter().any(|claim| {
            claim.valid_from.is_some_and(|start| start > at)
                || matches!(claim.act, Act::Future | Act::Hedged)
                || is_a_stay(claim, at)
        })
    }

    /// Whether it may bear on a fact that it does not name. What is said of some named thing is found by that name.
    pub fn may_imply(&self) -> bool {
        let is_own = |claim: &&Claim| claim.subject.is_none() || claim.owned;
        self.is_earnest && (self.claims.is_empty() || self.claims.iter().any(is_own))
    }

    /// Whether a fact that an LLM pointed at is within the passage's reach.
    pub fn may_change(&self, known: &dyn Known, fact: &Held) -> bool {
        let subjects = self
            .claims
            .iter()
            .filter_map(|claim| claim.subject.as_deref());
        let subjects: Vec<_> = subjects.map(name_key).collect();
        self.can_change(known, fact) && self.may_be_about(fact, &term_set(self.text), &subjects)
    }

    fn can_change(&self, known: &dyn Known, fact: &Held) -> bool {
        let base = self.base;
        let is_earlier = fact.source != base.source && !base.precedes(fact);
        let is_active = fact.status_at(known.now()) == Status::Active && !fact.now.disabled;
        base.reaches(fact) && is_earlier && is_active && !self.text.contains(ERASED)
    }

    /// Whether the fact's subject, its scope and every number in its names are the passage's too.
    fn may_be_about(&self, fact: &FactRecord, said: &[Term], subjects: &[String]) -> bool {
        let slot = &fact.slot;
        let speaker = self.base.speaker.as_deref().map_or(USER.into(), name_key);
        // "Acme replaced Jenkins" says nothing of the speaker's Jenkins.
        let is_a_stranger = |name: &String| {
            let is_in_it = term_set(name)
                .iter()
                .any(|word| term_set(&fact.text()).contains(word));
            *name != speaker && !is_component(name) && !is_in_it
        };
        let is_its_subject = match slot.subject == speaker {
            true => subjects.is_empty() || !subjects.iter().all(is_a_stranger),
            false => {
                subjects.contains(&slot.subject)
                    || slot.subject != USER && self.names_subject(&slot.subject, said)
            }
        };
        let names = [&*slot.subject, &slot.attribute, &slot.scope].join(" ");
        let mut numbers = words(&names)
            .into_iter()
            .map(|word| &names[word])
            .filter(|word| word.contains(char::is_numeric));
        let is_its_scope = |claim: &&Claim| {
            claim
                .scope
                .as_deref()
                .is_none_or(|scope| is_within(&term_set(scope), &term_set(&fact.text())))
        };
        is_its_subject
            && numbers.all(|number| is_within(&term_set(number), said))
            && (slot.scope.is_empty()
                || self.claims.is_empty()
                || self.claims.iter().any(is_its_scope))
    }

    /// Whether the words speak of a subject that none of their claims is about. A word of its name will do, unless that word
    /// belongs to another name: "Radio Oslo" and a move to Oslo say nothing of "Oslo Airport".
    fn names_subject(&self, subject: &str, said: &[Term]) -> bool {
        let name = term_set(core_name(subject));
        let mut taken = Vec::new();
        for claim in &self.claims {
            let own = term_set(core_name(&name_key(
                claim.subject.as_deref().unwrap_or_default(),
            )));
            // "Priya has left" may mean Priya Nair.
            if !(is_within(&own, &name) && (self.shifts || claim.act != Act::Assert)) {
                taken.extend(own);
            }
            let value = term_set(&claim.value.as_ref().map(as_text).unwrap_or_default());
            if value != name && !claim.act.removes() {
                taken.extend(value);
            }
        }
        name.iter()
            .any(|word| said.contains(word) && !taken.contains(word))
    }

    /// The chance that the fact is over at which this passage retires it. `None` if nothing but likeness ties the two.
    fn least(&self, Judged { fact, verdict }: &Judged, said: &[Term]) -> Option<f32> {
        let claims = || self.claims.iter().copied();
        let is_rule = |claim: &Claim| claim.category == Some(Category::Instruction);
        let is_of_the_person = matches!(fact.category(), Category::Profile | Category::Constraint);
        if is_of_the_person && !self.claims.is_empty() && claims().all(is_rule) {
            return None;
        }
        let is_news = self.shifts || claims().any(|claim| !claim.in_passing);
        // Tastes differ by a word: to have gone off body horror says nothing of folk horror.
        if fact.category() == Category::Preference
            && (NAMED..1.0).contains(&share_named(fact, said))
        {
            return Some(CERTAINLY_OVER);
        }
        if self.names(fact, verdict, said) {
            return Some(match (verdict.names_it_as_over > NAMED, is_news) {
                (true, _) => OVER_BY_TWO_SIGNS,
                (false, true) => OVER,
                (false, false) => CERTAINLY_OVER,
            });
        }
        // A home or an allergy is never ended in other words by a claim on some other common attribute.
        let may_end_it = |claim: &Claim| {
            may_end(
                claim.attribute.as_deref().map(attribute_key).as_deref(),
                false,
                fact,
            )
        };
        if !fact.slot.statement && !self.claims.is_empty() && !claims().any(may_end_it) {
            return None;
        }
        let shares = |words: &[Term]| words.iter().any(|word| said.contains(word));
        match common_of(&fact.slot) {
            Some(common) if is_news && !common.is_generic() && shares(&common.terms) => {
                Some(OVER_BY_TWO_SIGNS)
            }
            _ if self.shifts => Some(SURELY_OVER),
            _ => shares(&term_set(&fact.text())).then_some(CERTAINLY_OVER),
        }
    }

    /// Whether it names the fact's value or its slot.
    fn names(&self, fact: &FactRecord, verdict: &Verdict, said: &[Term]) -> bool {
        let attributes = self
            .claims
            .iter()
            .flat_map(|claim| claim.attribute.iter().chain(&claim.alternatives));
        share_named(fact, said).max(verdict.names_it_as_over) >= NAMED
            || attributes
                .map(|name| attribute_key(name))
                .any(|name| name == fact.slot.attribute)
            || names_slot(fact, said)
    }

    /// Whether a sure claim is on the fact's common attribute, as a change or by that attribute's name. The reader
    /// knows "I moved to Lisbon" better than the judge does.
    fn fills_its_slot(&self, fact: &FactRecord, said: &[Term]) -> bool {
        common_of(&fact.slot).is_some_and(|common| {
            let is_worded = is_within(&term_set(common.name), said);
            self.claims.iter().any(|claim| {
                claim.attribute.as_deref() == Some(common.name)
                    && !claim.unsure
                    && (is_worded || claim.act != Act::Assert)
            })
        })
    }

    pub(super) fn outcome(&self, judged: &Judged) -> Option<Outcome> {
        let (Judged { fact, verdict }, said) = (judged, term_set(self.text));
        let (over, is_named) = (verdict.over(), self.names(fact, verdict, &said));
        let least = self.least(judged, &said).unwrap_or(f32::MAX);
        Some(match over {
            _ if over > least => {
                if verdict.replaces > verdict.ends {
                    Outcome::Replaced
                } else {
                    Outcome::Ended
                }
            }
            _ if is_named && self.shifts && over > PERHAPS_OVER => Outcome::Doubted,
            _ if verdict.repeats > REPEATED => Outcome::Repeated,
            _ if self.fills_its_slot(fact, &said) => return None,
            _ if over < UNTOUCHED => Outcome::Untouched,
            _ if over < PERHAPS_OVER && self.base.overheard && !self.shifts => Outcome::Unlikely,
            _ => return None,
        })
    }
}

/// The facts that a request to forget means: those that it names, unless the judge disagrees, or else the one that the
/// judge is surest of.
pub(crate) fn meant(request: &str, judged: Vec<Judged>) -> Vec<Held> {
    let said = term_set(request);
    let is_named = |Judged { fact, verdict }: &Judged| {
        let usual = common_of(&fact.slot).map_or(&[][..], |common| &common.terms);
        let is_named =
            share_named(fact, &said) > NAMED || usual.iter().any(|word| said.contains(word));
        is_named && verdict.over() > UNTOUCHED
    };
    let (mut meant, others): (Vec<_>, Vec<_>) = judged.into_iter().partition(is_named);
    if meant.is_empty() {
        let surest = others
            .into_iter()
            .max_by(|a, b| a.verdict.over().total_cmp(&b.verdict.over()));
        meant.extend(surest.filter(|it| it.verdict.over() > OVER));
    }
    meant.into_iter().map(|it| it.fact).collect()
}

/// The share of a fact's key words that are among `said`.
fn share_named(fact: &FactRecord, said: &[Term]) -> f32 {
    let key = term_set(&fact.gist());
    key.iter().filter(|word| said.contains(word)).count() as f32 / key.len().max(1) as f32
}

fn names_slot(fact: &FactRecord, said: &[Term]) -> bool {
    !fact.slot.statement && is_within(&signature(&fact.slot), said)
}

/// The fact that a claim would retire if it were placed so.
pub(super) fn displaced(known: &dyn Known, claim: &Claim, target: &Target) -> Result<Option<Held>> {
    let is_rival = |fact: &Held| {
        fact.now.cardinality == Cardinality::One
            && !claim.also
            && claim.value.as_ref() != Some(&fact.value)
    };
    match &target.named {
        Some(named) => Ok(Some(named.clone()).filter(|_| !target.repeats)),
        None => Ok(known
            .find(Key::slot(&target.slot), 1)?
            .pop()
            .filter(is_rival)),
    }
}
