//! What is a filter worth for one item?
//!
//! Logic has three values, with `None` for unknown. Integers never pass through a float on the way to a comparison.

use std::cmp::Ordering;

use jiff::tz::TimeZone;
use serde_json::Value;

use super::{Expr, Operator, Subject};
use crate::model::Time;

/// The bytes of a time in text: from a date alone to one with nanoseconds and an offset.
const TIME_LENGTHS: std::ops::RangeInclusive<usize> = 10..=40;

#[derive(Clone, Copy)]
enum Operand<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    Real(f64),
    Text(&'a str),
    List(&'a [Value]),
    Object,
}

impl Expr {
    pub(super) fn truth(&self, item: Subject) -> Option<bool> {
        match self {
            Self::Compare(left, holds, right) => left
                .value(item)
                .compare(right.value(item), item.zone)
                .map(holds),
            Self::IsNull(inner) => Some(matches!(inner.value(item), Operand::Null)),
            Self::OneOf(needle, options) => needle
                .value(item)
                .is_among(options.iter().map(|option| option.value(item)), item.zone),
            Self::Within(needle, list) => match list.value(item) {
                Operand::List(members) => needle
                    .value(item)
                    .is_among(members.iter().map(Operand::from), item.zone),
                _ => None,
            },
            Self::Between(parts) => {
                let [value, low, high] = parts.each_ref().map(|part| part.value(item));
                settle(
                    false,
                    [
                        value.compare(low, item.zone).map(Ordering::is_ge),
                        value.compare(high, item.zone).map(Ordering::is_le),
                    ],
                )
            }
            Self::Like(inner, pattern) => match inner.value(item) {
                Operand::Text(text) => Some(pattern.is_match(text)),
                _ => None,
            },
            Self::Not(inner) => inner.truth(item).map(|truth| !truth),
            Self::All(parts) => settle(false, parts.iter().map(|part| part.truth(item))),
            Self::Any(parts) => settle(true, parts.iter().map(|part| part.truth(item))),
            Self::Literal(_) | Self::Integer(_) | Self::Field { .. } | Self::Arithmetic(..) => {
                match self.value(item) {
                    Operand::Bool(truth) => Some(truth),
                    _ => None,
                }
            }
        }
    }

    fn value<'a>(&'a self, item: Subject<'a>) -> Operand<'a> {
        match self {
            Self::Literal(value) => value.into(),
            Self::Integer(number) => Operand::Integer(*number),
            Self::Field {
                path,
                metadata_first,
            } => {
                let follow =
                    |root: &'a Value| path.iter().try_fold(root, |value, name| value.get(name));
                let own = || follow(item.fields).filter(|value| !value.is_null());
                let metadata = || follow(item.fields.get("metadata")?);
                let found = if *metadata_first {
                    metadata().or_else(own)
                } else {
                    own().or_else(metadata)
                };
                found.map_or(Operand::Null, Operand::from)
            }
            Self::Arithmetic(first, rest) => rest
                .iter()
                .try_fold(first.value(item), |left, (operator, right)| {
                    operator.apply(left, right.value(item))
                })
                .unwrap_or(Operand::Null),
            _ => self.truth(item).map_or(Operand::Null, Operand::Bool),
        }
    }
}

/// `OR` if `decisive` is true, and `AND` if it is false.
fn settle(decisive: bool, truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(!decisive);
    for truth in truths {
        match truth {
            Some(truth) if truth == decisive => return Some(decisive),
            Some(_) => {}
            None => result = None,
        }
    }
    result
}

impl<'a> From<&'a Value> for Operand<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Number(number) => number
                .as_i128()
                .map(Self::Integer)
                .or(number.as_f64().map(Self::Real))
                .unwrap_or(Self::Null),
            Value::String(text) => Self::Text(text),
            Value::Array(members) => Self::List(members),
            Value::Object(_) => Self::Object,
        }
    }
}

impl Operand<'_> {
    fn compare(self, other: Self, zone: &TimeZone) -> Option<Ordering> {
        match (self, other) {
            (Self::Bool(left), Self::Bool(right)) => Some(left.cmp(&right)),
            (Self::Integer(left), Self::Integer(right)) => Some(left.cmp(&right)),
            (Self::Real(left), Self::Real(right)) => left.partial_cmp(&right),
            // If rounding made them equal, the real is whole, and converts exactly.
            (Self::Integer(left), Self::Real(right)) => Some(
                (left as f64)
                    .partial_cmp(&right)?
                    .then(left.cmp(&(right as i128))),
            ),
            (Self::Real(_), Self::Integer(_)) => other.compare(self, zone).map(Ordering::reverse),
            (Self::Text(left), Self::Text(right)) => {
                Some(in_time(left, right, zone).unwrap_or_else(|| left.cmp(right)))
            }
            _ => None,
        }
    }

    fn is_among(self, options: impl Iterator<Item = Self>, zone: &TimeZone) -> Option<bool> {
        settle(
            true,
            options.map(|option| self.compare(option, zone).map(Ordering::is_eq)),
        )
    }

    fn real(self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(number as f64),
            Self::Real(number) => Some(number),
            _ => None,
        }
    }
}

/// How two times compare. If one is a bare date, the days that they fall on do.
fn in_time(left: &str, right: &str, zone: &TimeZone) -> Option<Ordering> {
    let day = |text| Time::bare_date(text).or_else(|| Some(instant(text)?.date(zone)));
    match Time::bare_date(left).or(Time::bare_date(right)) {
        Some(_) => Some(day(left)?.cmp(&day(right)?)),
        None => Some(instant(left)?.cmp(&instant(right)?)),
    }
}

fn instant(text: &str) -> Option<Time> {
    let looks_like_one = TIME_LENGTHS.contains(&text.len()) && text.as_bytes()[4] == b'-';
    if looks_like_one {
        text.parse().ok()
    } else {
        None
    }
}

impl Operator {
    /// Integers divide as in SQL, dropping the remainder. Overflow and division by zero are unknown.
    fn apply<'a>(self, left: Operand<'a>, right: Operand<'a>) -> Option<Operand<'a>> {
        if let (Operand::Integer(left), Operand::Integer(right)) = (left, right) {
            let exact = match self {
                Self::Add => left.checked_add(right),
                Self::Subtract => left.checked_sub(right),
                Self::Multiply => left.checked_mul(right),
                Self::Divide => left.checked_div(right),
                Self::Remainder => left.checked_rem(right),
            };
            return exact.map(Operand::Integer);
        }
        let (left, right) = (left.real()?, right.real()?);
        let real = match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Remainder => left % right,
        };
        real.is_finite().then_some(Operand::Real(real))
    }
}
