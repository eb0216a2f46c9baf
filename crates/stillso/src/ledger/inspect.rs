//! Do a space's rows agree with its signed log?
//!
//! The rows are read in one snapshot, and the newest of them tells which event the snapshot saw. The log is
//! replayed to that event, so writers need not stop and cause no false alarm.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::chain::{Replay, space_text};
use super::{Ledger, Raw, Space};
use crate::model::{Entry, ErrorCode, Head, Id, Number, Result, SpaceId, SpaceName, State};
use crate::store::{ItemRow, Scan, SpaceRow, States};

/// Something that `verify` found wrong.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Problem {
    /// The space's id, unless the problem is not one space's.
    pub space: Option<String>,
    /// The space's names, if they can be read.
    pub name: Option<SpaceName>,
    /// The item at fault, if it is one item.
    pub item: Option<Id>,
    /// What is wrong. It quotes no content.
    pub message: String,
}

impl Problem {
    pub(crate) fn of_space(space: SpaceId, fault: &str) -> Self {
        let space = space_text(space);
        Self {
            message: format!("space {space}: {fault}"),
            space: Some(space),
            ..Self::default()
        }
    }
}

pub(crate) struct Inspection {
    pub name: Option<SpaceName>,
    /// The head at which the rows were read.
    pub head: Head,
    pub problems: Vec<Problem>,
    /// How many items have content.
    pub items: u64,
    /// Those items, and the events up to `head`, if they were to be kept.
    pub(super) kept: Option<(Vec<Raw>, Vec<String>)>,
}

/// What each row says of itself, and the event that wrote it. `None` for a row that is already reported.
type Rows = BTreeMap<Number, Option<(Entry, i64)>>;

impl Inspection {
    fn report(&mut self, item: Option<Number>, fault: &str) {
        let item = item.map(|number| Id {
            space: self.head.space,
            number,
        });
        let fault = item.map_or_else(|| fault.into(), |item| format!("item {item} {fault}"));
        self.problems.push(Problem {
            name: self.name.clone(),
            item,
            ..Problem::of_space(self.head.space, &fault)
        });
    }

    /// Damage is a finding. Any other error means that the store could not be asked.
    fn unless_damaged<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if matches!(error.code, ErrorCode::Damaged | ErrorCode::WrongKey) => {
                self.report(None, &error.message);
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    fn check_row(&mut self, space: &Space, row: &ItemRow) -> Option<(Entry, i64)> {
        let opened = space
            .unseal(row)
            .and_then(|raw| Ok((space.hashes(&raw.place()?), raw)));
        let fault = match opened {
            Err(_) if row.body.is_none() => "has lost its content, and no event erased it",
            Err(_) => {
                "fails its seal: its content or status was changed, or it is from another place"
            }
            Ok((place, _)) if place != (row.group, row.member) => "is filed in the wrong place",
            Ok((_, raw)) => {
                let entry = raw.entry();
                if raw.state != State::Erased {
                    self.items += 1;
                    if let Some((items, _)) = &mut self.kept {
                        items.push(raw);
                    }
                }
                return Some((entry, row.seq));
            }
        };
        self.report(Some(row.number), fault);
        None
    }

    fn compare(&mut self, replay: &Replay, mut rows: Rows) {
        for (&number, logged) in &replay.items {
            let fault = match rows.remove(&number) {
                Some(None) => continue,
                Some(Some(stored)) if stored == *logged => continue,
                None => "is in the log, and its row is gone",
                Some(Some((stored, _)))
                    if stored.3 == State::Erased && logged.0.3 != State::Erased =>
                {
                    "has lost its content, and no event erased it"
                }
                Some(Some(_)) => "is not the version that the log records",
            };
            self.report(Some(number), fault);
        }
        for (number, _) in rows.into_iter().filter(|(_, row)| row.is_some()) {
            self.report(Some(number), "is stored, and is not in the log");
        }
    }
}

impl Ledger {
    /// Checks one space. Its log must pass through `anchor`, if there is one.
    pub fn inspect(
        &self,
        mut row: SpaceRow,
        anchor: Option<Head>,
        keep: bool,
    ) -> Result<Inspection> {
        loop {
            let kept = keep.then(Default::default);
            let mut found = Inspection {
                name: None,
                head: row.head,
                problems: Vec::new(),
                items: 0,
                kept,
            };
            let rows = self.read_rows(&row, &mut found)?;
            match self.store.space(row.head.space)? {
                None => found.report(None, "it has been dropped"),
                // It was rotated or erased meanwhile, so the keys that opened the rows were the wrong ones.
                Some(now) if now.secret != row.secret => {
                    row = now;
                    continue;
                }
                Some(now) => {
                    let checked = self.check_log(&now, anchor, rows, &mut found);
                    found.unless_damaged(checked)?;
                }
            }
            return Ok(found);
        }
    }

    /// `None` if the rows cannot be read at all.
    fn read_rows(&self, row: &SpaceRow, found: &mut Inspection) -> Result<Option<Rows>> {
        let Some(space) = found.unless_damaged(Space::open(self, row.clone()))? else {
            return Ok(None);
        };
        found.name = space.as_ref().map(|space| space.name().clone());
        let mut rows = Rows::new();
        let read = self.store.scan(
            row.head.space,
            &Scan {
                states: States::All,
                ..Scan::default()
            },
            None,
            &mut |row| {
                match &space {
                    Some(space) => drop(rows.insert(row.number, found.check_row(space, &row))),
                    None => found.report(Some(row.number), "is stored in a space that has no keys"),
                }
                found.head.seq = found.head.seq.max(row.seq);
                Ok(())
            },
        );
        Ok(found.unless_damaged(read)?.map(|()| rows))
    }

    fn check_log(
        &self,
        row: &SpaceRow,
        anchor: Option<Head>,
        rows: Option<Rows>,
        found: &mut Inspection,
    ) -> Result<()> {
        let (head, mut rows) = (row.head, rows);
        if !self.vault.signed(&head.signed_bytes(), &row.signature) {
            found.report(None, "its head is not signed by this store");
        }
        let (seen, mut replay, mut fault) =
            (found.head.seq.min(head.seq), Replay::new(head.space), None);
        let mut anchored = anchor.is_none();
        self.walk_log(&head, |event| {
            let seq = replay.head.seq + 1;
            let linked = replay
                .step(&event.body)
                .and_then(|()| match (event.seq, event.hash) {
                    stored if stored == (seq, replay.head.hash) => Ok(()),
                    _ => Err("does not match its hash"),
                });
            fault = linked.err().map(|fault| format!("event {seq} {fault}"));
            anchored |= anchor == Some(replay.head);
            if let Some((_, events)) = found.kept.as_mut().filter(|_| seq <= seen) {
                events.push(String::from_utf8_lossy(&event.body).into_owned());
            }
            if let Some(rows) = rows.take_if(|_| fault.is_none() && seq == seen) {
                found.head = replay.head;
                found.compare(&replay, rows);
            }
            fault.is_none()
        })?;
        let emptied = row.secret.is_none();
        let fault = match fault.as_deref() {
            Some(fault) => fault,
            None if replay.head != head => {
                "its events do not lead to its head: the log was cut or changed"
            }
            None if !anchored => "its log does not reach the checkpoint: it was cut or rewritten",
            None if emptied && !replay.erased => "it has lost its keys, and no event erased it",
            None if replay.erased && !(emptied && row.name.is_none() && row.person.is_none()) => {
                "its log says that it was erased, and its keys or names are still there"
            }
            None if self.runs_past(&head)? => {
                "its log goes on past its head: the head was moved back"
            }
            None => return Ok(()),
        };
        found.report(None, fault);
        Ok(())
    }

    /// A writer adds an event and moves the head at once, so the head is read second.
    fn runs_past(&self, head: &Head) -> Result<bool> {
        let Some(next) = self.store.events(head.space, head.seq, false, 1)?.pop() else {
            return Ok(false);
        };
        Ok(self
            .store
            .space(head.space)?
            .is_none_or(|now| now.head.seq < next.seq))
    }
}
