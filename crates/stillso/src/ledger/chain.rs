//! Does a space's log hold together, and what does it say that the space holds?
//!
//! Nothing here needs a store or a secret, so an auditor runs the same code as `verify`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{
    ERASE_SPACE, Entry, Error, ErrorCode, Event, Head, Number, Result, SpaceId, State, Time,
};
use crate::vault::signed_by;

/// The end of a space's log, as the store signed it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SignedHead {
    /// The space's id.
    pub space: String,
    /// The number of its last event.
    pub seq: i64,
    /// The last link of the log's BLAKE3 chain, in hex.
    pub hash: String,
    /// The highest item number given out.
    pub items: i64,
    /// When its last event was written.
    pub at: Time,
    /// Ed25519 over the other fields, in hex.
    pub signature: String,
}

/// A space's whole log. It holds no content and no name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Chain {
    /// The key that the store says it signs with. An auditor uses their own copy.
    pub public_key: String,
    /// Where the events must lead.
    pub head: SignedHead,
    /// The exact JSON of each event, oldest first.
    pub events: Vec<String>,
}

pub(crate) fn space_text(space: SpaceId) -> String {
    format!("{space:016x}")
}

pub(crate) fn parse_space(text: &str) -> Option<SpaceId> {
    SpaceId::from_str_radix(text, 16)
        .ok()
        .filter(|&space| space >= 0 && text.len() == 16)
}

impl SignedHead {
    pub(crate) fn new(head: &Head, signature: &[u8]) -> Self {
        let Head {
            space,
            seq,
            hash,
            items,
            at,
        } = *head;
        Self {
            space: space_text(space),
            seq,
            hash: hex::encode(hash),
            items,
            at,
            signature: hex::encode(signature),
        }
    }

    /// The head, if that key signed it.
    pub(crate) fn checked(&self, public_key: &str) -> Option<Head> {
        let (space, hash) = (
            parse_space(&self.space)?,
            hex::decode(&self.hash).ok()?.try_into().ok()?,
        );
        let head = Head {
            space,
            seq: self.seq,
            hash,
            items: self.items,
            at: self.at,
        };
        signed_by(public_key, &head.signed_bytes(), &self.signature).then_some(head)
    }
}

/// A log as far as it has been read.
pub(crate) struct Replay {
    pub head: Head,
    /// Each item's latest entry, and the event that held it.
    pub items: BTreeMap<Number, (Entry, i64)>,
    /// The log has ended with the erasure of the space.
    pub erased: bool,
}

impl Replay {
    pub fn new(space: SpaceId) -> Self {
        Self {
            head: Head::first(space),
            items: BTreeMap::new(),
            erased: false,
        }
    }

    /// Takes in the next event, or says what is wrong with it.
    pub fn step(&mut self, body: &[u8]) -> Result<(), &'static str> {
        let event: Event = serde_json::from_slice(body).map_err(|_| "cannot be read")?;
        if event.seq != self.head.seq + 1 || event.at < self.head.at {
            return Err("is missing or out of order");
        }
        if self.erased {
            return Err("follows the erasure of its space");
        }
        self.head = self.head.after(&event, body);
        for entry in event.items {
            let (number, state) = (entry.0, entry.3);
            let before = self.items.insert(number, (entry, event.seq));
            if state != State::Erased && before.is_some_and(|(before, _)| before.3 == State::Erased)
            {
                return Err("revives an erased item");
            }
        }
        if event.op == ERASE_SPACE {
            (self.erased, self.items) = (true, BTreeMap::new());
        }
        Ok(())
    }
}

impl Chain {
    /// Replays the log, and shows `each` the head after every event. The error says what is wrong.
    pub(crate) fn replay(
        &self,
        public_key: &str,
        mut each: impl FnMut(&Head, &str),
    ) -> Result<Replay, String> {
        let signed = self
            .head
            .checked(public_key)
            .ok_or("the head is not signed by that key")?;
        let mut replay = Replay::new(signed.space);
        for (body, seq) in self.events.iter().zip(1..) {
            replay
                .step(body.as_bytes())
                .map_err(|fault| format!("event {seq} {fault}"))?;
            each(&replay.head, body);
        }
        if replay.head != signed {
            return Err("the events do not lead to the signed head".into());
        }
        Ok(replay)
    }
}

/// Checks an exported log with the store's public key alone, given in hex. A log that was changed, reordered or
/// cut short of its head is `damaged`. Compare [`Chain::head`] with a checkpoint to know that it is not an old one.
pub fn verify_chain(chain: &Chain, public_key: &str) -> Result<()> {
    let hint =
        "Check the public key. If it is right, the log is not the one that the store signed.";
    chain
        .replay(public_key, |_, _| ())
        .map(drop)
        .map_err(|fault| Error::new(ErrorCode::Damaged, fault, hint))
}
