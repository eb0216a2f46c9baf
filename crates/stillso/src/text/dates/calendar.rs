//! Which days make up a week, a month or a season, and which of them is meant?
//!
//! Weeks begin on Monday. Seasons are the northern meteorological ones, and a winter belongs to the
//! year in which it begins. Arithmetic that leaves the calendar gives nothing.

use jiff::Span;
use jiff::civil::Date;

use super::Lean;

/// A run of whole days. `end` is the first day after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Days {
    pub start: Date,
    pub end: Date,
}

impl Days {
    pub(super) fn new(start: Date, count: i64, unit: Unit) -> Option<Self> {
        Some(Self {
            start,
            end: unit.shift(start, count)?,
        })
    }

    pub(super) fn day(date: Date) -> Option<Self> {
        Self::new(date, 1, Unit::Day)
    }

    pub(super) fn date(year: i16, month: i8, day: i8) -> Option<Self> {
        Self::day(Date::new(year, month, day).ok()?)
    }

    pub(super) fn months(year: i16, first: i8, count: i64) -> Option<Self> {
        Self::new(Date::new(year, first, 1).ok()?, count, Unit::Month)
    }

    pub(super) fn length(self) -> i64 {
        days_between(self.start, self.end)
    }

    /// "2026-03-03" for a day and "2026-03" for a month.
    pub fn iso(self) -> Option<String> {
        if self.length() == 1 {
            return Some(self.start.to_string());
        }
        (Unit::Month.around(self.start)? == self)
            .then(|| format!("{:04}-{:02}", self.start.year(), self.start.month()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Day,
    Week,
    Fortnight,
    Month,
    Quarter,
    Year,
    Decade,
}

impl Unit {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word.strip_suffix('s').unwrap_or(word) {
            "day" => Self::Day,
            "week" | "wk" => Self::Week,
            "fortnight" => Self::Fortnight,
            "month" => Self::Month,
            "quarter" => Self::Quarter,
            "year" | "yr" => Self::Year,
            "decade" => Self::Decade,
            _ => return None,
        })
    }

    pub fn shift(self, date: Date, count: i64) -> Option<Date> {
        let span = match self {
            Self::Day => Span::new().try_days(count),
            Self::Week => Span::new().try_days(count.checked_mul(7)?),
            Self::Fortnight => Span::new().try_days(count.checked_mul(14)?),
            Self::Month => Span::new().try_months(count),
            Self::Quarter => Span::new().try_months(count.checked_mul(3)?),
            Self::Year => Span::new().try_months(count.checked_mul(12)?),
            Self::Decade => Span::new().try_months(count.checked_mul(120)?),
        };
        date.checked_add(span.ok()?).ok()
    }

    /// The calendar day, week, month, quarter or year that holds `date`.
    pub fn around(self, date: Date) -> Option<Days> {
        match self {
            Self::Day => Days::day(date),
            Self::Week | Self::Fortnight => Days::new(weekday_in_week(date, 0)?, 1, self),
            Self::Month => Days::months(date.year(), date.month(), 1),
            Self::Quarter => Days::months(date.year(), (date.month() - 1) / 3 * 3 + 1, 3),
            Self::Year | Self::Decade => Days::months(date.year(), 1, 12),
        }
    }
}

/// Something that comes round every week or every year.
#[derive(Clone, Copy)]
pub(super) enum Recurring {
    /// The first day, counted from Monday, and the number of days.
    Weekly(i64, i64),
    /// The first month, and the number of months.
    Months(i8, i64),
    /// A month and a day.
    Date(i8, i8),
}

/// Which occurrence of a [`Recurring`] thing is meant.
#[derive(Clone, Copy)]
pub(super) enum Which {
    /// The latest that is over.
    Last,
    /// The first that has not begun.
    Next,
    /// The one under way, or else the one on that side.
    Leaning(Lean),
}

impl Recurring {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "weekend" => Self::Weekly(5, 2),
            "spring" => Self::Months(3, 3),
            "summer" => Self::Months(6, 3),
            "autumn" | "fall" => Self::Months(9, 3),
            "winter" => Self::Months(12, 3),
            "q1" => Self::Months(1, 3),
            "q2" => Self::Months(4, 3),
            "q3" => Self::Months(7, 3),
            "q4" => Self::Months(10, 3),
            _ => {
                return weekday(word)
                    .map(|day| Self::Weekly(day, 1))
                    .or_else(|| Some(Self::Months(month(word)?, 1)));
            }
        })
    }

    pub fn in_year(self, year: i16) -> Option<Days> {
        match self {
            Self::Weekly(..) => None,
            Self::Months(first, count) => Days::months(year, first, count),
            Self::Date(month, day) => Days::date(year, month, day),
        }
    }

    pub fn pick(self, today: Date, which: Which) -> Option<Days> {
        // 29 February can be eight years away.
        let reach = if matches!(self, Self::Date(2, 29)) {
            8
        } else {
            2
        };
        let mut near = (-reach..=reach).filter_map(|step: i16| match self {
            Self::Weekly(first, count) => Days::new(
                weekday_in_week(today, first + i64::from(step) * 7)?,
                count,
                Unit::Day,
            ),
            _ => self.in_year(today.year() + step),
        });
        match which {
            Which::Last => near.rfind(|days| days.end <= today),
            Which::Next => near.find(|days| days.start > today),
            Which::Leaning(Lean::Past) => near.rfind(|days| days.start <= today),
            Which::Leaning(Lean::Future) => near.find(|days| days.end > today),
            Which::Leaning(Lean::Nearest) => near.min_by_key(|days| {
                days_between(today, days.start).max(days_between(days.end, today) + 1)
            }),
        }
    }
}

fn weekday_in_week(date: Date, from_monday: i64) -> Option<Date> {
    Unit::Day.shift(
        date,
        from_monday - i64::from(date.weekday().to_monday_zero_offset()),
    )
}

fn days_between(earlier: Date, later: Date) -> i64 {
    earlier.duration_until(later).as_hours() / 24
}

pub(super) fn month(word: &str) -> Option<i8> {
    Some(match word {
        "january" | "jan" => 1,
        "february" | "feb" => 2,
        "march" | "mar" => 3,
        "april" | "apr" => 4,
        "may" => 5,
        "june" | "jun" => 6,
        "july" | "jul" => 7,
        "august" | "aug" => 8,
        "september" | "sep" | "sept" => 9,
        "october" | "oct" => 10,
        "november" | "nov" => 11,
        "december" | "dec" => 12,
        _ => return None,
    })
}

/// Days since Monday.
pub(super) fn weekday(word: &str) -> Option<i64> {
    Some(match word {
        "monday" | "mon" => 0,
        "tuesday" | "tue" | "tues" => 1,
        "wednesday" | "wed" => 2,
        "thursday" | "thu" | "thur" | "thurs" => 3,
        "friday" | "fri" => 4,
        "saturday" | "sat" => 5,
        "sunday" | "sun" => 6,
        _ => return None,
    })
}
