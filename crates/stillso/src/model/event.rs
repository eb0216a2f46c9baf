//! What does the log say of a write?
//!
//! An event holds no content, and no hash of a slot or a value, so it stays after any erasure.

use serde::{Deserialize, Serialize};

use super::{Kind, Number, SpaceId, State, Time, is_default};

pub(crate) type Hash = [u8; 32];

/// The `op` of the last event of an erased space.
pub(crate) const ERASE_SPACE: &str = "erase_space";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Event {
    pub seq: i64,
    pub at: Time,
    pub op: String,
    /// The item that holds the actor's name.
    pub actor: Number,
    #[serde(default, skip_serializing_if = "is_default")]
    pub items: Vec<Entry>,
}

/// An item's number, new version, kind and new state, and a commitment to its salted content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry(pub Number, pub i64, pub Kind, pub State, pub String);

/// The end of a space's log, which is what gets signed.
#[derive(Clone, Copy, Debug, PartialEq, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub(crate) struct Head {
    pub space: SpaceId,
    pub seq: i64,
    pub hash: Hash,
    /// The highest item number given out.
    pub items: Number,
    pub at: Time,
}

impl Head {
    /// The head of a space with no events.
    pub fn first(space: SpaceId) -> Self {
        let hash = blake3::derive_key("stillso 1 first link", &space.to_be_bytes());
        Self {
            space,
            seq: 0,
            hash,
            items: 0,
            at: Time::MIN,
        }
    }

    /// The head after `event`, whose stored JSON is `body`.
    pub fn after(&self, event: &Event, body: &[u8]) -> Self {
        let hash = blake3::Hasher::new()
            .update(&self.hash)
            .update(body)
            .finalize()
            .into();
        let items = event
            .items
            .iter()
            .map(|entry| entry.0)
            .fold(self.items, Number::max);
        Self {
            space: self.space,
            seq: event.seq,
            hash,
            items,
            at: event.at,
        }
    }

    pub fn signed_bytes(&self) -> Vec<u8> {
        let numbers = [self.space, self.seq, self.items, self.at.micros()].map(i64::to_be_bytes);
        [b"stillso 1 head", numbers.as_flattened(), &self.hash].concat()
    }
}
