//! How are the items that govern a space or a tenant stored?
//!
//! As items like any other, so that they are sealed, logged and erased in the same way. Settings,
//! the policy and the instructions are each [`Single`]: a space has one that is current.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    Fact, Kind, Place, Policy, ProjectNames, Record, Rereading, Result, Role, SpaceId, State, Time,
    is_default, zone,
};

/// The hex digits of a key's hash that a marker keeps: 128 bits. It is part of the stored format.
const MARKER_DIGITS: usize = 32;

/// The one item of its kind in a space.
pub(crate) trait Single: Record + Default {
    fn only() -> Place {
        Place::member("single", (Self::KIND as i64).to_string())
    }
}

macro_rules! single {
    ($($record:ident => $kind:ident),*) => {$(
        impl Single for $record {}

        impl Record for $record {
            const KIND: Kind = Kind::$kind;

            fn place(&self) -> Place {
                Self::only()
            }
        }
    )*};
}

single!(PolicyRecord => Policy, InstructionsRecord => Instructions);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SettingsRecord {
    /// Capture and recall are off.
    pub disabled: bool,
    /// They are off in these projects.
    #[serde(skip_serializing_if = "is_default")]
    pub disabled_projects: BTreeSet<String>,
    pub time_zone: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub project_names: ProjectNames,
    #[serde(skip_serializing_if = "is_default")]
    pub rereading: Option<Rereading>,
    /// The spaces that were merged into this one, which an older backup still holds.
    #[serde(skip_serializing_if = "is_default")]
    pub merged: Vec<SpaceId>,
}

impl SettingsRecord {
    /// The user's time zone, or else `usual`.
    pub fn zone(&self, usual: &TimeZone) -> Result<TimeZone> {
        self.time_zone
            .as_deref()
            .map_or_else(|| Ok(usual.clone()), zone)
    }
}

impl Single for SettingsRecord {}

impl Record for SettingsRecord {
    const KIND: Kind = Kind::Settings;

    fn state(&self) -> State {
        if matches!(self.rereading, Some(Rereading::Queued(_))) {
            State::Queued
        } else {
            State::Active
        }
    }

    fn place(&self) -> Place {
        Self::only()
    }
}

/// Earlier versions stay as superseded items.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PolicyRecord {
    pub policy: Policy,
    pub version: u64,
}

/// Earlier versions stay as superseded items.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct InstructionsRecord {
    pub text: String,
    pub version: u64,
    pub actor: String,
    pub at: Time,
}

/// Keeps an actor's name out of the log, which holds this item's number instead.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ActorRecord {
    pub name: String,
}

impl Record for ActorRecord {
    const KIND: Kind = Kind::Actor;

    fn place(&self) -> Place {
        Place::member("actors", &self.name)
    }
}

/// Says that the input with this key has been taken in. It outlives that input's erasure, so that
/// importing again revives nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MarkerRecord {
    /// A hash of the caller's key.
    pub key: String,
    pub batch: Option<String>,
}

impl MarkerRecord {
    pub fn new(key: &str, batch: Option<String>) -> Self {
        Self {
            key: blake3::hash(key.as_bytes()).to_hex()[..MARKER_DIGITS].into(),
            batch,
        }
    }
}

impl Record for MarkerRecord {
    const KIND: Kind = Kind::Marker;

    fn place(&self) -> Place {
        Place::member("markers", &self.key)
    }
}

/// The reply to a write that had an idempotency key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ReplyRecord {
    pub key: String,
    /// A hash of the request.
    pub request: String,
    pub reply: Value,
    pub expires_at: Time,
}

impl ReplyRecord {
    pub fn keyed(key: &str) -> Place {
        Place::member("replies", key)
    }
}

impl Record for ReplyRecord {
    const KIND: Kind = Kind::Reply;

    fn place(&self) -> Place {
        Self::keyed(&self.key)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct KeyRecord {
    /// A hash of the key's secret.
    pub digest: String,
    pub actor: String,
    pub role: Role,
    pub user: Option<String>,
    pub groups: Vec<String>,
    pub created_at: Time,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
}

impl KeyRecord {
    pub fn with_digest(digest: &str) -> Place {
        Place::member("keys", digest)
    }
}

impl Record for KeyRecord {
    const KIND: Kind = Kind::Key;

    fn place(&self) -> Place {
        Self::with_digest(&self.digest)
    }
}

/// An action, and the facts that it rested on as they stood then.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DecisionRecord {
    pub action: String,
    pub facts: Vec<Fact>,
    /// How many of its facts have been erased since.
    pub erased: usize,
    pub metadata: Map<String, Value>,
    pub project: Option<String>,
    pub actor: String,
    pub at: Time,
}

impl Record for DecisionRecord {
    const KIND: Kind = Kind::Decision;
}
