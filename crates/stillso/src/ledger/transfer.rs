//! How does a space leave one store and enter another?
//!
//! Whole: its log and every item's exact bytes, so that the commitments still hold. Only a space that passes
//! its checks goes out or comes in, and its log records that it came in.

use std::collections::{BTreeMap, HashSet};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::chain::{Chain, Replay, SignedHead};
use super::{Ledger, Raw, Space, raw};
use crate::model::{
    ActorRecord, Error, Event, Head, Id, Item, Kind, Place, Record, Result, SpaceId, SpaceName,
    State, Time, Vectors, as_text, limits,
};
use crate::store::{Commit, EventRow, SpaceRow};

/// The `op` of the event that follows a restored log.
const RESTORE: &str = "restore";

/// Far beyond any real count, and far from overflow.
const NUMBERS: std::ops::Range<i64> = 1..1 << 48;

/// One space in the clear.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportedSpace {
    /// Null for an erased space, which has only its log.
    pub name: Option<SpaceName>,
    /// Every item that has not been erased, history included.
    pub items: Vec<ExportedItem>,
    /// Its log, against which `restore` checks the items.
    pub chain: Chain,
}

/// One item in the clear, with all that is needed to check it against the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportedItem {
    /// It keeps this id when it is restored.
    pub id: Id,
    /// Goes up with each write to the item.
    pub version: i64,
    /// Says which shape `record` has.
    pub kind: Kind,
    /// Whether it is current, waiting or history, as last written.
    pub state: State,
    /// The stored record. It is a string of JSON where a JSON library might change it in passing.
    pub record: Value,
    /// The random bytes in the log's commitment to the record, in hex.
    pub salt: String,
    /// Its embeddings, in base64.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub vectors: String,
}

/// Whether any JSON library gives the value back unchanged. JavaScript rounds large integers, writes 1.0 as 1
/// and moves keys that are numbers, and a request may be only so deep.
fn travels(value: &Value, room: usize) -> bool {
    match value {
        Value::Number(number) if number.is_f64() => {
            number.as_f64().is_some_and(|number| number.fract() != 0.0)
        }
        Value::Number(number) => number
            .as_i64()
            .is_some_and(|number| number.unsigned_abs() < 1 << 53),
        Value::Array(items) => room > 0 && items.iter().all(|item| travels(item, room - 1)),
        Value::Object(fields) => {
            room > 0
                && fields
                    .iter()
                    .all(|(key, field)| key.parse::<u32>().is_err() && travels(field, room - 1))
        }
        _ => true,
    }
}

impl ExportedItem {
    pub(super) fn new(space: SpaceId, raw: Raw) -> Self {
        let text = String::from_utf8_lossy(&raw.json);
        let parsed = serde_json::from_str(&text).ok();
        let exact = |record: &Value| serde_json::to_vec(record).is_ok_and(|json| json == raw.json);
        let record = parsed.filter(|record| travels(record, limits::DEPTH / 2) && exact(record));
        let Raw {
            number,
            version,
            kind,
            state,
            ..
        } = raw;
        let (salt, vectors) = (
            hex::encode(raw.salt),
            BASE64_STANDARD.encode(raw::encode(&raw.vectors)),
        );
        let record = record.unwrap_or_else(|| text.into());
        Self {
            id: Id { space, number },
            version,
            kind,
            state,
            record,
            salt,
            vectors,
        }
    }

    pub(crate) fn raw(&self) -> Option<Raw> {
        let Self {
            id,
            version,
            kind,
            state,
            ..
        } = *self;
        let salt = hex::decode(&self.salt).ok()?.try_into().ok()?;
        let vectors = raw::decode(&BASE64_STANDARD.decode(&self.vectors).ok()?)?;
        let json = as_text(&self.record).into_owned().into_bytes();
        let sound = vectors.rows.iter().all(|row| row.scale.is_finite());
        sound.then_some(Raw {
            number: id.number,
            version,
            kind,
            state,
            salt,
            json,
            vectors,
        })
    }
}

/// An exported space that has passed its checks.
pub(crate) struct Arrival {
    pub name: Option<SpaceName>,
    pub head: Head,
    events: Vec<EventRow>,
    /// Every item's row, erased ones too, with the event that wrote it.
    items: Vec<(Raw, Place, i64)>,
}

impl ExportedSpace {
    /// The error says what is wrong, and quotes nothing.
    pub(crate) fn check(&self) -> Result<Arrival, String> {
        let mut events = Vec::new();
        let replay = self.chain.replay(&self.chain.public_key, |head, body| {
            events.push(EventRow {
                seq: head.seq,
                hash: head.hash,
                body: body.into(),
            });
        })?;
        if events.is_empty() || replay.erased != self.name.is_none() {
            return Err("its log does not fit its name".into());
        }
        Ok(Arrival {
            name: self.name.clone(),
            head: replay.head,
            events,
            items: self.check_items(replay)?,
        })
    }

    fn check_items(&self, replay: Replay) -> Result<Vec<(Raw, Place, i64)>, String> {
        let mut given: BTreeMap<_, _> = self.items.iter().map(|item| (item.id, item)).collect();
        let repeats = given.len() < self.items.len();
        let (mut items, mut members) = (Vec::new(), HashSet::new());
        for (number, (entry, seq)) in replay.items {
            let id = Id {
                space: replay.head.space,
                number,
            };
            let raw = match entry.3 {
                State::Erased => Some(Raw::erased(number, entry.1, entry.2)),
                _ => given
                    .remove(&id)
                    .ok_or_else(|| format!("item {id} is missing"))?
                    .raw(),
            };
            let raw = raw.filter(|raw| {
                raw.entry() == entry && NUMBERS.contains(&number) && NUMBERS.contains(&entry.1)
            });
            let raw = raw.ok_or_else(|| format!("item {id} is not what the log records"))?;
            let place = raw
                .place()
                .map_err(|_| format!("item {id} cannot be read"))?;
            if place.member.is_some()
                && !members.insert((place.group.clone(), place.member.clone()))
            {
                return Err(format!("item {id} takes another's place"));
            }
            items.push((raw, place, seq));
        }
        if repeats || !given.is_empty() {
            return Err("it holds items that are not in its log".into());
        }
        Ok(items)
    }
}

impl Arrival {
    /// The items of `T`'s kind that are live.
    pub fn live<T: Record>(&self) -> impl Iterator<Item = Result<Item<T>>> {
        let raws = self.items.iter().map(|(raw, ..)| raw);
        raws.filter(|raw| raw.kind == T::KIND && raw.state.is_live())
            .map(|raw| raw.clone().typed())
    }

    fn record_restore(&mut self, actor: &str, now: Time, keeps_keys: bool) -> Result<()> {
        let (seq, at) = (
            self.head.seq + 1,
            now.max(Time::from_micros(self.head.at.micros() + 1)),
        );
        let known = self
            .live::<ActorRecord>()
            .flatten()
            .find(|known| known.name == actor)
            .map(|known| known.number);
        let (number, mut items) = (known.unwrap_or(self.head.items + 1), Vec::new());
        if known.is_none() {
            let record = ActorRecord { name: actor.into() };
            let raw = Raw::next(Item {
                number,
                version: 0,
                state: State::Active,
                record,
                vectors: Vectors::default(),
            })?;
            items.push(raw.entry());
            self.items.push((raw.clone(), raw.place()?, seq));
        }
        for (raw, place, written) in &mut self.items {
            if raw.kind == Kind::Key && raw.state.is_live() && !keeps_keys {
                (raw.version, raw.state) = (raw.version + 1, State::Retracted);
                (place.member, *written) = (None, seq);
                items.push(raw.entry());
            }
        }
        let event = Event {
            seq,
            at,
            op: RESTORE.into(),
            actor: number,
            items,
        };
        let body = serde_json::to_vec(&event).map_err(Error::internal)?;
        self.head = self.head.after(&event, &body);
        self.events.push(EventRow {
            seq,
            hash: self.head.hash,
            body,
        });
        Ok(())
    }
}

impl Ledger {
    pub fn export(&self, row: SpaceRow) -> Result<ExportedSpace> {
        let found = self.inspect(row, None, true)?;
        if let Some(problem) = found.problems.first() {
            return Err(Error::damaged(&problem.message));
        }
        let (head, (items, events)) = (found.head, found.kept.unwrap_or_default());
        // Writers may have moved on. This head lies on the signed log, and signing it again gives the same bytes.
        let signed = SignedHead::new(&head, &self.vault.sign(&head.signed_bytes()));
        Ok(ExportedSpace {
            name: found.name,
            items: items
                .into_iter()
                .map(|raw| ExportedItem::new(head.space, raw))
                .collect(),
            chain: Chain {
                public_key: self.vault.public_key(),
                head: signed,
                events,
            },
        })
    }

    /// Whether an earlier restore brought in just this.
    pub fn has_restored(&self, arrival: &Arrival) -> Result<bool> {
        let rows = self
            .store
            .events(arrival.head.space, arrival.head.seq - 1, false, 2)?;
        let restores = |row: &EventRow| {
            serde_json::from_slice(&row.body).is_ok_and(|event: Event| event.op == RESTORE)
        };
        let sealed_off = arrival.name.is_none() || rows.get(1).is_some_and(restores);
        Ok(sealed_off
            && rows
                .first()
                .is_some_and(|row| row.hash == arrival.head.hash))
    }

    /// Writes the space in one commit, under new keys. False, with nothing written, if its id or name is taken.
    pub fn restore(
        &self,
        tenant: &str,
        mut arrival: Arrival,
        actor: &str,
        keeps_keys: bool,
    ) -> Result<bool> {
        let Some(name) = arrival.name.take() else {
            let (head, tenant) = (arrival.head, self.tenant_hash(tenant));
            let signature = self.vault.sign(&head.signed_bytes());
            let space = SpaceRow {
                head,
                signature,
                tenant,
                person: None,
                name: None,
                secret: None,
            };
            return self.store.commit(vec![Commit {
                after: 0,
                space,
                events: arrival.events,
                items: Vec::new(),
            }]);
        };
        let space = Space::empty(self, name, arrival.head.space)?;
        arrival.record_restore(actor, space.now, keeps_keys)?;
        let items = arrival
            .items
            .iter()
            .map(|(raw, place, seq)| space.seal(raw, place, *seq))
            .collect::<Result<_>>()?;
        self.store.commit(vec![Commit {
            after: 0,
            space: space.row_at(arrival.head)?,
            events: arrival.events,
            items,
        }])
    }
}
