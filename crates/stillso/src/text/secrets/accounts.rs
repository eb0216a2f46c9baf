//! Is this the number of a payment card, or of a bank account?
//!
//! Both carry a checksum. One run of digits in ten passes a card's by chance, so it must also start as a network's
//! numbers do, and not be called something else.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::pattern;

/// The fewest digits in either.
const FEWEST_DIGITS: usize = 10;
/// How many bytes before a number may say what it is.
const LABEL: usize = 24;

static CARD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:\d{14,16}|\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5})\b"));
static IBAN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b[a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?[a-z\d]{1,4})?\b"));

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    if text.bytes().filter(u8::is_ascii_digit).count() < FEWEST_DIGITS {
        return Vec::new();
    }
    let cards = CARD.find_iter(text.as_bytes()).map(|found| found.range());
    let ibans = IBAN.find_iter(text.as_bytes());
    cards
        .filter(|range| is_card(text, range))
        .chain(ibans.filter_map(|found| iban(text, found.range())))
        .collect()
}

fn is_card(text: &str, range: &Range<usize>) -> bool {
    let digits = text[range.clone()].replace([' ', '-'], "");
    let start: u32 = digits[..4].parse().unwrap_or_default();
    let is_a_networks = match digits.len() {
        16 => {
            matches!(start, 2200..=2720 | 3528..=3589 | 4000..=5599 | 6011 | 6200..=6299 | 6440..=6599)
        }
        15 => matches!(start / 100, 34 | 37),
        _ => matches!(start / 100, 30 | 36 | 38),
    };
    let before = &text[text.ceil_char_boundary(range.start.saturating_sub(LABEL))..range.start];
    let label = before.to_lowercase();
    let is_called = |names: &[&str]| names.iter().any(|name| label.contains(name));
    let is_something_else = before.ends_with(['.', '/', '-'])
        || is_called(&[
            "order", "invoice", "tracking", "serial", "id\"", "id:", "id=", " id ",
        ]) && !is_called(&["card", "visa", "amex"]);
    is_a_networks && !is_something_else && luhn3::decimal::valid(digits.as_bytes())
}

/// The pattern may run on into the words after the number, so those are dropped one by one.
fn iban(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let written = &text[range.clone()];
    let ends = written.match_indices(' ').map(|(at, _)| at);
    let is_valid = |end: &usize| {
        let plain = written[..*end].replace(' ', "").to_ascii_uppercase();
        plain.parse::<iban::Iban>().is_ok()
    };
    let end = ends.chain([written.len()]).rfind(is_valid)?;
    Some(range.start..range.start + end)
}
