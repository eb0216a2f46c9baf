//! How does a new process get a large index without building it?
//!
//! From a snapshot: the index as it stood at some head, sealed under its space's key and kept in the store. The
//! process then applies only the rows written since. A snapshot is a cache. One that is missing, damaged or of another
//! layout is passed over, and an erasure deletes it in its own transaction.

use borsh::{BorshDeserialize, BorshSerialize};

use super::Index;
use crate::ledger::Space;
use crate::model::Head;
use crate::text::keywords::Keywords;
use crate::text::terms::{Term, hash};

/// Raise it with any change to what an index holds, or to how that is worked out from a row.
const LAYOUT: u32 = 2;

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
    let bytes = space.snapshot(I::KINDS[0]).ok()??;
    let mut rest = &bytes[..];
    let (made_by, head) = <(Term, Head)>::deserialize(&mut rest).ok()?;
    if made_by != fingerprint(model) {
        return None;
    }
    Some((head, I::read(rest)?))
}

/// Keeps `index`, which is at the space's head. If that fails, as on a read-only store, the next process builds its own.
pub(super) fn save<I: Index>(space: &Space, model: &str, index: &I) {
    let mut bytes = Vec::new();
    if (fingerprint(model), space.head)
        .serialize(&mut bytes)
        .is_ok()
        && index.write(&mut bytes)
    {
        drop(space.keep_snapshot(I::KINDS[0], &bytes));
    }
}
