//! What kind of value is this, and when are two spellings the same value?
//!
//! A normal form exists only if the whole value was understood, so equal forms never hide a difference.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::scan::{Scan, is_digits};
use super::{amounts, dates, numbers};
use crate::model::Time;

/// Anything longer is prose, and is not worth scanning.
const LONGEST: usize = 200;
/// How many digits a telephone number has: from a local one to the longest international one.
const PHONE_DIGITS: std::ops::RangeInclusive<usize> = 7..=15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Date,
    Clock,
    Number,
    Money,
    Quantity,
    Version,
    Email,
    Url,
    Phone,
    Words,
}

/// The kind of `value`. This is looser than [`normalize`]: "9am PST" is a clock time with no normal form.
pub(crate) fn shape(value: &str) -> Shape {
    let value = tidy(value);
    match value {
        _ if is_url(value) => Shape::Url,
        _ if value.len() > LONGEST => Shape::Words,
        _ if is_email(value) => Shape::Email,
        _ if is_digits(value) => Shape::Number,
        _ if clock(value).is_some() => Shape::Clock,
        _ if is_date(value) => Shape::Date,
        _ if is_phone(value) => Shape::Phone,
        _ if is_version(value) => Shape::Version,
        _ => match amounts::leading(value) {
            Some(amount) if amount.is_money => Shape::Money,
            Some(amount) if amount.unit.is_some() => Shape::Quantity,
            Some(_) => Shape::Number,
            None if is_host(value.split('/').next().unwrap_or_default()) && value.contains('/') => {
                Shape::Url
            }
            None => Shape::Words,
        },
    }
}

/// The form in which `value` is compared. A date with no year is the one nearest to `now`.
pub(crate) fn normalize(value: &str, now: Time, zone: &TimeZone) -> Option<Value> {
    let value = tidy(value);
    match shape(value) {
        Shape::Clock => clock(value)
            .filter(|(_, is_whole)| *is_whole)
            .map(|(time, _)| time.into()),
        Shape::Date if value.len() > "2026-03-03".len() && value.parse::<Time>().is_ok() => {
            Some(json!(value.parse::<Time>().ok()?))
        }
        // These are as likely to be somebody's name.
        Shape::Date
            if ["april", "may", "june", "august"]
                .iter()
                .any(|name| value.eq_ignore_ascii_case(name)) =>
        {
            None
        }
        // A time with no offset is more than its date.
        Shape::Date if value.contains(':') => None,
        Shape::Date => dates::leading(value, now.date(zone))
            .filter(|(_, rest)| rest.is_empty())?
            .0
            .iso()
            .map(Value::from),
        Shape::Number | Shape::Money | Shape::Quantity => {
            let amount = amounts::leading(value).filter(|amount| amount.is_whole)?;
            let number = amount.number.to_json()?;
            Some(match amount.unit {
                Some(unit) => json!({"amount": number, "unit": unit}),
                None => number,
            })
        }
        _ => None,
    }
}

fn tidy(value: &str) -> &str {
    let value = value.trim();
    value.strip_suffix('.').unwrap_or(value)
}

/// The time of day as "09:00", and whether that is all of `value`, which may go on with a zone.
fn clock(value: &str) -> Option<(String, bool)> {
    let lower = value
        .to_ascii_lowercase()
        .replace("a.m", "am")
        .replace("p.m", "pm")
        .replace("m.", "m");
    let spaced = lower
        .replace("am", " am")
        .replace("pm", " pm")
        .replace(['\'', '’'], "");
    let scan = Scan::new(spaced.strip_prefix("at ").unwrap_or(&spaced));
    let words = scan.words();
    let (digits, rest) = match words[..] {
        ["noon" | "midday", ref rest @ ..] => ("12:00".to_owned(), rest),
        ["midnight", ref rest @ ..] => ("0:00".to_owned(), rest),
        [first, ref rest @ ..] => (
            numbers::spelled(&[first]).map_or(first.to_owned(), |(hour, _)| hour.to_string()),
            rest,
        ),
        [] => return None,
    };
    let (marker, rest) = match rest {
        [marker @ ("am" | "pm" | "oclock"), rest @ ..] => (*marker, rest),
        _ if digits.contains(':') => ("", rest),
        _ => return None,
    };
    let mut parts = digits.split([':', '.']);
    let hour: u8 = parts.next().filter(|hour| hour.len() <= 2)?.parse().ok()?;
    let sixtieths = |part: &str| {
        part.parse::<u8>()
            .ok()
            .filter(|&number| part.len() == 2 && number < 60)
    };
    let minute = parts.next().map_or(Some(0), sixtieths)?;
    let second = parts.next().map_or(Some(0), sixtieths)?;
    let hour = match (marker, hour) {
        ("am", 1..=12) => hour % 12,
        ("pm", 1..=12) => hour % 12 + 12,
        ("" | "oclock", 0..=23) => hour,
        _ => return None,
    };
    let is_zone =
        |word: &str| matches!(word, "utc" | "sharp") || (word.len() <= 4 && word.ends_with('t'));
    let seconds = if second > 0 {
        format!(":{second:02}")
    } else {
        String::new()
    };
    (parts.next().is_none() && rest.iter().all(|word| is_zone(word)))
        .then(|| (format!("{hour:02}:{minute:02}{seconds}"), rest.is_empty()))
}

fn is_date(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    if matches!(lower.as_str(), "jan" | "sun" | "mar" | "spring") {
        return false;
    }
    let recurring = lower
        .strip_prefix("every ")
        .or_else(|| lower.strip_suffix('s').filter(|day| day.ends_with("day")));
    let named = dates::leading(recurring.unwrap_or(value), Date::constant(2000, 1, 1));
    let is_time_of_day = |rest: &str| {
        matches!(rest, "" | "morning" | "afternoon" | "evening" | "night")
            || rest.strip_prefix("at ").is_some_and(is_digits)
            || clock(rest.trim_start_matches([',', ' '])).is_some()
    };
    let lengths: Vec<usize> = value
        .split(['/', '-'])
        .map(|part| if is_digits(part) { part.len() } else { 0 })
        .collect();
    named.is_some_and(|(_, rest)| is_time_of_day(rest))
        || matches!(lengths[..], [1 | 2, 1 | 2, 2 | 4])
}

/// "v2", "1.2.3", "2.0-rc1", or "1.10", which as a number would equal "1.1".
fn is_version(value: &str) -> bool {
    let prefixed = ["version ", "Version ", "v", "V"]
        .iter()
        .find_map(|prefix| value.strip_prefix(prefix));
    let rest = prefixed.unwrap_or(value);
    let (core, label) = rest.split_once(['-', '+']).unwrap_or((rest, ""));
    let parts: Vec<&str> = core.split('.').collect();
    let is_numbered = parts
        .iter()
        .enumerate()
        .all(|(index, part)| is_digits(part) || (index > 0 && *part == "x"));
    let is_no_number = match parts[..] {
        [_] => false,
        [_, minor] => {
            minor == "x"
                || (minor.len() > 1 && minor.ends_with('0'))
                || label.starts_with(char::is_alphabetic)
        }
        _ => true,
    };
    is_numbered && !label.contains(' ') && (prefixed.is_some() || is_no_number)
}

fn is_phone(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let rest = value.strip_prefix('+').unwrap_or(value);
    let groups: Vec<usize> = rest.split('.').map(str::len).collect();
    PHONE_DIGITS.contains(&digits)
        && rest
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b" -().".contains(&byte))
        && !rest.starts_with('-')
        && (groups.len() == 1 || groups == [3, 3, 4])
}

fn is_email(value: &str) -> bool {
    value
        .split_once('@')
        .is_some_and(|(name, host)| !name.is_empty() && !name.contains(' ') && is_host(host))
}

/// A bare name needs a well-known ending, or "Node.js" and "main.rs" would be addresses.
fn is_url(value: &str) -> bool {
    let is_scheme = |scheme: &str| {
        !scheme.is_empty()
            && scheme
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'+')
    };
    let is_known = value.starts_with("www.")
        || [".com", ".org", ".net", ".io", ".dev", ".edu", ".gov"]
            .iter()
            .any(|end| value.ends_with(end));
    !value.contains(char::is_whitespace)
        && (value
            .split_once("://")
            .is_some_and(|(scheme, _)| is_scheme(scheme))
            || (is_known && is_host(value)))
}

fn is_host(host: &str) -> bool {
    host.contains('.')
        && host.split('.').all(|label| {
            !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-')
        })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn normal(value: &str) -> Option<Value> {
        normalize(
            value,
            "2026-03-10T12:00:00Z".parse().unwrap(),
            &TimeZone::UTC,
        )
    }

    #[test]
    fn tells_shapes_apart() {
        for (expected, values) in [
            (
                Shape::Date,
                "Thursday|April 14|March|2026-03-03|next week|Fridays|Friday at 3pm|01/02/2024",
            ),
            (
                Shape::Clock,
                "10:30|9am|noon|9 p.m.|nine o'clock|9:30 AM PST",
            ),
            (
                Shape::Number,
                "9|two|1,000|-3.5|2019|02134|5k|twenty-five|3.14159265",
            ),
            (Shape::Money, "$5,000|20 euros|USD 30|£1.5m|$20/month"),
            (
                Shape::Quantity,
                "20 mg|30 seconds|40 deals|5%|16GB|20mg with food|2000 users",
            ),
            (Shape::Version, "v2|1.10|3.12.1|2.0-rc1|18.x"),
            (Shape::Email, "kit@example.org"),
            (
                Shape::Url,
                "https://example.org/a|example.org|example.ee/docs",
            ),
            (Shape::Phone, "+372 5555 0142|(555) 010-0142|555-0142"),
            (
                Shape::Words,
                "Lisbon|Node.js|12 Main Street|One Direction|3M|1password|3rd|April Jones|Spring|青禾书店|",
            ),
        ] {
            for value in values.split('|') {
                assert_eq!(shape(value), expected, "{value}");
            }
        }
    }

    #[test]
    fn spellings_of_one_value_agree() {
        for (expected, values) in [
            (json!(1000), "1,000|1000|one thousand|a thousand|1k|1000.0"),
            (json!(2125), "two thousand one hundred and twenty-five"),
            (json!(1_500_000), "1.5 million"),
            (json!(-2.5), "-2.5"),
            (json!(9_007_199_254_740_993_u64), "9007199254740993"),
            (
                json!("2026-03-03"),
                "March 3|the 3rd of March 2026|2026-03-03|a week ago",
            ),
            (json!("2026-03"), "March 2026|this month|2026-03"),
            (json!("2026-03-03T07:00:00Z"), "2026-03-03T09:00:00+02:00"),
            (json!("09:00"), "9am|9:00|09:00|9 A.M.|nine o'clock"),
            (json!("00:30"), "12:30am|12.30 am"),
            (json!("12:00"), "noon|12pm"),
            (
                json!({"amount": 5000, "unit": "USD"}),
                "$5,000|$5k|5000 dollars|USD 5,000.00|five thousand bucks",
            ),
            (
                json!({"amount": 20, "unit": "mg"}),
                "20 mg|20mg|twenty milligrams|20.0 MG",
            ),
            (
                json!({"amount": 20, "unit": "EUR/month"}),
                "€20/mo|20 euros a month",
            ),
            (json!({"amount": 40, "unit": "deals"}), "40 deals"),
        ] {
            for value in values.split('|') {
                assert_eq!(normal(value).as_ref(), Some(&expected), "{value}");
            }
        }
    }

    #[test]
    fn what_is_not_wholly_understood_has_no_normal_form() {
        let values = "007|1.10|1.2.3|1,00|nine thirty|20 mg with food|9am PST|25:00|13pm|01/02/2024|February 30|April|\
                      Friday at 3pm|2026-03-03T09:00|99999999999999999999999|0.12345678901234567891|next week";
        for value in values.split('|') {
            assert_eq!(normal(value), None, "{value}");
        }
        for (one, other) in [("1 g", "1000 mg"), ("5 Mb", "5 MB"), ("$5", "$5 CAD")] {
            assert_ne!(normal(one), normal(other));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn only_measurable_shapes_have_normal_forms(value in "([0-9 .,:/$€µ青kv-]|am|mg|two |hundred |May |per ){0,8}") {
            let is_measurable = matches!(shape(&value), Shape::Date | Shape::Clock | Shape::Number | Shape::Money | Shape::Quantity);
            prop_assert!(normal(&value).is_none() || is_measurable);
        }
    }
}
