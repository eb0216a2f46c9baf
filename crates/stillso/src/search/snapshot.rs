//! How does a new process get a large index without building it?
//!
//! From a snapshot: the index as it stood at some head, sealed under its space's key and kept in the store. The
//! process then applies only the rows written since. A snapshot is a cache. One that is missing, damaged or of another
//! layout is passed over, and an erasure deletes it in its own transaction.

use borsh::BorshDeserialize;

use super::Index;
use super::matrix::as_bytes;
use crate::ledger::Space;
use crate::model::{Error, Head, Result};
use crate::text::keywords::Keywords;
use crate::text::terms::{Term, hash};
use crate::vault::random_id;

/// Raise it with any change to what an index holds, or to how that is worked out from a row.
const LAYOUT: u32 = 3;
/// So many pages of vectors are written in one transaction, which keeps it short and small.
const PAGES_AT_ONCE: usize = 64;

/// What must be the same for a snapshot to be of use. Terms are hashes, which another build may make differently.
fn fingerprint(model: &str) -> Term {
    let probe = Keywords::of("running parseRetryHeader");
    let terms = probe.terms.iter().chain(&probe.forms).map(Term::to_string);
    hash(terms.chain([
        env!("CARGO_PKG_VERSION").into(),
        LAYOUT.to_string(),
        model.into(),
    ]))
}

pub(super) fn load<I: Index>(space: &Space, model: &str) -> Option<(Head, I)> {
    let bytes = space.snapshot(I::KINDS[0], None).ok()??;
    let mut rest = &bytes[..];
    let (made_by, head) = <(Term, Head)>::deserialize(&mut rest).ok()?;
    if made_by != fingerprint(model) {
        return None;
    }
    Some((head, I::read(rest)?))
}

/// Keeps `index`, which is at the space's head. It gives up if the head moves, since that may have been an erasure.
pub(super) fn save<I: Index>(space: &Space, model: &str, index: &I) -> Result<()> {
    let kind = I::KINDS[0];
    if let Some(matrix) = index.paged() {
        if !matrix.has_kept_pages() {
            space.drop_snapshot(kind)?;
        }
        for pages in matrix.unkept().collect::<Vec<_>>().chunks(PAGES_AT_ONCE) {
            let ids = pages
                .iter()
                .map(|_| random_id())
                .collect::<Result<Vec<_>>>()?;
            space.keep_snapshot(
                kind,
                ids.iter()
                    .zip(pages)
                    .map(|(&id, (_, values))| (Some(id), as_bytes(values))),
            )?;
            pages
                .iter()
                .zip(ids)
                .for_each(|((place, _), id)| _ = place.set(id));
        }
    }
    let mut bytes = borsh::to_vec(&(fingerprint(model), space.head)).map_err(Error::internal)?;
    if index.write(&mut bytes) {
        space.keep_snapshot(kind, [(None, bytes)])?;
    }
    Ok(())
}
