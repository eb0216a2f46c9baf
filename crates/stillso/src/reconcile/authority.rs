//! Who has a say over which facts, before any policy?
//!
//! A customer's words do not change the shop's record of their order, and an agent does not set its user's rules. Each
//! may only raise a flag. A policy's ranking of sources comes on top of this.

use super::Testimony;
use crate::model::{Category, FactRecord, Origin, USER};
use crate::text::sentences::sentences;
use crate::text::terms::{term_set, terms};
use crate::text::vocabulary::{common_of, tool};
use crate::text::wording::denies;

/// A sentence says a rule if it holds this share of the rule's words. An agent seldom copies them all.
const SAME_WORDS: f32 = 0.75;

/// Whether the fact was given by the application, and is not the speaker's to change by talking.
pub(crate) fn is_beyond_talk(testimony: &Testimony, fact: &FactRecord) -> bool {
    let is_given = fact.source.is_none() && fact.origin != Origin::Agent;
    // A subscription is the user's, but the seller keeps its record.
    let is_a_detail =
        common_of(&fact.slot).is_some_and(|it| it.is_personal() && it.name != "subscription");
    let is_a_choice = [Some(fact.category()), testimony.claim.category]
        .into_iter()
        .flatten()
        .any(|category| {
            use Category::{Constraint, Instruction, Preference, Todo};
            matches!(category, Constraint | Instruction | Preference | Todo)
        });
    let is_their_own = fact.slot.subject == USER && (is_a_detail || is_a_choice);
    let is_a_tool = fact.value.as_str().and_then(tool).is_some();
    testimony.overheard && is_given && !is_their_own && !is_a_tool
}

/// Whether one of a turn's sentences says what the rule does.
pub(crate) fn says_rule(turn: &str, rule: &str) -> bool {
    // "Always" and "never" are how an agent words a rule. Whether it denies is compared apart.
    let small = terms("always never not don no please must");
    let mut wanted = term_set(rule);
    wanted.retain(|word| !small.contains(word));
    sentences(turn)
        .into_iter()
        .filter(|sentence| sentence.spoken)
        .any(|sentence| {
            let sentence = &turn[sentence.range];
            let said = term_set(sentence);
            let shared = wanted.iter().filter(|word| said.contains(word)).count();
            shared > 0
                && shared as f32 >= SAME_WORDS * wanted.len() as f32
                && denies(sentence) == denies(rule)
        })
}

/// Whether a turn that came after a rule speaks of it, as one must that takes it back.
pub(crate) fn speaks_of(turn: &str, rule: &FactRecord) -> bool {
    let (said, key) = (term_set(turn), term_set(&rule.gist()));
    2 * key.iter().filter(|word| said.contains(word)).count() > key.len()
}
