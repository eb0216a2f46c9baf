//! Has this input been taken in before?
//!
//! An input with a key leaves a marker that outlives it, so importing again doubles nothing and revives nothing.

use std::collections::HashSet;

use crate::ledger::Draft;
use crate::model::{MarkerRecord, Record, Result};

/// Whether an input with this key was taken in before. If not, it now has been.
pub(crate) fn seen(
    draft: &mut Draft,
    fresh: &mut HashSet<String>,
    key: &Option<String>,
    batch: &Option<String>,
) -> Result<bool> {
    let Some(key) = key else { return Ok(false) };
    let marker = MarkerRecord::new(key, batch.clone());
    if fresh.contains(key) || draft.space.at::<MarkerRecord>(&marker.place())?.is_some() {
        return Ok(true);
    }
    fresh.insert(key.clone());
    draft.add(marker).map(|_| false)
}
