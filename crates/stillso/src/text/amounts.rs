//! How much, and of what?
//!
//! The spellings of a unit fold to one name. Units are never converted: 1 g and 1000 mg stay different.

use super::numbers::{self, Decimal};
use super::scan::Scan;

/// A unit's name, then its other spellings. "Pounds" may be money or weight, so it folds with neither.
const UNITS: &[&str] = &[
    "% percent pct",
    "ms msec millisecond milliseconds",
    "s sec secs second seconds",
    "min mins minute minutes",
    "h hr hrs hour hours",
    "day d days",
    "week wk wks weeks",
    "month mo months",
    "year yr yrs years",
    "mcg ug µg μg microgram micrograms",
    "mg milligram milligrams",
    "g gram grams",
    "kg kgs kilo kilos kilogram kilograms",
    "lb lbs",
    "pound pounds",
    "oz ounce ounces",
    "ml millilitre millilitres milliliter milliliters",
    "l litre litres liter liters",
    "mm millimetre millimetres millimeter millimeters",
    "cm centimetre centimetres centimeter centimeters",
    "m metre metres meter meters",
    "km kilometre kilometres kilometer kilometers",
    "inch inches",
    "ft foot feet",
    "mi mile miles",
    "byte bytes",
    "kB kilobyte kilobytes",
    "MB megabyte megabytes",
    "GB gig gigs gigabyte gigabytes",
    "TB terabyte terabytes",
    "KiB",
    "MiB",
    "GiB",
    "TiB",
    "Hz",
    "kHz",
    "MHz",
    "GHz",
    "IU",
    "kcal",
    "bpm",
    "mph",
    "px",
    "rps",
    "qps",
    "°C celsius",
    "°F fahrenheit",
    "degree degrees °",
];
const CURRENCIES: &[&str] = &[
    "USD $ dollar dollars bucks",
    "EUR € euro euros",
    "GBP £ quid",
    "JPY yen",
    "CNY yuan rmb",
    "INR ₹",
    "KRW ₩",
    "¥",
    "CAD",
    "AUD",
    "NZD",
    "CHF",
    "SEK",
    "NOK",
    "DKK",
    "PLN",
    "BRL",
    "MXN",
    "SGD",
    "HKD",
    "ZAR",
];

pub(super) struct Amount {
    pub number: Decimal,
    /// Nothing for a plain number.
    pub unit: Option<String>,
    pub is_money: bool,
    /// False if more words follow, as in "20 mg with food".
    pub is_whole: bool,
}

/// The amount that `value` begins with.
pub(super) fn leading(value: &str) -> Option<Amount> {
    let scan = Scan::new(value);
    let mut words = scan.words();
    let mut written: Vec<&str> = (0..words.len()).map(|index| scan.written(index)).collect();
    let is_negative = matches!(words.first(), Some(&("-" | "−" | "minus")));
    let mut at = usize::from(is_negative);
    let mut currency = words.get(at).and_then(|word| fold(CURRENCIES, word));
    at += usize::from(currency.is_some());

    // "20mg" is read as "20 mg".
    let first = *words.get(at)?;
    let digits = first.find(char::is_alphabetic).filter(|&digits| digits > 0);
    if let Some(digits) = digits {
        let original = written[at];
        words.splice(at..=at, [&first[..digits], &first[digits..]]);
        written.splice(at..=at, [&original[..digits], &original[digits..]]);
    }
    let (mut number, used) = numbers::leading(&words[at..])?;
    at += used;
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    if let Some(factor) = multiplier(
        word(at),
        currency.is_some() || fold(CURRENCIES, word(at + 1)).is_some(),
    ) {
        number = number.times(factor)?;
        at += 1;
    }
    if let Some(named) = fold(CURRENCIES, word(at)) {
        currency = Some(named);
        at += 1;
    }
    let mut unit = currency.map(str::to_owned);
    if unit.is_none() && at < words.len() {
        let is_alone = digits.is_none()
            && (at + 1 == words.len() || matches!(word(at + 1), "/" | "per" | "a" | "an"));
        let (name, used) = unit_of(&written[at..], is_alone)?;
        unit = Some(name);
        at += used;
    }
    if let (Some(unit), ["/" | "per" | "a" | "an", per]) = (&mut unit, &words[at..]) {
        *unit = format!("{unit}/{}", fold(UNITS, per).unwrap_or(per));
        at += 2;
    }
    let number = number.times(if is_negative { -1 } else { 1 })?;
    Some(Amount {
        number,
        unit,
        is_money: currency.is_some(),
        is_whole: at == words.len(),
    })
}

fn multiplier(word: &str, is_money: bool) -> Option<i64> {
    match word {
        "k" => Some(1_000),
        "m" | "mn" if is_money => Some(1_000_000),
        "b" | "bn" if is_money => Some(1_000_000_000),
        _ => None,
    }
}

/// A known unit, or a lone lower-case noun as in "40 deals". Capitals mark a name: "12 Main", "3M".
fn unit_of(written: &[&str], is_alone: bool) -> Option<(String, usize)> {
    match *written {
        ["°" | "degrees", scale @ ("C" | "c" | "F" | "f"), ..] => {
            Some((format!("°{}", scale.to_uppercase()), 2))
        }
        ["per", "cent", ..] => Some(("%".into(), 2)),
        // Here the letter case is the meaning: these are bits.
        [bits @ ("Kb" | "Mb" | "Gb" | "Tb"), ..] => Some((bits.into(), 1)),
        ["M" | "G" | "D" | "S" | "H", ..] | [] => None,
        [word, ..] => {
            let is_noun = is_alone
                && word.chars().all(char::is_lowercase)
                && numbers::spelled(&[word]).is_none();
            fold(UNITS, word)
                .or(is_noun.then_some(word))
                .map(|name| (name.into(), 1))
        }
    }
}

fn fold(table: &[&'static str], word: &str) -> Option<&'static str> {
    table
        .iter()
        .find(|row| {
            row.split(' ')
                .any(|spelling| spelling.eq_ignore_ascii_case(word))
        })?
        .split(' ')
        .next()
}
