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
    has_met_damage: AtomicBool,
}

impl Shelf {
    pub(super) fn new(ledger: Arc<Ledger>, space: SpaceId) -> Self {
        Self {
            ledger,
            space,
            has_lost_a_page: false.into(),
            has_met_damage: false.into(),
        }
    }

    pub(super) fn open(&self) -> Result<Space<'_>> {
        self.ledger
            .space_by_id(self.space)?
            .ok_or_else(Error::stale)
    }

    /// Those of the facts that are still live and whole. A damaged one spoils the index, and its snapshot.
    pub(super) fn live(&self, space: &Space, numbers: &[Number]) -> Result<Vec<Raw>> {
        let mut live = Vec::new();
        for row in space.ledger.store.numbered(space.head.space, numbers)? {
            match space.unseal(&row) {
                Ok(raw) => live.extend(raw.state.is_live().then_some(raw)),
                Err(error) if error.is_stale() => return Err(error),
                Err(_) if self.has_met_damage.swap(true, Relaxed) => {}
                Err(_) => drop(space.drop_snapshot(Kind::Fact)),
            }
        }
        Ok(live)
    }

    pub(super) fn has_met_damage(&self) -> bool {
        self.has_met_damage.load(Relaxed)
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
