//! What does a space hold, as of one head?
//!
//! A row that fails its seal is an error, and is never served.

use jiff::tz::TimeZone;

use super::{Ledger, Raw};
use crate::model::{
    ChunkRecord, DocumentRecord, Error, Event, Fact, FactRecord, Hash, Head, Id, Item, Kind,
    MessageRecord, Notices, Number, Place, Record, Result, SettingsRecord, Single, SpaceId,
    SpaceKind, SpaceName, State, Time,
};
use crate::store::{ItemRow, Scan, SpaceRow, States};
use crate::vault::{Keys, Lookup, SpaceSecret};

// A walk's pages grow, since most walks stop early and some go through everything.
const FIRST_PAGE: usize = 32;
const PAGE_GROWTH: usize = 4;
const LARGEST_PAGE: usize = 2048;
/// A row under a key up to so many epochs ahead was resealed since. Further ahead, it is damaged.
const EPOCHS_AHEAD: u32 = 16;

pub(crate) struct Space<'l> {
    pub ledger: &'l Ledger,
    pub head: Head,
    /// The present, for everything done on this view. It is never before the head's time.
    pub now: Time,
    pub(super) secret: SpaceSecret,
    /// `None` until the first write.
    pub(super) row: Option<SpaceRow>,
}

impl<'l> Space<'l> {
    /// `None` if the space was erased.
    pub fn open(ledger: &'l Ledger, row: SpaceRow) -> Result<Option<Self>> {
        let Some(wrapped) = &row.secret else {
            return Ok(None);
        };
        let (head, secret) = (row.head, ledger.vault.unwrap(row.head.space, wrapped)?);
        let space = Self {
            ledger,
            head,
            now: ledger.clock.now().max(head.at),
            secret,
            row: None,
        };
        if space.lookups() != (row.tenant, row.person, row.name) {
            return Err(Error::damaged(format!(
                "space {:016x} is filed under another's name",
                head.space
            )));
        }
        Ok(Some(Self {
            row: Some(row),
            ..space
        }))
    }

    pub(super) fn empty(ledger: &'l Ledger, name: SpaceName, id: SpaceId) -> Result<Self> {
        let secret = SpaceSecret {
            name,
            keys: Keys::generate()?,
        };
        Ok(Self {
            ledger,
            head: Head::first(id),
            now: ledger.clock.now(),
            secret,
            row: None,
        })
    }

    /// A space of the same name that holds nothing.
    pub fn emptied(self) -> Result<Self> {
        Self::empty(self.ledger, self.secret.name, self.head.space)
    }

    pub fn name(&self) -> &SpaceName {
        &self.secret.name
    }

    pub fn exists(&self) -> bool {
        self.row.is_some()
    }

    pub fn is_shared(&self) -> bool {
        self.name().kind == SpaceKind::Shared
    }

    pub fn id(&self, number: Number) -> Id {
        Id {
            space: self.head.space,
            number,
        }
    }

    /// The fact as a caller sees it now.
    pub fn view(&self, number: Number, fact: &FactRecord) -> Fact {
        Fact::new(self.id(number), self.name(), fact, &fact.now, self.now)
    }

    /// The items with these numbers, unless they were erased, in no order.
    pub fn raws(&self, numbers: &[Number]) -> Result<Vec<Raw>> {
        let rows = if self.exists() {
            self.ledger.store.numbered(self.head.space, numbers)?
        } else {
            Vec::new()
        };
        rows.iter()
            .filter(|row| row.state != State::Erased as i64)
            .map(|row| self.unseal(row))
            .collect()
    }

    /// The item that `id` names, if it is in this space.
    pub fn raw(&self, id: Id) -> Result<Option<Raw>> {
        Ok(if id.space == self.head.space {
            self.raws(&[id.number])?.pop()
        } else {
            None
        })
    }

    /// Those of the items that are of `T`'s kind, in no order.
    pub fn many<T: Record>(&self, numbers: &[Number]) -> Result<Vec<Item<T>>> {
        self.raws(numbers)?
            .into_iter()
            .filter(|raw| raw.kind == T::KIND)
            .map(Raw::typed)
            .collect()
    }

    pub fn get<T: Record>(&self, number: Number) -> Result<Option<Item<T>>> {
        Ok(self.many(&[number])?.pop())
    }

    /// The fact that an id means where a fact is wanted: itself, or the one fact that a text stated.
    pub fn fact_meant(&self, id: Id) -> Result<Id> {
        let Some(text) = self.raw(id)?.filter(|raw| raw.kind == Kind::Message) else {
            return Ok(id);
        };
        match text.record::<MessageRecord>()?.stated().collect::<Vec<_>>()[..] {
            [only] => Ok(self.id(only)),
            ref facts => Err(Error::invalid(
                format!(
                    "that is the id of a text, which stated {} facts",
                    facts.len()
                ),
                "Give the id of one fact, from `changes` or `facts`.",
            )),
        }
    }

    /// The live item that is this member of its group.
    pub fn at<T: Record>(&self, place: &Place) -> Result<Option<Item<T>>> {
        let (true, (Some(group), Some(member))) = (self.exists(), self.hashes(place)) else {
            return Ok(None);
        };
        let Some(row) = self.ledger.store.member(self.head.space, group, member)? else {
            return Ok(None);
        };
        let item = self.unseal(&row)?.typed::<T>()?;
        if item.place() != *place || !item.state.is_live() {
            return Err(Error::damaged(format!(
                "item {} is filed in another's place",
                self.id(item.number)
            )));
        }
        Ok(Some(item))
    }

    pub fn single<T: Single>(&self) -> Result<T> {
        Ok(self
            .at::<T>(&T::only())?
            .map(|item| item.record)
            .unwrap_or_default())
    }

    /// The user's time zone, or else `usual`.
    pub fn zone(&self, usual: &TimeZone) -> Result<TimeZone> {
        if self.name().internal {
            return self
                .ledger
                .space(&self.name().with_internal(false))?
                .zone(usual);
        }
        self.single::<SettingsRecord>()?.zone(usual)
    }

    /// The versions of a document that are in these states, oldest first.
    pub fn versions(
        &self,
        project: &Option<String>,
        name: &str,
        states: States,
    ) -> Result<Vec<Item<DocumentRecord>>> {
        self.list(Scan {
            group: Some(DocumentRecord::group(project, name)),
            states,
            ..Scan::default()
        })
    }

    /// The version of a document that is served now.
    pub fn in_force(
        &self,
        project: &Option<String>,
        name: &str,
    ) -> Result<Option<Item<DocumentRecord>>> {
        let versions = self.versions(project, name, States::Live)?;
        Ok(DocumentRecord::leading(&versions, self.now)
            .filter(|it| !it.has_expired(self.now))
            .cloned())
    }

    /// The chunks of one version of a document, in order.
    pub fn chunks(
        &self,
        document: &Item<DocumentRecord>,
        states: States,
    ) -> Result<Vec<Item<ChunkRecord>>> {
        // A version's chunks are numbered right after it.
        let (past, limit) = (Some(document.number), Some(document.chunks));
        let mut chunks = self.list::<ChunkRecord>(Scan {
            group: document.place().group,
            states,
            past,
            limit,
            ..Scan::default()
        })?;
        chunks.retain(|chunk| chunk.document == document.number);
        Ok(chunks)
    }

    /// Counts the messages whose facts a read cannot show yet, and tells the caller of them.
    pub fn queued(&self, notices: &Notices) -> Result<u64> {
        let count = if self.exists() {
            self.ledger.store.count_queued(self.head.space)?
        } else {
            0
        };
        if count > 0 {
            notices.add(format!(
                "{count} stored messages have not been read into facts yet."
            ));
        }
        Ok(count)
    }

    /// The items of `T`'s kind that `scan` picks.
    pub fn list<T: Record>(&self, scan: Scan) -> Result<Vec<Item<T>>> {
        let mut items = Vec::new();
        self.rows(
            &Scan {
                kind: Some(T::KIND),
                ..scan
            },
            |row| self.unseal(&row)?.typed().map(|item| items.push(item)),
        )?;
        Ok(items)
    }

    /// Visits the items that `scan` picks, a page at a time, while `visit` returns true.
    pub fn walk<T: Record>(
        &self,
        scan: Scan,
        mut visit: impl FnMut(Item<T>) -> Result<bool>,
    ) -> Result<()> {
        self.walk_rows(
            Scan {
                kind: Some(T::KIND),
                ..scan
            },
            |row| visit(self.unseal(&row)?.typed()?),
        )
    }

    /// Visits every item that `scan` picks.
    pub fn each<T: Record>(
        &self,
        scan: Scan,
        mut visit: impl FnMut(Item<T>) -> Result<()>,
    ) -> Result<()> {
        self.walk(scan, |item| visit(item).map(|()| true))
    }

    pub fn walk_rows(
        &self,
        mut scan: Scan,
        mut visit: impl FnMut(ItemRow) -> Result<bool>,
    ) -> Result<()> {
        let mut size = FIRST_PAGE;
        loop {
            let mut rows = Vec::new();
            scan.limit = Some(size);
            self.rows(&scan, |row| {
                rows.push(row);
                Ok(())
            })?;
            scan.past = rows.get(size - 1).map(|last| last.number);
            for row in rows {
                if !visit(row)? {
                    return Ok(());
                }
            }
            if scan.past.is_none() {
                return Ok(());
            }
            size = (size * PAGE_GROWTH).min(LARGEST_PAGE);
        }
    }

    /// Streams one snapshot's rows. `each` must not use the store.
    pub fn rows(&self, scan: &Scan, mut each: impl FnMut(ItemRow) -> Result<()>) -> Result<()> {
        if !self.exists() {
            return Ok(());
        }
        let group = self
            .hashes(&Place {
                group: scan.group.clone(),
                member: None,
            })
            .0;
        self.ledger
            .store
            .scan(self.head.space, scan, group, &mut each)
    }

    pub fn unseal(&self, row: &ItemRow) -> Result<Raw> {
        let damaged = || Error::damaged(format!("item {} is damaged", self.id(row.number)));
        let (kind, state) = Kind::from_number(row.kind)
            .zip(State::from_number(row.state))
            .ok_or_else(damaged)?;
        let raw = Raw::erased(row.number, row.version, kind);
        let is_next = |epoch: u32| {
            (1..=EPOCHS_AHEAD).contains(&epoch.saturating_sub(self.secret.keys.newest()))
        };
        match &row.body {
            None if state == State::Erased => Ok(raw),
            // Rotations that began after this view was opened have sealed it under one of the next keys.
            Some(body) if body.epoch().is_some_and(is_next) => Err(Error::stale()),
            body => (body
                .as_ref()
                .and_then(|body| self.secret.keys.open(&self.context(&raw, state), body)))
            .and_then(|body| raw.with_body(state, &body))
            .ok_or_else(damaged),
        }
    }

    pub(super) fn seal(&self, raw: &Raw, place: &Place, seq: i64) -> Result<ItemRow> {
        let seal = || {
            self.secret
                .keys
                .seal(&self.context(raw, raw.state), &raw.body())
        };
        let body = (raw.state != State::Erased).then(seal).transpose()?;
        let (group, member) = self.hashes(place);
        let Raw {
            number,
            version,
            kind,
            state,
            ..
        } = *raw;
        Ok(ItemRow {
            number,
            version,
            seq,
            kind: kind as i64,
            state: state as i64,
            group,
            member,
            body,
        })
    }

    fn context(&self, raw: &Raw, state: State) -> [i64; 6] {
        [
            self.ledger.vault.store(),
            self.head.space,
            raw.number,
            raw.version,
            raw.kind as i64,
            state as i64,
        ]
    }

    pub(super) fn hashes(&self, place: &Place) -> (Option<Lookup>, Option<Lookup>) {
        let (vault, space) = (&self.ledger.vault, self.head.space.to_be_bytes());
        let group = place
            .group
            .as_ref()
            .map(|group| vault.lookup(&[b"group", &space, group.as_bytes()]));
        let member = group.zip(place.member.as_ref());
        (
            group,
            member.map(|(group, member)| vault.lookup(&[b"member", &group, member.as_bytes()])),
        )
    }

    /// The hashes of the space's tenant, user and whole name.
    pub(super) fn lookups(&self) -> (Lookup, Option<Lookup>, Option<Lookup>) {
        let (ledger, name) = (self.ledger, self.name());
        let person = name
            .user
            .as_ref()
            .map(|user| ledger.person_hash(&name.tenant, user));
        (
            ledger.tenant_hash(&name.tenant),
            person.or_else(|| {
                name.team
                    .as_ref()
                    .and_then(|_| ledger.teams_of(&name.tenant).person)
            }),
            Some(ledger.name_hash(name)),
        )
    }

    /// The space's row with `head` signed.
    pub(super) fn row_at(&self, head: Head) -> Result<SpaceRow> {
        let (vault, (tenant, person, name)) = (&self.ledger.vault, self.lookups());
        let secret = match &self.row {
            // Signing on top of a forged head would make the forgery ours.
            Some(row) if !vault.signed(&row.head.signed_bytes(), &row.signature) => {
                return Err(Error::damaged(format!(
                    "the head of space {:016x} is not signed",
                    head.space
                )));
            }
            Some(row) => row.secret.clone(),
            None => Some(vault.wrap(head.space, &self.secret)?),
        };
        Ok(SpaceRow {
            head,
            signature: vault.sign(&head.signed_bytes()),
            tenant,
            person,
            name,
            secret,
        })
    }

    /// Up to `limit` events before `seq`, newest first, each with its hash.
    pub fn events_before(&self, seq: i64, limit: usize) -> Result<Vec<(Event, Hash)>> {
        let damaged = |_| {
            Error::damaged(format!(
                "the log of space {:016x} is damaged",
                self.head.space
            ))
        };
        let rows = self
            .ledger
            .store
            .events(self.head.space, seq, true, limit)?;
        rows.iter()
            .map(|row| {
                Ok((
                    serde_json::from_slice(&row.body).map_err(damaged)?,
                    row.hash,
                ))
            })
            .collect()
    }

    /// Whether the log passes through `head`.
    pub fn passed(&self, head: &Head) -> Result<bool> {
        let rows = self
            .ledger
            .store
            .events(self.head.space, head.seq - 1, false, 1)?;
        Ok(rows.first().is_some_and(|row| row.hash == head.hash))
    }
}
