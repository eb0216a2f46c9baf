//! Does the text bear out what the model proposed?
//!
//! A claim without a quote in its turn is dropped. A value is kept only as the turn, or the question that it answers,
//! spells it: one that was translated or reworded leaves the quote as a statement, which retires nothing. Only an old
//! value that the turn names, or a fact that the model was shown, can be aimed at.

use std::ops::Range;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::Value;

use super::Background;
use super::batch::Piece;
use super::prompt::EXAMPLE_VALUE;
use super::quote::Haystack;
use crate::model::{Act, Cardinality, Category, Claim, Clause, Time, limits};
use crate::text::wording::is_first_person;

/// Bytes in a value. A standing instruction can be a paragraph.
const LONGEST_VALUE: usize = 8 * limits::NAME;

/// A reply of so few words means nothing without its question.
const SHORT_REPLY: usize = 2;

const UNSUPPORTED: &str = "no quote from the text supports them";
const MALFORMED: &str = "they are malformed";
const OVERSIZED: &str = "a name or a value is too long";

/// A piece that claims may quote.
pub(super) struct Source<'a> {
    piece: &'a Piece<'a>,
    words: Haystack<'a>,
}

impl<'a> Source<'a> {
    pub fn new(piece: &'a Piece<'a>) -> Self {
        Self {
            piece,
            words: Haystack::new(piece.text),
        }
    }

    /// `words` as the user wrote them.
    fn spelling(&self, words: &str, quote: &Range<usize>) -> Option<&'a str> {
        self.piece.text.get(self.words.find(words, quote)?)
    }

    fn is_speaker(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        is_first_person(&name)
            || ["user", "speaker"].contains(&name.trim_start_matches("the "))
            || self
                .piece
                .turn
                .speaker
                .is_some_and(|speaker| speaker.to_lowercase() == name)
    }
}

/// The claim in `row` and the index of its turn, or why it is dropped.
pub(super) fn claim(
    row: &Value,
    sources: &[Source],
    around: &Background,
) -> Result<(usize, Claim), &'static str> {
    let (source, quote) = locate(row, sources).ok_or(if row.is_object() {
        UNSUPPORTED
    } else {
        MALFORMED
    })?;
    let name = |key| field(row, key, limits::NAME).map(|name| name.map(one_line));
    let act = name("act")?.map_or(Ok(Act::Assert), |act| {
        Act::deserialize(Value::from(act.to_lowercase()))
    });
    let (known_act, act) = (act.is_ok(), act.unwrap_or_default());
    let (mut value, mut old) = (
        field(row, "value", LONGEST_VALUE)?,
        field(row, "old", LONGEST_VALUE)?,
    );
    if act.removes() && value.is_none() {
        value = old.take();
    }
    let (question, quoted) = (
        source.piece.turn.question,
        &source.piece.text[quote.clone()],
    );
    let asked = |value: &str| question.get(Haystack::new(question).find(value, &(0..0))?);
    let said = value
        .as_deref()
        .and_then(|value| source.spelling(value, &quote));
    let written = said.or_else(|| asked(value.as_deref()?));
    match value.as_deref() {
        None if !act.removes() => return Err(MALFORMED),
        Some(value) if written.is_none() && value.contains('\u{fffd}') => return Err(MALFORMED),
        Some(value) if written.is_none() && value.eq_ignore_ascii_case(EXAMPLE_VALUE) => {
            return Err(UNSUPPORTED);
        }
        _ => {}
    }
    let holds = name("holds")?.unwrap_or_default().to_lowercase();
    let (valid_from, valid_to) = period(row, act, source.piece.turn.at, &around.zone);
    let category = name("category")?
        .and_then(|name| Category::deserialize(Value::from(name.to_lowercase())).ok());
    let is_reworded = value.is_some() && written.is_none();
    let is_verbatim = matches!(category, Some(Category::Instruction | Category::Todo));
    let (attribute, negated) = (
        name("attribute")?,
        flag(&row["negated"]).unwrap_or_default(),
    );
    let has_slot = act.removes() || !(is_reworded || is_verbatim);
    let leans = !question.is_empty()
        && (said != written || quoted.split_whitespace().count() <= SHORT_REPLY);
    let quoted = quoted.trim_end_matches(['.', '。', '!']);
    let text = if leans {
        format!("{question} {quoted}")
    } else {
        quoted.to_owned()
    };
    let claim = Claim {
        subject: name("subject")?.filter(|subject| !source.is_speaker(subject)),
        alternatives: attribute.iter().filter(|_| !has_slot).cloned().collect(),
        attribute: attribute.filter(|_| has_slot),
        clause: Some(Clause {
            text,
            says_more: false,
        }),
        category,
        replies: !question.is_empty(),
        scope: name("scope")?,
        old: old
            .and_then(|old| source.spelling(&old, &quote))
            .filter(|old| Some(*old) != written)
            .map(Value::from),
        points_at: ordinal(&row["ends"]).and_then(|at| Some(around.slots.get(at)?.0)),
        unsure: !known_act || is_reworded,
        value: written.or(value.map(|_| quoted)).map(Value::from),
        act,
        negated,
        cardinality: if matches!(holds.as_str(), "many" | "also") {
            Cardinality::Many
        } else {
            Cardinality::One
        },
        also: holds == "also",
        personal: flag(&row["personal"]),
        quote: source.piece.offset + quote.start..source.piece.offset + quote.end,
        valid_from,
        valid_to,
        ..Claim::default()
    };
    Ok((source.piece.index, claim))
}

/// Finds the quote in the turn that the row names or, as models miscount, in the only turn that has it.
fn locate<'s, 'a>(
    row: &Value,
    sources: &'s [Source<'a>],
) -> Option<(&'s Source<'a>, Range<usize>)> {
    let quote = row["quote"]
        .as_str()
        .filter(|quote| quote.chars().any(char::is_alphanumeric))?;
    let trimmed = quote.trim_matches(|c: char| c.is_whitespace() || ".。…\"“”\u{fffd}".contains(c));
    let search = |source: &'s Source<'a>| {
        [quote, trimmed]
            .into_iter()
            .find_map(|quote| source.words.find(quote, &(0..0)))
            .map(|place| (source, place))
    };
    let named = ordinal(&row["turn"]).and_then(|at| sources.get(at));
    named.and_then(search).or_else(|| {
        let mut places = sources.iter().filter_map(search);
        places.next().filter(|_| places.next().is_none())
    })
}

/// The index that a number from 1 stands for.
fn ordinal(value: &Value) -> Option<usize> {
    let number = value.as_u64().or_else(|| value.as_str()?.parse().ok())?;
    usize::try_from(number).ok()?.checked_sub(1)
}

fn field(row: &Value, key: &str, limit: usize) -> Result<Option<String>, &'static str> {
    let text = match &row[key] {
        Value::Null => return Ok(None),
        Value::String(text) => text.trim().to_owned(),
        Value::Array(_) | Value::Object(_) => return Err(MALFORMED),
        scalar => scalar.to_string(),
    };
    if text.len() > limit {
        return Err(OVERSIZED);
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}

fn one_line(name: String) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn flag(value: &Value) -> Option<bool> {
    value
        .as_bool()
        .or_else(|| value.as_str()?.to_lowercase().parse().ok())
}

/// When the claim holds. A date that is unreadable, or only repeats the turn's own, says nothing.
fn period(row: &Value, act: Act, at: Time, zone: &TimeZone) -> (Option<Time>, Option<Time>) {
    let day = |key: &str| {
        row[key]
            .as_str()?
            .get(..10)?
            .parse::<Date>()
            .ok()
            .filter(|day| *day != at.date(zone))
    };
    let start = |day: Date| zone.to_timestamp(day.at(0, 0, 0, 0)).ok().map(Time::from);
    let from = day("from").and_then(start);
    let to = day("until").and_then(|last| start(last.tomorrow().ok()?));
    // What is stated as holding now cannot have ended already.
    let may_have_ended = act == Act::Past || act.removes();
    (
        from,
        to.filter(|to| from.is_none_or(|from| from < *to) && (may_have_ended || *to > at)),
    )
}
