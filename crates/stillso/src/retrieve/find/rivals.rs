//! Among turns that answer a question about equally well, which leads?
//!
//! The newest does. A number often changes in passing, in words from which no fact is drawn, so this is settled when it
//! is asked about. Nothing is retired by it.
//!
//! ```text
//! "How many books have I read?"    March: "I've read 12 books, any tips?"
//!                                  May:   "Having finished 19 books, what next?"    leads
//! ```

use super::facts::NUDGE;
use crate::model::{Time, as_text};
use crate::retrieve::{Hit, HitKind};
use crate::search::Query;
use crate::text::has_number;
use crate::text::terms::term_set;

/// The share of the best turn's relevance that a rival needs, if both give a number. An update seldom spells the
/// matter out as fully as its first telling did.
const CLOSE_WITH_NUMBERS: f32 = 0.65;
/// And if they do not. Then less says that both speak of one thing.
const CLOSE: f32 = 0.97;
/// Turns that are less than so many seconds apart belong to one telling, and neither is news beside the other.
const ONE_TELLING: i64 = 3600;
/// A fact gives way to a turn with a number that holds so many more of the question's words.
const FULLER_BY: usize = 2;

/// Moves the newest of the best turn's rivals to the front of `hits`, which are in order.
pub(super) fn lead_with_the_newest(hits: &mut [Hit], query: &Query) {
    if query.looks_back() {
        return;
    }
    let Some(newest) = newest_rival(hits, query) else {
        return;
    };
    if gives_way(hits, &hits[newest], query) {
        let score = hits[0].score + NUDGE;
        hits[..=newest].rotate_right(1);
        (hits[0].score, hits[0].answers) = (score, true);
    }
}

fn said(hit: &Hit) -> Time {
    let confirmed = hit.fact.as_ref().map(|fact| fact.confirmed_at);
    confirmed.or(hit.at).unwrap_or(Time::MIN)
}

/// Whether a text gives a number, and speaks of what the question counts.
fn counts(text: &str, query: &Query) -> bool {
    let (counted, words) = (query.counted(), term_set(text));
    has_number(text) && (counted.is_empty() || counted.iter().any(|word| words.contains(word)))
}

fn newest_rival(hits: &[Hit], query: &Query) -> Option<usize> {
    let is_turn = |&at: &usize| {
        let hit = &hits[at];
        let is_theirs = hit.kind == HitKind::Message && hit.role.as_deref() == Some("user");
        is_theirs
            && hit.outdated.is_empty()
            && (!query.wants_a_number() || counts(&hit.text, query))
    };
    let nearer = |a: &usize, b: &usize| hits[*a].relevance.total_cmp(&hits[*b].relevance);
    let mut rivals: Vec<_> = (0..hits.len()).filter(is_turn).collect();
    let best = &hits[rivals.iter().copied().max_by(nearer)?];
    let is_counted = has_number(&best.text);
    let least = best.relevance
        * if is_counted {
            CLOSE_WITH_NUMBERS
        } else {
            CLOSE
        };
    rivals.retain(|&at| {
        let hit = &hits[at];
        hit.name == best.name && hit.relevance >= least && has_number(&hit.text) >= is_counted
    });
    let latest = rivals.iter().map(|&at| said(&hits[at])).max()?;
    rivals.retain(|&at| latest.seconds_since(said(&hits[at])) < ONE_TELLING);
    rivals.into_iter().max_by(nearer)
}

/// Whether the first of `hits` gives way to `turn`.
fn gives_way(hits: &[Hit], turn: &Hit, query: &Query) -> bool {
    let first = &hits[0];
    let is_older = said(turn).seconds_since(said(first)) >= ONE_TELLING;
    let lacks_the_number = query.wants_a_number() && !first.answers && !counts(&first.text, query);
    let Some(fact) = &first.fact else {
        return first.kind == HitKind::Message
            && first.name == turn.name
            && (is_older || lacks_the_number);
    };
    let held = |hit: &Hit| {
        term_set(&hit.text)
            .iter()
            .filter(|word| query.terms.contains(word))
            .count()
    };
    // A fact that is not the slot asked for is found for its sentence, which may have the number that it lacks.
    let stands_for_a_number = !first.answers
        && hits
            .iter()
            .any(|hit| hit.states(first) && has_number(&hit.text));
    // What the reconciler holds true is overtaken only in its number, and never if a caller gave it.
    let is_overtaken =
        is_older && (has_number(&as_text(&fact.value)) || stands_for_a_number) && held(turn) > 0;
    let is_beside_the_point = lacks_the_number || held(turn) >= held(first) + FULLER_BY;
    fact.source.is_some() && has_number(&turn.text) && (is_overtaken || is_beside_the_point)
}
