//! What will one write change?
//!
//! However often an item changes in a draft, it gets one new version.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Raw, Space};
use crate::model::{
    ActorRecord, ERASE_SPACE, Error, Event, Item, Kind, Number, Place, Record, Result, State, Time,
    Vectors,
};
use crate::providers::cores;
use crate::store::{Commit, EventRow, SpaceRow};

/// Fewer items are sealed sooner than another thread wakes.
const SEALED_ON_ALL_CORES: usize = 128;

pub(crate) struct Draft<'a> {
    pub space: &'a Space<'a>,
    /// The number and the time of the event that this draft will be.
    pub seq: i64,
    pub at: Time,
    last: Number,
    changed: BTreeMap<Number, (Raw, Place)>,
}

impl<'a> Draft<'a> {
    pub fn new(space: &'a Space<'a>) -> Self {
        let at = space.now.max(Time::from_micros(space.head.at.micros() + 1));
        Self {
            space,
            seq: space.head.seq + 1,
            at,
            last: space.head.items,
            changed: BTreeMap::new(),
        }
    }

    /// Numbers a new item. It is stored once it is [`put`](Self::put).
    pub fn item<T: Record>(&mut self, record: T) -> Item<T> {
        Item {
            number: self.reserve(),
            version: 0,
            state: record.state(),
            record,
            vectors: Vectors::default(),
        }
    }

    /// Sets a number aside for an item that is made later.
    pub fn reserve(&mut self) -> Number {
        self.last += 1;
        self.last
    }

    pub fn add<T: Record>(&mut self, record: T) -> Result<Number> {
        let item = self.item(record);
        let number = item.number;
        self.put(item).map(|()| number)
    }

    /// Stores an item in the state that its record gives.
    pub fn put<T: Record>(&mut self, item: Item<T>) -> Result<()> {
        self.put_as(item.record.state(), item)
    }

    /// Stores an item's new content. One that is in history stays there.
    pub fn update<T: Record>(&mut self, item: Item<T>) -> Result<()> {
        if item.state.is_live() {
            self.put(item)
        } else {
            self.put_as(item.state, item)
        }
    }

    pub fn put_as<T: Record>(&mut self, state: State, item: Item<T>) -> Result<()> {
        let place = item.place();
        let place = Place {
            member: place.member.filter(|_| state.is_live()),
            ..place
        };
        self.changed
            .insert(item.number, (Raw::next(Item { state, ..item })?, place));
        Ok(())
    }

    /// Destroys the item whose stored version is `version`.
    pub fn erase(&mut self, number: Number, version: i64, kind: Kind) {
        self.changed.insert(
            number,
            (Raw::erased(number, version + 1, kind), Place::default()),
        );
    }

    pub fn erase_item<T: Record>(&mut self, item: &Item<T>) {
        self.erase(item.number, item.version, T::KIND);
    }

    /// An item's next version, if this draft gives it one.
    pub fn raw(&self, number: Number) -> Option<&Raw> {
        self.changed.get(&number).map(|(raw, _)| raw)
    }

    /// An item as this draft leaves it.
    pub fn get<T: Record>(&self, number: Number) -> Result<Option<Item<T>>> {
        match self.changed.get(&number) {
            Some((raw, _)) if raw.state == State::Erased || raw.kind != T::KIND => Ok(None),
            Some((raw, _)) => Ok(Some(Item {
                version: raw.version - 1,
                ..raw.clone().typed()?
            })),
            None => self.space.get(number),
        }
    }

    /// The items that this draft destroys.
    pub fn erased(&self) -> impl Iterator<Item = Number> {
        let raws = self.changed.values().map(|(raw, _)| raw);
        raws.filter(|raw| raw.state == State::Erased)
            .map(|raw| raw.number)
    }

    pub fn is_empty(&self) -> bool {
        self.changed.is_empty()
    }

    /// False, with nothing written, if another write came first.
    pub fn commit(self, op: &str, actor: &str) -> Result<bool> {
        self.commit_with(op, actor, |_| Ok(()))
    }

    /// Deletes the space's items, names and keys. Its log stays, under a signed tombstone.
    pub fn erase_space(self, actor: &str) -> Result<bool> {
        self.space
            .ledger
            .store
            .commit(vec![self.space_erased(actor)?])
    }

    /// The same, for the caller to commit with others.
    pub fn space_erased(self, actor: &str) -> Result<Commit> {
        self.sealed_with(ERASE_SPACE, actor, |row| {
            (row.person, row.name, row.secret) = (None, None, None);
            Ok(())
        })
    }

    /// The draft as a commit, for the caller to make with others.
    pub fn sealed(self, op: &str, actor: &str) -> Result<Commit> {
        self.sealed_with(op, actor, |_| Ok(()))
    }

    pub(super) fn commit_with(
        self,
        op: &str,
        actor: &str,
        change: impl FnOnce(&mut SpaceRow) -> Result<()>,
    ) -> Result<bool> {
        self.space
            .ledger
            .store
            .commit(vec![self.sealed_with(op, actor, change)?])
    }

    fn sealed_with(
        mut self,
        op: &str,
        actor: &str,
        change: impl FnOnce(&mut SpaceRow) -> Result<()>,
    ) -> Result<Commit> {
        let (space, actor) = (self.space, ActorRecord { name: actor.into() });
        let actor = match space.at::<ActorRecord>(&actor.place()) {
            Ok(Some(known)) => known.number,
            _ if op == ERASE_SPACE => 0,
            Ok(None) => self.add(actor)?,
            Err(error) => return Err(error),
        };
        let entries = self.changed.values().map(|(raw, _)| raw.entry()).collect();
        let event = Event {
            seq: self.seq,
            at: self.at,
            op: op.into(),
            actor,
            items: entries,
        };
        let body = serde_json::to_vec(&event).map_err(Error::internal)?;
        let mut row = space.row_at(space.head.after(&event, &body))?;
        change(&mut row)?;
        let events = vec![EventRow {
            seq: self.seq,
            hash: row.head.hash,
            body,
        }];
        let seal = |(_, (raw, place)): (&Number, &(Raw, Place))| space.seal(raw, place, self.seq);
        let items = match self.changed.len() {
            ..SEALED_ON_ALL_CORES => self.changed.iter().map(seal).collect::<Result<_>>()?,
            _ => cores().run(|| self.changed.par_iter().map(seal).collect::<Result<_>>())?,
        };
        Ok(Commit {
            after: space.head.seq,
            space: row,
            events,
            items,
        })
    }
}
