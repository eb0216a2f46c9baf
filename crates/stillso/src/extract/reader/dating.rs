//! From when, and until when, does a claim hold?

use std::ops::Range;

use jiff::tz::TimeZone;
use serde_json::Value;

use super::window::Excerpt;
use crate::extract::{Reading, Turn};
use crate::model::{Act, Category, Claim, Time};
use crate::text::dates::{Bound, Lean, length, periods};
use crate::text::terms::{plain, words};

/// Gives the claim the time that its sentence names, unless that time is its value. Returns the bytes that it used.
pub(super) fn date(
    claim: &mut Claim,
    window: &Excerpt,
    sentence: &Range<usize>,
    anchor: &Range<usize>,
    at: Time,
    zone: &TimeZone,
) -> Vec<Range<usize>> {
    let (text, offset) = (window.phrase(sentence), window.bytes(sentence).start);
    let value = window.bytes(anchor);
    let value = value.start.saturating_sub(offset)..value.end.saturating_sub(offset);
    let plan = claim.attribute.as_deref() == Some("upcoming");
    let is_open =
        claim.category == Some(Category::Todo) || claim.category == Some(Category::Instruction);
    let ahead = plan || claim.act == Act::Future;
    let mut found = periods(
        text,
        at,
        zone,
        if ahead { Lean::Future } else { Lean::Past },
    );
    // In "to MySQL from 2027-03-01", the date is no old value.
    let is_time = |words: &str| {
        found
            .iter()
            .any(|period| text[period.range.clone()] == *words)
    };
    let timeless = found
        .iter()
        .all(|period| period.range.end <= value.start || value.end <= period.range.start);
    claim
        .old
        .take_if(|old| timeless && old.as_str().is_some_and(is_time));
    let spans = [
        claim.subject.as_deref(),
        claim.scope.as_deref(),
        claim.old.as_ref().and_then(Value::as_str),
    ];
    found.retain(|period| {
        let words = &text[period.range.clone()];
        let in_value = period.range.start < value.end && value.start < period.range.end;
        (!in_value || plan || claim.attribute.as_deref() == Some("event"))
            && !spans
                .iter()
                .flatten()
                .any(|span| span.contains(words) || words.contains(span))
    });
    found.retain(|period| {
        !text
            .get(value.end..period.range.start)
            .is_some_and(opens_a_clause)
    });
    // A task is open until it is done, whatever date it names, and the date in a rule is a part of the rule.
    found.retain(|_| !is_open);
    // The nearest comes last, and so wins.
    found.sort_by_key(|period| std::cmp::Reverse(period.range.start.abs_diff(value.end)));
    for period in &found {
        match period.edge {
            Bound::Until if claim.act == Act::Past => claim.valid_to = Some(period.start.min(at)),
            Bound::Until => {
                let next = periods(&text[period.range.clone()], at, zone, Lean::Future);
                claim.valid_to = next
                    .first()
                    .map(|period| period.end)
                    .filter(|&end| end > at);
            }
            _ if plan => claim.valid_to = Some(period.end).filter(|&end| end > at),
            Bound::At if claim.act == Act::Past && period.end <= at => {
                (claim.valid_from, claim.valid_to) = (Some(period.start), Some(period.end));
            }
            // "Today" and "this year" say no more than the message's own time does.
            Bound::At if period.start <= at && at < period.end => {}
            _ if period.start <= at || ahead || period.edge == Bound::From => {
                claim.valid_from = Some(period.start)
            }
            _ => {}
        }
    }
    let length = length(text, at, zone).filter(|it| {
        !is_open
            && claim.act != Act::Past
            && !claim.act.removes()
            && (it.range.end <= value.start || value.end <= it.range.start)
    });
    if let Some(length) = length {
        let seconds = length.end.seconds_since(length.start);
        claim.valid_to = Some(
            claim
                .valid_from
                .map_or(length.end, |start| start.plus_seconds(seconds)),
        );
        found.push(length);
    }
    found
        .into_iter()
        .map(|period| period.range.start + offset..period.range.end + offset)
        .collect()
}

/// Whether the speaker goes on to something else, as with "and I". A date after that is not the claim's.
fn opens_a_clause(text: &str) -> bool {
    let words: Vec<_> = words(text)
        .into_iter()
        .map(|word| plain(&text[word]))
        .collect();
    words
        .windows(2)
        .any(|pair| matches!(&*pair[0], "and" | "but" | "so") && matches!(&*pair[1], "i" | "we"))
}

/// Gives "It expires on 20 March" to the claims of the sentence before it.
pub(super) fn expire(readings: &mut [Reading], turn: &Turn, zone: &TimeZone) {
    for at in 1..readings.len() {
        let text = &turn.text[readings[at].sentence.clone()];
        let opener = words(text).first().map(|word| plain(&text[word.clone()]));
        if readings[at - 1].claims.is_empty()
            || !matches!(opener.as_deref(), Some("it" | "that" | "this"))
        {
            continue;
        }
        let periods = periods(text, turn.at, zone, Lean::Future);
        if let Some(last) = periods
            .iter()
            .find(|it| it.edge == Bound::Until && it.end > turn.at)
        {
            readings[at].claims.clear();
            readings[at].is_earnest = false;
            for claim in &mut readings[at - 1].claims {
                claim.valid_to = claim.valid_to.or(Some(last.end));
            }
        }
    }
}
