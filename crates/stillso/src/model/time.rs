//! When did it happen, and who says what time it is?
//!
//! A [`Time`] is a whole number of microseconds, and always in range. The present comes from a
//! [`Clock`] that is passed in, so that a test can move it.

use std::borrow::Cow;
use std::str::FromStr;

use jiff::{Timestamp, civil, tz::TimeZone};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Error, Result};

/// In seconds.
pub(crate) const DAY: i64 = 86_400;
/// A [`Time`] counts microseconds, and ages are given in seconds.
const MICROS_PER_SECOND: i64 = 1_000_000;

/// An instant between the years 1 and 9999, to the microsecond, written as RFC 3339.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    borsh::BorshSerialize,
    borsh::BorshDeserialize,
)]
pub struct Time(i64);

impl Time {
    /// The start of the year 1.
    pub(crate) const MIN: Self = Self(-62_135_596_800_000_000);
    /// Two days before the year 9999 ends, so that it is a date in every time zone.
    pub(crate) const MAX: Self = Self(253_402_128_000_000_000);

    /// The instant so many microseconds after 1970 began, kept within range.
    pub fn from_micros(micros: i64) -> Self {
        Self(micros.clamp(Self::MIN.0, Self::MAX.0))
    }

    /// Microseconds since 1970 began, in UTC.
    pub fn micros(self) -> i64 {
        self.0
    }

    /// So many seconds later, or earlier if negative, kept within range.
    pub fn plus_seconds(self, seconds: i64) -> Self {
        Self::from_micros(
            self.0
                .saturating_add(seconds.saturating_mul(MICROS_PER_SECOND)),
        )
    }

    pub(crate) fn seconds_since(self, earlier: Self) -> i64 {
        (self.0 - earlier.0) / MICROS_PER_SECOND
    }

    /// The day, if `text` is a date with no time.
    pub(crate) fn bare_date(text: &str) -> Option<civil::Date> {
        (text.len() == "2026-03-01".len()).then(|| text.parse().ok())?
    }

    pub(crate) fn start_of(day: civil::Date, zone: &TimeZone) -> Self {
        zone.to_timestamp(day.into()).map_or(Self::MAX, Self::from)
    }

    pub(crate) fn date(self, zone: &TimeZone) -> civil::Date {
        zone.to_datetime(self.into()).date()
    }
}

impl From<Timestamp> for Time {
    fn from(stamp: Timestamp) -> Self {
        Self::from_micros(stamp.as_microsecond())
    }
}

impl From<Time> for Timestamp {
    fn from(time: Time) -> Self {
        Timestamp::from_microsecond(time.0).unwrap_or_default()
    }
}

impl FromStr for Time {
    type Err = Error;

    /// Reads RFC 3339, or a bare date as its first instant in UTC.
    fn from_str(text: &str) -> Result<Self> {
        let stamp = if text.len() == "2026-03-01".len() {
            format!("{text}T00:00:00Z").parse()
        } else {
            text.parse::<Timestamp>()
        };
        stamp.map(Self::from).map_err(|_| {
            Error::invalid(
                "a time is not in RFC 3339 form",
                "Write it like 2026-03-01T09:30:00Z.",
            )
        })
    }
}

impl std::fmt::Display for Time {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Timestamp::from(*self).fmt(f)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parsed::new("a time such as 2026-03-01T09:30:00Z"))
    }
}

impl JsonSchema for Time {
    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "date-time"})
    }
}

/// Deserialises a string through `FromStr`, and never quotes it in the error.
pub(super) struct Parsed<T>(&'static str, std::marker::PhantomData<T>);

impl<T> Parsed<T> {
    pub fn new(expected: &'static str) -> Self {
        Self(expected, std::marker::PhantomData)
    }
}

impl<T: FromStr> de::Visitor<'_> for Parsed<T> {
    type Value = T;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse()
            .map_err(|_| E::custom(format_args!("expected {}", self.0)))
    }
}

/// The source of the present time.
pub trait Clock: Send + Sync {
    /// Read at every call, so a test can move time by changing what it gives.
    fn now(&self) -> Time;
}

pub(crate) struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Time {
        Timestamp::now().into()
    }
}

pub(crate) fn zone(name: &str) -> Result<TimeZone> {
    if name == "UTC" {
        return Ok(TimeZone::UTC);
    }
    TimeZone::get(name).map_err(|_| {
        Error::invalid(
            "unknown time zone",
            "Use an IANA name such as Europe/Lisbon.",
        )
    })
}
