//! Which item is meant?
//!
//! An id holds its space's id, so an id from another space is simply not found.

use std::borrow::Cow;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::time::Parsed;
use super::{Error, Result};

/// A space's id is always written as all of its 64 bits, in hex.
const SPACE_DIGITS: usize = 16;

/// A space's random id. It is never negative.
pub(crate) type SpaceId = i64;

/// An item's number within its space, counted from 1.
pub(crate) type Number = i64;

/// The id of a fact, message, note, document or other item. Treat its text as opaque.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    pub(crate) space: SpaceId,
    pub(crate) number: Number,
}

impl std::fmt::Display for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016x}-{}", self.space, self.number)
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text
            .split_once('-')
            .filter(|(space, _)| space.len() == SPACE_DIGITS);
        parts
            .and_then(|(space, n)| {
                Some(Self {
                    space: i64::from_str_radix(space, 16).ok()?,
                    number: n.parse().ok()?,
                })
            })
            .ok_or_else(|| {
                Error::invalid("that is not an id", "Copy the `id` from an earlier reply.")
            })
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parsed::new("an id from an earlier reply"))
    }
}

impl JsonSchema for Id {
    fn schema_name() -> Cow<'static, str> {
        "Id".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string"})
    }
}
