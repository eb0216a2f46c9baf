//! Which stretches of time does a text name?
//!
//! Phrases are resolved against the time and zone in which they were said, never the present.
//! What could be read two ways, such as 01/02/2024, is not read at all.

mod calendar;
mod phrases;
#[cfg(test)]
mod tests;

use std::ops::Range;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::scan::Scan;
use super::terms::{plain, words};
use crate::model::{DAY, Time};
use calendar::Days;
use phrases::Phrases;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Period {
    /// The phrase, without the preposition that gave its edge.
    pub range: Range<usize>,
    pub start: Time,
    /// The first instant after the period.
    pub end: Time,
    pub edge: Bound,
}

impl Period {
    /// Whether both begin on the same day of the year. One phrase read at two times does if it names a date, and not
    /// if it counts from the present.
    pub fn is_same_date(&self, other: &Self, zone: &TimeZone) -> bool {
        let (ours, theirs) = (self.start.date(zone), other.start.date(zone));
        let is_a_year = self.end.seconds_since(self.start) > 360 * DAY;
        (ours.month(), ours.day()) == (theirs.month(), theirs.day())
            && (ours == theirs || !is_a_year)
    }
}

/// Whether something happens in a period, begins with it or lasts until it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bound {
    At,
    From,
    Until,
}

/// Which "Monday" or "March 3" is meant when the text does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lean {
    Past,
    Future,
    Nearest,
}

/// The periods that `text` names, in order and without overlap.
pub(crate) fn periods(text: &str, now: Time, zone: &TimeZone, lean: Lean) -> Vec<Period> {
    let scan = Scan::new(text);
    let words = scan.words();
    let phrases = Phrases {
        scan: &scan,
        words: &words,
        today: now.date(zone),
        lean,
    };
    let mut found: Vec<Period> = Vec::new();
    let (mut at, mut last_end) = (0, 0);
    while at < words.len() {
        let before = &words[last_end..at];
        let opening = found.last().filter(|last| {
            last.edge == Bound::From && matches!(before, ["to" | "until" | "through" | "-" | "–"])
        });
        let cued = opening.is_some() || is_cue(before);
        let read = |phrases: Phrases| {
            let (days, next) = phrases.read(at, cued)?;
            Some((midnight(days.start, zone)?..midnight(days.end, zone)?, next))
        };
        let Some((mut times, next)) = moment(&phrases, at, now).or_else(|| read(phrases)) else {
            at += 1;
            continue;
        };
        // In "from March to June", June is the one after that March.
        if let Some(opening) = opening.filter(|opening| times.end <= opening.start) {
            let later = read(Phrases {
                today: opening.start.date(zone),
                lean: Lean::Future,
                ..phrases
            });
            times = later.map_or(times, |(times, _)| times);
        }
        let edge = if opening.is_some() {
            Bound::Until
        } else {
            edge(before)
        };
        if !matches!(before, [.., "every" | "each"] | [.., "every", "other"]) && !times.is_empty() {
            let range = scan.ranges[at].start..scan.ranges[next - 1].end;
            found.push(Period {
                range,
                start: times.start,
                end: times.end,
                edge,
            });
        }
        (at, last_end) = (next, next);
    }
    found
}

/// How long `text` says that something will go on from now: "for the next ten days", "I'm away for a week". A length
/// that looks back or recurs is none: "I've been here for a week", "for a week every summer".
pub(crate) fn length(text: &str, now: Time, zone: &TimeZone) -> Option<Period> {
    let scan = Scan::new(text);
    let words = scan.words();
    let today = now.date(zone);
    let phrases = Phrases {
        scan: &scan,
        words: &words,
        today,
        lean: Lean::Future,
    };
    let has = |wanted: &[&str]| {
        self::words(text)
            .into_iter()
            .any(|word| wanted.contains(&&*text[word].to_lowercase()))
    };
    let goes_on = has(&["am", "m", "im", "is", "are", "re", "ll", "will"])
        && !has(&[
            "been", "have", "has", "ve", "had", "was", "were", "every", "each", "usually", "now",
            "ago",
        ]);
    (0..words.len())
        .filter(|&at| words[at] == "for")
        .find_map(|at| {
            let counted = match words[at + 1..] {
                ["the", "next" | "coming", ..] => at + 3,
                ["another", ..] => at + 2,
                _ if goes_on => at + 1,
                _ => return None,
            };
            let (count, name) = phrases.count(counted).unwrap_or((1, counted));
            let last = calendar::Unit::named(phrases.word(name))?.shift(today, count)?;
            Some(Period {
                range: scan.ranges[at].start..scan.ranges[name].end,
                start: midnight(today, zone)?,
                end: midnight(last.tomorrow().ok()?, zone)?,
                edge: Bound::Until,
            })
        })
}

/// Whether `text` says when, however vaguely.
pub(crate) fn has_time_word(text: &str) -> bool {
    let scan = Scan::new(text);
    let words = scan.words();
    let phrases = Phrases {
        scan: &scan,
        words: &words,
        today: Date::constant(2000, 1, 1),
        lean: Lean::Nearest,
    };
    words.iter().enumerate().any(|(at, &word)| {
        let names_month = calendar::month(word).is_some()
            && (!matches!(word, "may" | "march" | "mar" | "jan")
                || (at > 0 && scan.is_capitalised(at) && word != "jan"));
        matches!(word, "ago" | "recently" | "lately" | "weekend")
            || names_month
            || word
                .strip_suffix('s')
                .is_some_and(|day| day.len() > 5 && calendar::weekday(day).is_some())
            || phrases::four_digits(word).is_some_and(|year| (1900..=2099).contains(&year))
            || phrases.read(at, is_cue(&words[..at])).is_some()
    })
}

/// The days that `value` begins by naming, and the rest of it.
pub(super) fn leading(value: &str, today: Date) -> Option<(Days, &str)> {
    let scan = Scan::new(value);
    let words = scan.words();
    let at = words
        .iter()
        .take(2)
        .take_while(|word| matches!(**word, "on" | "the"))
        .count();
    let (days, next) = Phrases {
        scan: &scan,
        words: &words,
        today,
        lean: Lean::Nearest,
    }
    .read(at, true)?;
    Some((days, value[scan.ranges[next - 1].end..].trim_start()))
}

/// What is finer than a day: "two hours ago", "in 20 minutes" or an RFC 3339 time.
fn moment(phrases: &Phrases, at: usize, now: Time) -> Option<(Range<Time>, usize)> {
    let word = phrases.word(at);
    if word.len() > 16 && word.starts_with(|c: char| c.is_ascii_digit()) {
        let start: Time = word.parse().ok()?;
        return Some((start..start.plus_seconds(1), at + 1));
    }
    let is_ahead = word == "in";
    let (count, name) = phrases.count(at + usize::from(is_ahead))?;
    let seconds = match phrases.word(name) {
        "hour" | "hours" | "hr" | "hrs" => 3600,
        "minute" | "minutes" | "min" | "mins" => 60,
        _ => return None,
    };
    let (count, next) = match (is_ahead, phrases.word(name + 1) == "ago") {
        (true, false) => (count, name + 1),
        (false, true) => (-count, name + 2),
        _ => return None,
    };
    let start = now.plus_seconds(count.saturating_mul(seconds));
    Some((start..start.plus_seconds(seconds), next))
}

/// Whether the words before a month or a number lead one to expect a date.
fn is_cue(before: &[&str]) -> bool {
    match before {
        [.., "in" | "during" | "over", "the"] => true,
        [.., "the"] => false,
        [
            ..,
            "in" | "on" | "during" | "by" | "before" | "after" | "around" | "between",
        ] => true,
        _ => edge(before) != Bound::At,
    }
}

fn edge(before: &[&str]) -> Bound {
    let filler = before
        .iter()
        .rev()
        .take(2)
        .take_while(|word| matches!(**word, "the" | "on" | "in" | "at"))
        .count();
    match before[..before.len() - filler] {
        [
            ..,
            "since" | "from" | "starting" | "beginning" | "effective",
        ]
        | [.., "as", "of"] => Bound::From,
        [
            ..,
            "until" | "till" | "til" | "through" | "thru" | "expires" | "expiring",
        ]
        | [.., "up", "to"] => Bound::Until,
        _ => Bound::At,
    }
}

fn midnight(date: Date, zone: &TimeZone) -> Option<Time> {
    Some(
        date.to_zoned_datetime(zone.clone())
            .ok()?
            .timestamp()
            .into(),
    )
}

/// The words with the date after each day that they count from the present, as in "tomorrow (2026-03-11)". `None` if
/// they have no such day.
pub(crate) fn with_dates(text: &str, at: Time, zone: &TimeZone) -> Option<String> {
    let is_counted = |period: &&Period| {
        let phrase = &text[period.range.clone()];
        let mut said = words(phrase).into_iter().map(|word| plain(&phrase[word]));
        let is_a_day = period.start.date(zone) == period.end.plus_seconds(-1).date(zone);
        is_a_day
            && said.any(|word| {
                matches!(
                    &*word,
                    "tomorrow"
                        | "tmrw"
                        | "yesterday"
                        | "tonight"
                        | "next"
                        | "last"
                        | "this"
                        | "in"
                        | "ago"
                )
            })
    };
    let mut dated = text.to_owned();
    for period in periods(text, at, zone, Lean::Nearest)
        .iter()
        .rev()
        .filter(is_counted)
    {
        dated.insert_str(period.range.end, &format!(" ({})", period.start.date(zone)));
    }
    (dated != text).then_some(dated)
}
