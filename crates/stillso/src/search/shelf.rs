//! How does an index get what it left in the store?
//!
//! A large index of facts holds few of their records, and starts with none of their vectors. A record is read from its
//! row. Vectors are read from the snapshot's pages, or from the rows if those have gone.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::ledger::{Ledger, Raw, Space};
use crate::model::{Error, Kind, Number, Result, SpaceId};

pub(crate) struct Shelf {
    ledger: Arc<Ledger>,
    space: SpaceId,
    has_lost_a_page: AtomicBool,
}

impl Shelf {
    pub(super) fn new(ledger: Arc<Ledger>, space: SpaceId) -> Self {
        Self {
            ledger,
            space,
            has_lost_a_page: false.into(),
        }
    }

    pub(super) fn open(&self) -> Result<Space<'_>> {
        self.ledger
            .space_by_id(self.space)?
            .ok_or_else(Error::stale)
    }

    /// Those of the items that are still live and whole.
    pub(super) fn live(space: &Space, numbers: &[Number]) -> Result<Vec<Raw>> {
        let rows = space.ledger.store.numbered(space.head.space, numbers)?;
        let opened = rows.iter().map(|row| space.unseal(row));
        opened
            .filter(|raw| {
                raw.as_ref()
                    .map_or_else(Error::is_stale, |raw| raw.state.is_live())
            })
            .collect()
    }

    /// The first page that is missed drops the snapshot, so that the next process makes a whole one.
    pub(super) fn page(&self, space: &Space, kind: Kind, id: i64) -> Result<Option<Vec<u8>>> {
        if self.has_lost_a_page.load(Relaxed) {
            return Ok(None);
        }
        let page = space.snapshot(kind, Some(id))?;
        if page.is_none() && !self.has_lost_a_page.swap(true, Relaxed) {
            drop(space.drop_snapshot(kind));
        }
        Ok(page)
    }
}
