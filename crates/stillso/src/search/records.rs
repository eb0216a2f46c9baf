//! Which facts' records does an index hold?
//!
//! A small one holds all, as JSON until they are wanted. A large one holds the first few megabytes that it meets, and
//! reads any other from the store when it is first wanted, with its neighbours.

use std::collections::HashMap;
use std::ops::Range;

use parking_lot::RwLock;

use crate::model::{Error, FactRecord, Result};

/// An index that can read records again keeps so many bytes of them unasked.
const UNASKED_BYTES: usize = 8 << 20;
/// How many neighbouring rows are read together.
const NEIGHBOURS: usize = 16;
/// An estimate for the cache's budget.
const BYTES_A_RECORD: usize = 48;

#[derive(Default)]
pub(super) struct Records(RwLock<Kept>);

#[derive(Default)]
struct Kept {
    by_row: HashMap<usize, Box<[u8]>>,
    bytes: usize,
}

impl Kept {
    fn insert(&mut self, row: usize, json: Vec<u8>) {
        self.by_row.entry(row).or_insert_with(|| {
            self.bytes += json.len();
            json.into()
        });
    }
}

impl Records {
    pub fn add(&mut self, row: usize, json: Vec<u8>, can_be_read_again: bool) {
        let kept = self.0.get_mut();
        if kept.bytes < UNASKED_BYTES || !can_be_read_again {
            kept.insert(row, json);
        }
    }

    pub fn remove(&mut self, row: usize) {
        let kept = self.0.get_mut();
        kept.bytes -= kept.by_row.remove(&row).map_or(0, |json| json.len());
    }

    /// A row that `read` does not give has changed since the index caught up, so the call must start again.
    pub fn get(
        &self,
        row: usize,
        read: impl FnOnce(Range<usize>) -> Result<Vec<(usize, Vec<u8>)>>,
    ) -> Result<FactRecord> {
        if !self.0.read().by_row.contains_key(&row) {
            let first = row - row % NEIGHBOURS;
            let (found, mut kept) = (read(first..first + NEIGHBOURS)?, self.0.write());
            found
                .into_iter()
                .for_each(|(row, json)| kept.insert(row, json));
        }
        serde_json::from_slice(self.0.read().by_row.get(&row).ok_or_else(Error::stale)?)
            .map_err(Error::internal)
    }

    pub fn bytes(&self) -> usize {
        let kept = self.0.read();
        kept.bytes + BYTES_A_RECORD * kept.by_row.len()
    }
}
