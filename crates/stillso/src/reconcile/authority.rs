//! Who has a say over which facts, before any policy?
//!
//! A customer's words do not change the shop's record of their order, and an agent does not set its user's rules. Each
//! may only raise a flag. A policy's ranking of sources comes on top of this.

use super::Testimony;
use crate::model::{Category, FactRecord, Origin, USER};
use crate::text::sentences::sentences;
use crate::text::terms::{term_set, terms, words};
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

/// Whether two rules speak of the same thing, and one forbids what the other asks for, or they name rival tools.
pub(crate) fn opposes(one: &str, other: &str) -> bool {
    let small = terms("always never not don no please must use");
    let [ours, theirs] = [one, other].map(|rule| {
        let said = words(rule).into_iter().map(|word| &rule[word]);
        let tools: Vec<_> = said
            .filter_map(tool)
            .filter(|tool| tool.is_exclusive())
            .collect();
        let mut words = term_set(rule);
        words.retain(|word| !small.contains(word));
        (words, tools, denies(rule))
    });
    let shared = ours.0.iter().filter(|word| theirs.0.contains(word)).count();
    let is_same_matter =
        shared > 0 && shared as f32 >= SAME_WORDS * ours.0.len().max(theirs.0.len()) as f32;
    // The tool that a rule asks for is the one that it names first: "use pnpm, not npm".
    let forbids = |rule: &str| {
        denies(
            rule.split(',')
                .next()
                .unwrap_or(rule)
                .split(" not ")
                .next()
                .unwrap_or(rule),
        )
    };
    let are_rivals = ours
        .1
        .first()
        .zip(theirs.1.first())
        .is_some_and(|(a, b)| a.kind == b.kind && a.name != b.name);
    is_same_matter && ours.2 != theirs.2 || are_rivals && !forbids(one) && !forbids(other)
}
