//! Which instant does this field name?
//!
//! A time with no offset is in UTC, so a file reads the same on every machine. Whether 03/04/2024 is in March
//! or April is never guessed: the user says, or the file's other dates show it.

use std::sync::LazyLock;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use regex::{Captures, Regex};
use stillso::{Error, Time};

use super::fields::{Fields, Outcome, Row, damaged};

/// Names for when something was said, best first.
pub(super) const AT: &[&str] = &[
    "at",
    "timestamp",
    "datetime",
    "date",
    "time",
    "when",
    "as_of",
    "updated_at",
    "created_at",
    "created",
    "ts",
];

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

static SPELLING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u)^ (?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?
        (?<a>\d{1,4}|[a-z]{3,9}) (?:st|nd|rd|th)? (?<mark>[-/.,\s]+) (?<b>\d{1,4}|[a-z]{3,9}) (?:st|nd|rd|th)?
        (?:[-/.,\s]+ (?<c>\d{1,4}))?
        (?:(?:t|,?\s+(?:at\s+)?) (?<hour>\d{1,2}) : (?<minute>\d\d) (?: :(?<second>\d\d) (?:[.,](?<part>\d+))? )?
           \s* (?<half>am|pm)? )?
        \s* (?:z|utc|gmt)? (?:(?<sign>[-+]) (?<hours>\d\d?) :? (?<minutes>\d\d)?)? $";
    Regex::new(pattern).expect("a valid pattern")
});

/// Reads the dates of one file, and learns their order.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dates {
    told: Option<bool>,
    seen_day_first: bool,
    seen_month_first: bool,
    /// Set on a first look through the file, when an ambiguous date is no failure yet.
    pub surveying: bool,
    /// The survey met a date that could be read both ways.
    pub doubted: bool,
}

impl Dates {
    pub fn new(day_first: Option<bool>) -> Self {
        Self {
            told: day_first,
            ..Self::default()
        }
    }

    /// Whether `text` may hold a date whose order has to be learnt.
    pub fn need_survey(&self, text: &[u8]) -> bool {
        static NUMERIC: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
            regex::bytes::Regex::new(r"(?-u)\b\d\d?\\?[-/]\d\d?\\?[-/]\d{2,4}(\b|T)")
                .expect("a valid pattern")
        });
        self.told.is_none() && NUMERIC.is_match(text)
    }

    pub fn order(&self) -> Option<bool> {
        self.told
            .or((self.seen_day_first != self.seen_month_first).then_some(self.seen_day_first))
    }

    pub fn field(&mut self, row: &Row, names: &[&str]) -> Outcome<Option<Time>> {
        let Some(name) = names.iter().find(|name| row.field(&[name]).is_some()) else {
            return Ok(None);
        };
        let mut text = row.word(&[name]).replace(char::is_whitespace, " ");
        if ["0", "0.0", "null", "none", "n/a", "na", "nan", "-"].contains(&text.as_str()) {
            return Ok(None);
        }
        if *name == "date" && !text.contains(':') && row.word(&["time"]).contains(':') {
            text = format!("{text} {}", row.word(&["time"]));
        }
        let time = match (text.replace(',', ".").parse(), SPELLING.captures(&text)) {
            (Ok(number), _) => from_number(number),
            (_, Some(parts)) => self.day(&parts)?.and_then(|day| instant(day, &parts)),
            _ => text.parse().ok(),
        };
        time.map(Some).ok_or_else(|| {
            damaged(format!(
                "`{name}` is not a date such as 2024-03-31 or 2024-03-31T09:30Z"
            ))
        })
    }

    /// The year, month and day.
    fn day(&mut self, parts: &Captures) -> Outcome<Option<[i16; 3]>> {
        let part = |name| parts.name(name).map_or("", |part| part.as_str());
        let (a, b, c) = (part("a"), part("b"), part("c"));
        let is_year = |part: &str| part.len() == 4 && month_named(part).is_none();
        let [year, month, day] = match (month_named(a), month_named(b)) {
            _ if is_year(a) => [a, b, if c.is_empty() { "1" } else { c }],
            _ if is_year(b) && c.is_empty() => [b, a, "1"],
            (Some(_), _) => [c, a, b],
            (_, Some(_)) => [c, b, a],
            _ => match (a.parse(), b.parse()) {
                (Ok(first), Ok(second)) if !c.is_empty() => {
                    if self.is_day_first(first, second, part("mark"))? {
                        [c, b, a]
                    } else {
                        [c, a, b]
                    }
                }
                _ => return Ok(None),
            },
        };
        let year = year.parse().ok().and_then(|number: i16| match year.len() {
            2 => Some(number + if number < 69 { 2000 } else { 1900 }),
            4 => Some(number),
            _ => None,
        });
        let month = month_named(month).or(month.parse().ok());
        Ok(year
            .zip(month)
            .zip(day.parse().ok())
            .map(|((year, month), day)| [year, month, day]))
    }

    fn is_day_first(&mut self, first: i16, second: i16, mark: &str) -> Outcome<bool> {
        if self.told.is_none() && (first > 12 || second > 12 || first == second) {
            self.seen_day_first |= (13..=31).contains(&first) && second <= 12;
            self.seen_month_first |= (13..=31).contains(&second) && first <= 12;
            return Ok(first > 12);
        }
        // Where dates are written with dots, the day comes first.
        let order = self.order().or(mark.starts_with('.').then_some(true));
        self.doubted |= order.is_none();
        Ok(order.or(self.surveying.then_some(true)).ok_or_else(|| {
            let message = "a date is ambiguous: its day or its month could come first";
            Error::invalid(
                message,
                "Pass --day-first if 03/04/2024 is in April, or --month-first if it is in March.",
            )
        })?)
    }
}

fn month_named(name: &str) -> Option<i16> {
    MONTHS
        .iter()
        .zip(1..)
        .find(|(month, _)| name.len() >= 3 && month.starts_with(name))
        .map(|(_, number)| number)
}

fn midnight([year, month, day]: [i16; 3]) -> Option<Time> {
    let start = DateTime::new(
        year,
        month.try_into().ok()?,
        day.try_into().ok()?,
        0,
        0,
        0,
        0,
    )
    .ok()?;
    Offset::UTC.to_timestamp(start).ok().map(Time::from)
}

fn instant(day: [i16; 3], parts: &Captures) -> Option<Time> {
    let part = |name| parts.name(name).map_or("", |part| part.as_str());
    let number =
        |name, most| Some(part(name).parse().unwrap_or(0i64)).filter(|&number| number <= most);
    let hour = match part("half") {
        "" => number("hour", 24)?,
        half => number("hour", 12)? % 12 + if half == "pm" { 12 } else { 0 },
    };
    let offset = (number("hours", 23)? * 60 + number("minutes", 59)?)
        * if part("sign") == "-" { -1 } else { 1 };
    let seconds = (hour * 60 + number("minute", 59)? - offset) * 60 + number("second", 60)?;
    let micros: i64 = format!("{:0<6.6}", part("part")).parse().ok()?;
    Some(Time::from_micros(
        midnight(day)?.plus_seconds(seconds).micros() + micros,
    ))
}

/// Each way of counting has a range of its own for the years that records are from.
fn from_number(number: f64) -> Option<Time> {
    /// The spreadsheet serial number of 1970-01-01.
    const EPOCH_SERIAL: f64 = 25_569.0;
    let whole = number as i64;
    let micros = match number {
        1900.0..2200.0 if number.fract() == 0.0 => return midnight([whole as i16, 1, 1]),
        1e4..1e5 => ((number - EPOCH_SERIAL) * 86_400.0).round() * 1e6,
        19e6..22e6 => {
            return midnight(
                [whole / 10_000, whole / 100 % 100, whole % 100].map(|part| part as i16),
            );
        }
        1e8..1e10 => number * 1e6,
        1e11..1e13 => number * 1e3,
        1e14..1e16 => number,
        1e17..1e19 => number / 1e3,
        _ => return None,
    };
    Some(Time::from_micros(micros.round() as i64))
}

#[cfg(test)]
mod tests {
    use super::super::fields::Fault;
    use super::*;

    fn read(dates: &mut Dates, text: &str) -> Outcome<String> {
        let row = Row::from_iter([("at".into(), text.into())]);
        Ok(dates.field(&row, AT)?.unwrap().to_string())
    }

    #[test]
    fn spellings_agree() {
        let days = "2024-01-31|2024/1/31|31/01/2024|1/31/24|31.01.2024|31-Jan-24|January 31st, 2024|45322|20240131";
        let times = "2024-01-31 14:30|2024-01-31T20:00:00.000+05:30|2024-01-31T09:30:00-0500|1/31/2024 2:30 PM|\
                     Wed, 31 Jan 2024 14:30:00 GMT|1706711400|1706711400000|45322,604167";
        for (spellings, expected) in [
            (days, "2024-01-31T00:00:00Z"),
            (times, "2024-01-31T14:30:00Z"),
        ] {
            for spelling in spellings.split('|') {
                assert_eq!(
                    read(&mut Dates::default(), spelling).unwrap(),
                    expected,
                    "{spelling}"
                );
            }
        }
    }

    #[test]
    fn impossible_dates_are_damage() {
        for text in [
            "2024-02-30",
            "31/31/2024",
            "soon",
            "12",
            "2024-01-31 25:00",
            "inf",
            "3/4",
            "é-é-é",
        ] {
            assert!(
                matches!(read(&mut Dates::default(), text), Err(Fault::Damaged(_))),
                "{text}"
            );
        }
    }

    #[test]
    fn the_order_is_told_or_shown_and_never_guessed() {
        assert_eq!(
            read(&mut Dates::new(Some(false)), "03/04/2024").unwrap(),
            "2024-03-04T00:00:00Z"
        );
        let dates = &mut Dates::default();
        assert!(matches!(read(dates, "03/04/2024"), Err(Fault::Fatal(_))));
        read(dates, "13/04/2024").unwrap();
        assert_eq!(read(dates, "03/04/2024").unwrap(), "2024-04-03T00:00:00Z");
        read(dates, "04/13/2024").unwrap();
        assert!(matches!(read(dates, "03/04/2024"), Err(Fault::Fatal(_))));
    }
}
