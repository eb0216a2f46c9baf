//! Which days does the phrase that begins at this word name?
//!
//! Each rule looks a few words ahead, and gives the days with the index of the word after the phrase.
//! A word that is also a verb, a name or a plain number needs a cue, such as "in" or "since".

use jiff::civil::Date;

use super::Lean;
use super::calendar::{Days, Recurring, Unit, Which, month, weekday};
use crate::text::numbers;
use crate::text::scan::{Scan, is_digits};

type Found = Option<(Days, usize)>;

#[derive(Clone, Copy)]
pub(super) struct Phrases<'a> {
    pub scan: &'a Scan<'a>,
    pub words: &'a [&'a str],
    pub today: Date,
    pub lean: Lean,
}

impl<'a> Phrases<'a> {
    pub fn read(&self, at: usize, cued: bool) -> Found {
        self.part_of(at)
            .or_else(|| self.offset_from(at))
            .or_else(|| self.simple(at, cued))
    }

    pub fn word(&self, at: usize) -> &'a str {
        self.words.get(at).copied().unwrap_or_default()
    }

    fn rest(&self, at: usize) -> &'a [&'a str] {
        self.words.get(at..).unwrap_or_default()
    }

    fn skip(&self, at: usize, optional: &[&str]) -> usize {
        at + usize::from(optional.contains(&self.word(at)))
    }

    fn simple(&self, at: usize, cued: bool) -> Found {
        self.named_day(at)
            .or_else(|| self.counted(at))
            .or_else(|| self.rolling(at))
            .or_else(|| self.last_or_next(at))
            .or_else(|| self.on_weekday(at, cued))
            .or_else(|| self.date(at, cued))
            .or_else(|| self.months(at, cued))
            .or_else(|| self.bare_year(at, cued))
    }

    /// "The first week of June", "early 2020", "the end of the month".
    fn part_of(&self, at: usize) -> Found {
        let (part, next) = match self.rest(at) {
            [_, "week" | "weekend", "of" | "in", ..] => (self.word(at), at + 3),
            [part @ ("beginning" | "start" | "middle" | "end"), "of", ..] => (*part, at + 2),
            [part @ ("early" | "mid" | "late"), ..] => (*part, self.skip(at + 1, &["-", "in"])),
            _ => return None,
        };
        let named = self.skip(next, &["the"]);
        let (whole, end) = match Unit::named(self.word(named)) {
            Some(unit) => (unit.around(self.today)?, named + 1),
            None => self.simple(named, true)?,
        };
        let third = if whole.length() >= 365 {
            Unit::Month.shift(whole.start, 4)
        } else {
            None
        };
        let third = third
            .map_or((whole.length() + 1) / 3, |end| {
                Days { end, ..whole }.length()
            })
            .max(1);
        let (skipped, length) = match part {
            "beginning" | "start" | "early" => (0, third),
            "middle" | "mid" => ((whole.length() - third) / 2, third),
            "end" | "late" => (whole.length() - third, third),
            "last" | "final" => (whole.length() - 7, 7),
            _ => (i64::from(ordinal(part).filter(|&nth| nth <= 4)? - 1) * 7, 7),
        };
        let days = Days::new(Unit::Day.shift(whole.start, skipped)?, length, Unit::Day)?;
        if self.word(at + 1) != "weekend" {
            return Some((days, end));
        }
        Some((
            Recurring::named("weekend")?.pick(Unit::Day.shift(days.start, -1)?, Which::Next)?,
            end,
        ))
    }

    /// "The day after tomorrow", "two weeks from now", "the Friday before 8 May".
    fn offset_from(&self, at: usize) -> Found {
        let (count, name) = self.count(at).unwrap_or((1, at));
        let is_before = match self.word(name + 1) {
            "before" => true,
            "after" => false,
            // "30 days from Monday" is an offset, but "three days a week from Monday" gives a start.
            "from" if matches!(self.word(name + 2), "now" | "today" | "tomorrow") && name > at => {
                false
            }
            _ => return None,
        };
        let (base, end) = match self.word(name + 2) {
            "now" => (Days::day(self.today)?, name + 3),
            _ => self.simple(name + 2, true)?,
        };
        let edge = if is_before {
            base.start
        } else {
            Unit::Day.shift(base.end, -1)?
        };
        let Some(unit) = Unit::named(self.word(name)) else {
            let which = if is_before { Which::Last } else { Which::Next };
            return Some((Recurring::named(self.word(name))?.pick(edge, which)?, end));
        };
        let days = match (name > at, is_before) {
            (true, _) => Days::day(unit.shift(edge, if is_before { -count } else { count })?),
            (false, true) => Days::new(unit.shift(edge, -1)?, 1, unit),
            (false, false) => Days::new(base.end, 1, unit),
        };
        Some((days?, end))
    }

    fn named_day(&self, at: usize) -> Found {
        let (offset, length) = match self.rest(at) {
            ["today" | "tonight", ..] => (0, 1),
            ["this", "morning" | "afternoon" | "evening", ..] => (0, 2),
            ["yesterday", ..] => (-1, 1),
            ["last", "night", ..] => (-1, 2),
            ["tomorrow" | "tmrw", ..] => (1, 1),
            _ => return None,
        };
        Some((
            Days::day(Unit::Day.shift(self.today, offset)?)?,
            at + length,
        ))
    }

    /// "Two weeks ago" and "in 3 days" are days. "Two years ago" is as vague as its unit.
    fn counted(&self, at: usize) -> Found {
        let is_ahead = self.word(at) == "in";
        let (count, name) = self.count(at + usize::from(is_ahead))?;
        let unit = Unit::named(self.word(name))?;
        match (is_ahead, matches!(self.word(name + 1), "ago" | "back")) {
            (true, false) => Some((Days::day(unit.shift(self.today, count)?)?, name + 1)),
            (false, true) => {
                let precision = if matches!(unit, Unit::Week | Unit::Fortnight) {
                    Unit::Day
                } else {
                    unit
                };
                Some((precision.around(unit.shift(self.today, -count)?)?, name + 2))
            }
            _ => None,
        }
    }

    /// "The past week" and "the next 3 days" are measured from today, and include it.
    fn rolling(&self, at: usize) -> Found {
        let (count, name) = match self.word(at) {
            "past" => self.count(at + 1).unwrap_or((1, at + 1)),
            "last" | "next" => self.count(at + 1)?,
            _ => return None,
        };
        let far = Unit::named(self.word(name))?.shift(
            self.today,
            if self.word(at) == "next" {
                count
            } else {
                -count
            },
        )?;
        Some((
            Days {
                start: far.min(self.today),
                end: far.max(self.today).tomorrow().ok()?,
            },
            name + 1,
        ))
    }

    fn last_or_next(&self, at: usize) -> Found {
        let (step, which, name) = match self.rest(at) {
            ["this", "past", ..] => (-1, Which::Last, at + 2),
            ["this", "coming", ..] => (1, Which::Next, at + 2),
            ["last", ..] => (-1, Which::Last, at + 1),
            ["next" | "coming", ..] => (1, Which::Next, at + 1),
            ["this", "may" | "march", ..] if !self.scan.is_capitalised(at + 1) => return None,
            ["this", ..] => (0, Which::Leaning(self.lean), at + 1),
            _ => return None,
        };
        let days = match Unit::named(self.word(name)) {
            // "My last day" and "the last years" name no date.
            Some(unit) if unit == Unit::Day || self.word(name).ends_with('s') => None,
            Some(unit) => unit.around(unit.shift(self.today, step)?),
            None => Recurring::named(self.word(name))?.pick(self.today, which),
        };
        let exact =
            weekday(self.word(name)).and_then(|_| self.date(self.skip(name + 1, &[","]), true));
        exact.or(Some((days?, name + 1)))
    }

    /// "Friday", "Friday next week", or a weekday before the date that settles it.
    fn on_weekday(&self, at: usize, cued: bool) -> Found {
        let day = Recurring::Weekly(weekday(self.word(at))?, 1);
        if let Some(found) = self.date(self.skip(self.skip(at + 1, &[","]), &["the"]), true) {
            return Some(found);
        }
        let next = self.skip(at + 1, &["of"]);
        if self.word(next + 1) == "week"
            && let Some((week, end)) = self.last_or_next(next)
        {
            return Some((day.pick(week.start, Which::Leaning(Lean::Future))?, end));
        }
        let follows_article = at > 0 && matches!(self.word(at - 1), "the" | "in");
        if (!cued || follows_article) && matches!(self.word(at), "mon" | "wed" | "sat" | "sun") {
            return None;
        }
        // Said on a Monday, "I start on Monday" is a week away.
        let which = if self.lean == Lean::Future {
            Which::Next
        } else {
            Which::Leaning(self.lean)
        };
        Some((day.pick(self.today, which)?, at + 1))
    }

    fn date(&self, at: usize, cued: bool) -> Found {
        if let Some(days) = numeric_date(self.word(at)) {
            return Some((days, at + 1));
        }
        if let Some(month) = month(self.word(at)) {
            let next = self.skip(self.after_month(at), &["the"]);
            let day = day_of_month(self.word(next))?;
            return self.in_its_year(Recurring::Date(month, day), next + 1);
        }
        let name = self.skip(at + 1, &["of", "-"]);
        let month = month(self.word(name))?;
        let day = day_of_month(self.word(at))
            .or_else(|| ordinal(self.word(at)).filter(|_| name > at + 1))?;
        let found = self.in_its_year(Recurring::Date(month, day), name + 1)?;
        let is_verb = self.is_verb(name) && name == at + 1 && found.1 == name + 1 && !cued;
        (!is_verb).then_some(found)
    }

    /// A month, a season or a quarter.
    fn months(&self, at: usize, cued: bool) -> Found {
        let name = self.word(at);
        let months = Recurring::named(name)?;
        let is_month = month(name).is_some();
        let next = if is_month {
            self.after_month(at)
        } else {
            at + 1
        };
        if let Some((year, end)) = self.year(next) {
            return Some((months.in_year(year)?, end));
        }
        let is_plain = is_month && name.len() > 6 || name == "july";
        // A day that the month does not have must not widen to the whole month.
        let has_day = is_month && day_of_month(self.word(next)).is_some();
        if !(cued || is_plain) || has_day || self.is_verb(at) || weekday(name).is_some() {
            return None;
        }
        Some((months.pick(self.today, Which::Leaning(self.lean))?, at + 1))
    }

    fn bare_year(&self, at: usize, cued: bool) -> Found {
        let year =
            four_digits(self.word(at)).filter(|year| cued && (1500..=2199).contains(year))?;
        let next = self.word(at + 1);
        let counts_things =
            next.len() > 3 && next.ends_with('s') && !self.scan.is_capitalised(at + 1);
        if counts_things
            || matches!(
                next,
                "ms" | "mb" | "gb" | "kb" | "mg" | "km" | "px" | "people" | "usd" | "%"
            )
        {
            return None;
        }
        Some((Days::months(year, 1, 12)?, at + 1))
    }

    fn in_its_year(&self, date: Recurring, at: usize) -> Found {
        match self.year(at) {
            Some((year, end)) => Some((date.in_year(year)?, end)),
            None => Some((date.pick(self.today, Which::Leaning(self.lean))?, at)),
        }
    }

    fn year(&self, at: usize) -> Option<(i16, usize)> {
        let at = self.skip(at, &[",", "of", "-"]);
        match self.rest(at) {
            ["last", "year", ..] => Some((self.today.year() - 1, at + 2)),
            ["this", "year", ..] => Some((self.today.year(), at + 2)),
            ["next", "year", ..] => Some((self.today.year() + 1, at + 2)),
            _ => four_digits(self.word(at))
                .filter(|year| (1000..=2999).contains(year))
                .map(|year| (year, at + 1)),
        }
    }

    /// The word after a month's name, past the full stop of an abbreviation.
    fn after_month(&self, at: usize) -> usize {
        let is_short =
            (self.word(at).len() == 3 && self.word(at) != "may") || self.word(at) == "sept";
        if is_short {
            self.skip(at + 1, &["."])
        } else {
            at + 1
        }
    }

    /// Whether this is the "may" of "logging in may fail".
    fn is_verb(&self, at: usize) -> bool {
        const AFTER_MONTH: [&str; 20] = [
            "i", "we", "he", "she", "they", "it", "my", "our", "the", "and", "but", "or", "so",
            "to", "for", "with", "at", "in", "when", "until",
        ];
        let next = self.word(at + 1);
        self.scan.written(at) == "may"
            && next.starts_with(char::is_alphabetic)
            && !AFTER_MONTH.contains(&next)
    }

    /// "3", "three", "a" or "a couple of", and the index after it.
    pub fn count(&self, at: usize) -> Option<(i64, usize)> {
        let vague = self.skip(at, &["a"]);
        match self.word(vague) {
            "couple" => return Some((2, self.skip(vague + 1, &["of"]))),
            "few" | "several" => return Some((3, vague + 1)),
            _ => {}
        }
        let word = self.word(at);
        if is_digits(word) {
            return word.parse::<i32>().ok().map(|count| (count.into(), at + 1));
        }
        let spelled = numbers::spelled(self.rest(at)).map(|(count, used)| (count, at + used));
        spelled.or_else(|| matches!(word, "a" | "an").then_some((1, at + 1)))
    }
}

/// "2024-03-03", "2024-03" or "25/12/2024". A day and a month that could swap places give nothing.
fn numeric_date(word: &str) -> Option<Days> {
    if !word.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let word = word
        .split_once('t')
        .filter(|(_, clock)| clock.contains(':'))
        .map_or(word, |(date, _)| date);
    let separator = word.chars().find(|c| matches!(c, '-' | '/' | '.'))?;
    let small = |part: &str| {
        part.parse::<i8>()
            .ok()
            .filter(|_| part.len() <= 2 && is_digits(part))
    };
    let year = |part: &str| four_digits(part).filter(|year| (1000..=2999).contains(year));
    match word.splitn(4, separator).collect::<Vec<_>>()[..] {
        [first, month] if separator == '-' && month.len() == 2 => {
            Days::months(year(first)?, small(month)?, 1)
        }
        // With full stops, the year first is how versions are written.
        [first, month, day] if first.len() == 4 && separator != '.' => {
            Days::date(year(first)?, small(month)?, small(day)?)
        }
        [first, second, last] => {
            let (first, second) = (small(first)?, small(second)?);
            let (month, day) = (first.min(second), first.max(second));
            Days::date(year(last)?, month, day).filter(|_| day > 12 || day == month)
        }
        _ => None,
    }
}

pub(super) fn four_digits(word: &str) -> Option<i16> {
    if word.len() == 4 && is_digits(word) {
        word.parse().ok()
    } else {
        None
    }
}

fn day_of_month(word: &str) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|suffix| word.strip_suffix(suffix))
        .unwrap_or(word);
    digits
        .parse()
        .ok()
        .filter(|day| digits.len() <= 2 && (1..=31).contains(day))
}

fn ordinal(word: &str) -> Option<i8> {
    const NAMES: [&str; 10] = [
        "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth",
        "tenth",
    ];
    let named = NAMES
        .into_iter()
        .zip(1..)
        .find_map(|(name, nth)| (name == word).then_some(nth));
    named.or_else(|| day_of_month(word).filter(|_| !is_digits(word)))
}
