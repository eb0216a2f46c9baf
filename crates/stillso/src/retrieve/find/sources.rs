//! When a fact and the text that stated it are both found, which is given?
//!
//! One of them, in the better of their two places. It is the fact, with the text as its `quote`, unless the text holds
//! words of the question that the fact lacks.
//!
//! ```text
//! "We picked Postgres because the auditors insisted."        database: Postgres
//!     "Which database do we use?"     the fact
//!     "What did the auditors want?"   the text
//! ```
//!
//! A question that names a speaker is near to every fact about them, and their many facts would fill the results. So
//! there a fact that was overheard has only the place that its turn earns, unless it is just what is asked for.

use super::facts::NUDGE;
use crate::model::{Cardinality, Fact, Id};
use crate::retrieve::Hit;
use crate::search::Query;
use crate::text::terms::{is_within, term_set};
use crate::text::vocabulary::words_of;
use crate::text::wording::places_of;

/// Scores such facts below every turn. Joining then lifts those whose turns were found.
pub(super) fn put_turns_first(hits: &mut [Hit], query: &Query, is_turn: &dyn Fn(Id) -> bool) {
    let is_named = |name: &str| !places_of(name, &query.text).is_empty();
    let turns = hits.iter().filter(|hit| hit.name.is_some());
    if !turns
        .clone()
        .any(|turn| turn.name.as_deref().is_some_and(is_named))
    {
        return;
    }
    let lowest = turns.map(|turn| turn.score).fold(f32::MAX, f32::min);
    let is_all_that_is_asked = |fact: &Fact| {
        fact.cardinality == Cardinality::One || is_within(&query.terms, &words_of(fact))
    };
    let gives_way = |hit: &&mut Hit| {
        hit.fact.as_ref().is_some_and(|fact| {
            fact.source.is_some_and(is_turn) && !(hit.answers && is_all_that_is_asked(fact))
        })
    };
    let mut facts: Vec<_> = hits.iter_mut().filter(gives_way).collect();
    let best = facts.iter().map(|hit| hit.score).fold(0.0, f32::max);
    let share = (lowest / (best + NUDGE)).min(1.0);
    facts.iter_mut().for_each(|hit| hit.score *= share);
}

/// `hits` are in order, and stay so.
pub(super) fn join_with_sources(hits: &mut Vec<Hit>, query: &Query) {
    let mut at = 0;
    while let Some(text) = hits.get(at) {
        let stated: Vec<_> = (0..hits.len()).filter(|&n| text.states(&hits[n])).collect();
        let answering = stated.iter().find(|&&n| hits[n].answers);
        let Some(&first) = answering.or(stated.first()) else {
            at += 1;
            continue;
        };
        let facts = stated.iter().filter_map(|&n| hits[n].fact.as_ref());
        let given: Vec<_> = facts.flat_map(words_of).collect();
        let lacked = |word: &_| {
            (query.wants_a_reason() || query.terms.contains(word)) && !given.contains(word)
        };
        let is_asked_for = !query.wants_a_reason() && answering.is_some();
        // It has more to say than its facts if another of its sentences was found, or is no longer so.
        if !text.outdated.is_empty()
            || term_set(&text.unstated)
                .iter()
                .any(|it| query.terms.contains(it))
        {
            at += 1;
        } else if is_asked_for || !term_set(&text.text).iter().any(lacked) {
            let quote = text.text.clone();
            if let Some(fact) = &mut hits[first].fact {
                fact.quote = Some(quote)
                    .filter(|quote| term_set(quote).iter().any(|it| !given.contains(it)));
            }
            join(hits, first, at);
        } else {
            // The text now stands for that fact, and is looked at again for its others.
            join(hits, at, first);
            at = at.min(first);
        }
    }
}

/// Removes the hit `gone`. The hit `kept` takes its place and score if those are better.
fn join(hits: &mut Vec<Hit>, kept: usize, gone: usize) {
    if gone < kept {
        hits[kept].score = hits[gone].score;
        hits.swap(kept, gone);
    }
    hits.remove(kept.max(gone));
}
