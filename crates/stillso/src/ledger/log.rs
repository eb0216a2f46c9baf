//! How is a stored log read, forwards and backwards?
//!
//! Events never change once written, so reading them a page at a time needs no snapshot.

use std::collections::HashMap;

use super::chain::{Chain, SignedHead, space_text};
use super::{Ledger, Space};
use crate::model::{Entry, Error, Event, Head, Number, Result, SpaceId};
use crate::store::{EventRow, SpaceRow};

const PAGE: usize = 512;
/// The hex digits of a commitment that make a mark: 128 bits.
const MARK_DIGITS: usize = 32;

impl Ledger {
    /// Visits the stored events up to `head`, oldest first and unchecked, while `visit` returns true.
    pub(super) fn walk_log(
        &self,
        head: &Head,
        mut visit: impl FnMut(EventRow) -> bool,
    ) -> Result<()> {
        let mut past = Some(i64::MIN);
        while let Some(seq) = past {
            let rows = self.store.events(head.space, seq, false, PAGE)?;
            past = rows.get(PAGE - 1).map(|last| last.seq);
            if !rows
                .into_iter()
                .all(|row| row.seq <= head.seq && visit(row))
            {
                break;
            }
        }
        Ok(())
    }

    /// Up to `limit` of a space's events after `seq`, oldest first.
    pub fn events_after(&self, space: SpaceId, seq: i64, limit: usize) -> Result<Vec<Event>> {
        let damaged =
            |_| Error::damaged(format!("the log of space {} is damaged", space_text(space)));
        let rows = self.store.events(space, seq, false, limit)?;
        rows.iter()
            .map(|row| serde_json::from_slice(&row.body).map_err(damaged))
            .collect()
    }

    /// A space's log as it is stored, for somebody else to check.
    pub fn chain(&self, row: &SpaceRow) -> Result<Chain> {
        let mut events = Vec::new();
        self.walk_log(&row.head, |event| {
            events.push(String::from_utf8_lossy(&event.body).into_owned());
            true
        })?;
        Ok(Chain {
            public_key: self.vault.public_key(),
            head: SignedHead::new(&row.head, &row.signature),
            events,
        })
    }
}

impl Space<'_> {
    /// The mark of each item that `wanted` picks: the commitment with which it entered the log. Its salt was random, so
    /// a mark tells nothing, and means the same item in every copy of the store, whatever was written since.
    pub fn marks(&self, wanted: impl Fn(Number) -> bool) -> Result<HashMap<Number, String>> {
        let mut marks = HashMap::new();
        self.walk_back(None, |event| {
            let entries = event.items.into_iter().filter(|entry| wanted(entry.0));
            marks.extend(entries.filter_map(|Entry(number, .., commitment)| {
                Some((number, commitment.get(..MARK_DIGITS)?.into()))
            }));
            Ok(true)
        })?;
        Ok(marks)
    }

    /// Visits the events from `from` or the head back to the first, while `visit` returns true. Each must link
    /// to the one after it, so an event that was changed is an error and is never shown.
    pub fn walk_back(
        &self,
        from: Option<i64>,
        mut visit: impl FnMut(Event) -> Result<bool>,
    ) -> Result<()> {
        let space = self.head.space;
        let damaged =
            || Error::damaged(format!("the log of space {} is damaged", space_text(space)));
        let mut seq = from.map_or(self.head.seq, |from| from.min(self.head.seq));
        let mut expected = (seq == self.head.seq).then_some(self.head.hash);
        while seq > 0 {
            // One more than is shown, since an event's hash covers that of the event before it.
            let rows = self
                .ledger
                .store
                .events(space, seq.saturating_add(1), true, PAGE + 1)?;
            for at in 0..PAGE.min(seq as usize) {
                let row = rows.get(at).ok_or_else(damaged)?;
                let first = Head::first(space);
                let before = Head {
                    hash: rows.get(at + 1).map_or(first.hash, |before| before.hash),
                    ..first
                };
                let event: Event = serde_json::from_slice(&row.body).map_err(|_| damaged())?;
                if event.seq != seq
                    || before.after(&event, &row.body).hash != expected.unwrap_or(row.hash)
                {
                    return Err(damaged());
                }
                if !visit(event)? {
                    return Ok(());
                }
                (seq, expected) = (seq - 1, Some(before.hash));
            }
        }
        Ok(())
    }
}
