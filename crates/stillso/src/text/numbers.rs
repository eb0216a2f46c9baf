//! Which number do these digits or words spell?
//!
//! Numbers are exact. One that JSON would round has no JSON form, so two numbers never compare equal by accident.

use serde_json::Value;

use super::terms::plain;

use super::scan::is_digits;

/// `digits`, with the decimal point `places` from the right.
#[derive(Clone, Copy)]
pub(super) struct Decimal {
    digits: i128,
    places: u32,
}

impl Decimal {
    /// Reads "12", "1,000" or "2.50". Leading zeros make a code, not a number.
    pub fn parse(word: &str) -> Option<Self> {
        let (whole, fraction) = word
            .split_once('.')
            .map_or((word, None), |(whole, fraction)| (whole, Some(fraction)));
        let mut groups = whole.split(',');
        let first = groups.next().filter(|first| is_digits(first))?;
        let is_grouped =
            groups.all(|group| first.len() <= 3 && group.len() == 3 && is_digits(group));
        if !is_grouped
            || (whole.starts_with('0') && whole.len() > 1)
            || !fraction.is_none_or(is_digits)
        {
            return None;
        }
        let digits = word.replace([',', '.'], "").parse().ok()?;
        Some(Self {
            digits,
            places: fraction.map_or(0, str::len).try_into().ok()?,
        })
    }

    pub fn times(self, factor: i64) -> Option<Self> {
        Some(Self {
            digits: self.digits.checked_mul(factor.into())?,
            ..self
        })
    }

    pub fn to_json(mut self) -> Option<Value> {
        while self.places > 0 && self.digits % 10 == 0 {
            self = Self {
                digits: self.digits / 10,
                places: self.places - 1,
            };
        }
        if self.places == 0 {
            return serde_json::Number::from_i128(self.digits).map(Value::Number);
        }
        let real: f64 = format!("{}e-{}", self.digits, self.places).parse().ok()?;
        (self.digits.unsigned_abs() < 10u128.pow(f64::DIGITS) && real.is_normal())
            .then(|| real.into())
    }
}

/// The number that `words` begin with, and how many of them it takes.
pub(super) fn leading(words: &[&str]) -> Option<(Decimal, usize)> {
    let Some(number) = Decimal::parse(words.first()?) else {
        return spelled(words).map(|(number, used)| {
            (
                Decimal {
                    digits: number.into(),
                    places: 0,
                },
                used,
            )
        });
    };
    match words.get(1).and_then(|word| scale(word)) {
        Some(factor) => Some((number.times(factor)?, 2)),
        None => Some((number, 1)),
    }
}

/// A whole number in words, such as "two thousand and twenty-five".
pub(super) fn spelled(words: &[&str]) -> Option<(i64, usize)> {
    let (mut total, mut used, mut ceiling) = (0, 0, i64::MAX);
    loop {
        let start = used + usize::from(used > 0 && words.get(used) == Some(&"and"));
        let Some((group, length)) = below_thousand(&words[start..]) else {
            break;
        };
        let factor = words.get(start + length).and_then(|word| scale(word));
        if group * factor.unwrap_or(1) >= ceiling {
            break;
        }
        total += group * factor.unwrap_or(1);
        used = start + length + usize::from(factor.is_some());
        match factor {
            Some(factor) if factor >= 1000 && group > 0 => ceiling = factor,
            _ => break,
        }
    }
    (used > 0).then_some((total, used))
}

fn below_thousand(words: &[&str]) -> Option<(i64, usize)> {
    let (first, used) = match words {
        ["a", next, ..] if scale(next).is_some() => (1, 1),
        _ => below_hundred(words)?,
    };
    let rest = match &words[used..] {
        ["hundred", "and", rest @ ..] => {
            below_hundred(rest).map(|(number, length)| (number, length + 1))
        }
        ["hundred", rest @ ..] => below_hundred(rest),
        _ => return Some((first, used)),
    };
    let (rest, length) = rest.unwrap_or((0, 0));
    Some((first * 100 + rest, used + 1 + length))
}

fn below_hundred(words: &[&str]) -> Option<(i64, usize)> {
    let first = small(words.first()?)?;
    let at = 1 + usize::from(words.get(1) == Some(&"-"));
    match words.get(at).and_then(|word| small(word)) {
        Some(ones @ 1..=9) if first >= 20 => Some((first + ones, at + 1)),
        _ => Some((first, 1)),
    }
}

fn small(word: &str) -> Option<i64> {
    const ONES: [&str; 20] = [
        "zero",
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "eleven",
        "twelve",
        "thirteen",
        "fourteen",
        "fifteen",
        "sixteen",
        "seventeen",
        "eighteen",
        "nineteen",
    ];
    const TENS: [&str; 8] = [
        "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
    ];
    let mut named = ONES
        .into_iter()
        .zip(0..)
        .chain(TENS.into_iter().zip((20..).step_by(10)));
    named.find_map(|(name, number)| (name == word).then_some(number))
}

fn scale(word: &str) -> Option<i64> {
    match word {
        "dozen" => Some(12),
        "hundred" => Some(100),
        "thousand" => Some(1_000),
        "million" => Some(1_000_000),
        "billion" => Some(1_000_000_000),
        "trillion" => Some(1_000_000_000_000),
        _ => None,
    }
}

/// Whether a text has a number, in digits or in words. "One" is more often a pronoun.
pub(crate) fn has_number(text: &str) -> bool {
    let is_spelled = |word| spelled(&[&plain(word)]).is_some_and(|(number, _)| number > 1);
    text.contains(char::is_numeric)
        || text
            .split(|letter: char| !letter.is_alphabetic())
            .any(is_spelled)
}
