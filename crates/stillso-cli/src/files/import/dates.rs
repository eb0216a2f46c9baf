//! Which instant does this field name?
//!
//! A date is cut into its day, clock and offset, and `jiff` reads each by the first format that fits. A time with
//! no offset is in UTC, so a file reads the same on every machine. Whether 03/04/2024 is in March or April is never
//! guessed: the user says, or the file's other dates show it.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::{self, Date};
use jiff::fmt::strtime;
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

/// Days that read one way only. A slash stands for any separator.
const DAYS: &[&str] = &[
    "%Y/%m/%d", "%Y/%b/%d", "%Y/%B/%d", "%d/%b/%Y", "%d/%B/%Y", "%d/%b/%y", "%d/%B/%y", "%b/%d/%Y",
    "%B/%d/%Y", "%b/%d/%y", "%B/%d/%y", "%Y/%m", "%Y/%b", "%Y/%B", "%m/%Y", "%b/%Y", "%B/%Y",
];
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d/%m/%y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m/%d/%y"];
const CLOCKS: &[&str] = &["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p"];

static PARTS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u)^ (?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)? (?<day>[-/.,\w\s]+?)
        (?: (?:t|,?\s+(?:at\s+)?) (?<clock>\d\d?:\d\d[\d:.,]*(?:\s*[ap]m)?) \s* (?:z|utc|gmt)?
            (?:(?<sign>[-+]) (?<hours>\d\d?) :? (?<minutes>\d\d)?)?
          | \s* (?:z|utc|gmt)? ) $";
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
        let time = if let Ok(number) = text.replace(',', ".").parse() {
            from_number(number)
        } else if let Ok(time) = text.parse() {
            Some(time)
        } else if let Some(parts) = PARTS.captures(&text) {
            self.day(&parts["day"])?
                .and_then(|day| instant(day, &parts))
        } else {
            None
        };
        time.map(Some).ok_or_else(|| {
            damaged(format!(
                "`{name}` is not a date such as 2024-03-31 or 2024-03-31T09:30Z"
            ))
        })
    }

    fn day(&mut self, written: &str) -> Outcome<Option<Date>> {
        let words = written
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        let text = words.map(plain).collect::<Vec<_>>().join("/");
        let (by_day, by_month) = (date(DAY_FIRST, &text), date(MONTH_FIRST, &text));
        let day_first = match (by_day, by_month, self.told) {
            (None, None, _) => return Ok(date(DAYS, &text)),
            (_, _, Some(told)) => told,
            _ if by_day == by_month => true,
            // Where dates are written with dots, the day comes first.
            (Some(_), Some(_), _) => self.settle(written.contains('.').then_some(true))?,
            _ => {
                self.seen_day_first |= by_day.is_some();
                self.seen_month_first |= by_month.is_some();
                by_day.is_some()
            }
        };
        Ok(if day_first { by_day } else { by_month })
    }

    /// Whether the day comes first in a date that reads both ways.
    fn settle(&mut self, custom: Option<bool>) -> Outcome<bool> {
        let order = self.order().or(custom);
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

/// A word of a date as strptime knows it.
fn plain(word: &str) -> &str {
    let number = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending));
    if word == "sept" {
        "sep"
    } else {
        number
            .filter(|number| number.parse::<u8>().is_ok())
            .unwrap_or(word)
    }
}

/// The day by the first format that fits. A month alone stands for its first day.
fn date(formats: &[&str], text: &str) -> Option<Date> {
    formats.iter().find_map(|format| {
        let parts = strtime::parse(format, text).ok()?;
        // `%Y` would take 24 for the year 24.
        let year = parts
            .year()
            .filter(|year| format.contains("%y") || text.contains(&format!("{year:04}")))?;
        Date::new(year, parts.month().unwrap_or(1), parts.day().unwrap_or(1)).ok()
    })
}

fn instant(day: Date, parts: &Captures) -> Option<Time> {
    let part = |name, absent| parts.name(name).map_or(absent, |part| part.as_str());
    let clock = part("clock", "0:00").replace(',', ".");
    let clock = CLOCKS
        .iter()
        .find_map(|format| civil::Time::strptime(format, &clock).ok())?;
    let offset = format!(
        "{}{:0>2}{}",
        part("sign", "+"),
        part("hours", "0"),
        part("minutes", "00")
    );
    strtime::parse("%z", offset)
        .ok()?
        .offset()?
        .to_timestamp(day.to_datetime(clock))
        .ok()
        .map(Time::from)
}

/// Each way of counting has a range of its own for the years that records are from.
fn from_number(number: f64) -> Option<Time> {
    const YEARS: Range<f64> = 1900.0..2200.0;
    /// The same years, as in 20240131.
    const PACKED_DAYS: Range<f64> = 19e6..22e6;
    /// A spreadsheet's days, from 1927 to 2173, and its number for 1970-01-01.
    const SERIALS: Range<f64> = 1e4..1e5;
    const EPOCH_SERIAL: f64 = 25_569.0;
    /// Unix time from 1973 to 2286, which may also be in thousandths, millionths or billionths.
    const SECONDS: Range<f64> = 1e8..1e10;
    let micros = if SERIALS.contains(&number) {
        ((number - EPOCH_SERIAL) * 86_400.0).round() * 1e6
    } else if YEARS.contains(&number) || PACKED_DAYS.contains(&number) {
        let midnight = date(&["%Y", "%Y%m%d"], &number.to_string())?.into();
        return Offset::UTC.to_timestamp(midnight).ok().map(Time::from);
    } else {
        let per_second = [1.0, 1e3, 1e6, 1e9]
            .into_iter()
            .find(|unit| SECONDS.contains(&(number / unit)))?;
        if per_second > 1e6 {
            number / 1e3
        } else {
            number * (1e6 / per_second)
        }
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
    fn rarer_spellings_are_read() {
        let cases = [
            ("Sept. 3rd 2024 at 12:05am", "2024-09-03T00:05:00Z"),
            ("Saturday, 3 August 2024 9:30 GMT+2", "2024-08-03T07:30:00Z"),
            ("2024-01-31 14:30:00,25 UTC", "2024-01-31T14:30:00.25Z"),
            ("March 2024", "2024-03-01T00:00:00Z"),
            ("2024", "2024-01-01T00:00:00Z"),
        ];
        for (spelling, expected) in cases {
            assert_eq!(
                read(&mut Dates::default(), spelling).unwrap(),
                expected,
                "{spelling}"
            );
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
