//! How does a new process get a large index without building it?
//!
//! From a snapshot: the index as it stood at some head, sealed under its space's key and kept in the store. The
//! process then applies only the rows written since. A snapshot is a cache. One that is missing, damaged or of another
//! layout is passed over, and an erasure deletes it in its own transaction.

use std::io::{self, BufReader, Cursor, Read};
use std::sync::mpsc::{Receiver, sync_channel};

use borsh::BorshDeserialize;

use super::Index;
use super::matrix::as_bytes;
use crate::ledger::Space;
use crate::model::{Error, Head, Result};
use crate::text::keywords::Keywords;
use crate::text::terms::{Term, hash};
use crate::vault::{random, random_id};

/// Raise it with any change to what an index holds, or to how that is worked out from a row.
const LAYOUT: u32 = 5;
/// So many pages of vectors are written in one transaction, which keeps it short and small.
const PAGES_AT_ONCE: usize = 64;
/// A snapshot is sealed in parts of so many bytes. One thread opens them while another takes them in, and none is ever
/// held whole.
const PART: usize = 112 << 10;
/// How many parts may wait to be taken in.
const PARTS_AHEAD: usize = 8;
/// Each part ends in the same random bytes, which tell it from a part of another snapshot.
const EDITION: usize = 8;

/// What a part is kept under. Pages of vectors have the positive numbers.
fn place_of(part: usize) -> Option<i64> {
    (part > 0).then(|| -1 - part as i64)
}

struct Parts {
    current: Cursor<Vec<u8>>,
    rest: Receiver<Vec<u8>>,
}

impl Read for Parts {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            self.current = Cursor::new(self.rest.recv().unwrap_or_default());
        }
        self.current.read(buffer)
    }
}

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
    let part = |number| {
        let mut bytes = space.snapshot(I::KINDS[0], place_of(number)).ok()??;
        let edition = bytes.split_off(bytes.len().checked_sub(EDITION)?);
        Some((bytes, edition))
    };
    let (first, edition) = part(0)?;
    let (opened, rest) = sync_channel(PARTS_AHEAD);
    std::thread::scope(|threads| {
        threads.spawn(move || {
            let later = (1..)
                .map_while(part)
                .take_while(|(_, other)| *other == edition);
            drop(
                later
                    .map(|(bytes, _)| bytes)
                    .try_for_each(|bytes| opened.send(bytes)),
            );
        });
        let mut bytes = BufReader::new(Parts {
            current: Cursor::new(first),
            rest,
        });
        let (made_by, head) = <(Term, Head)>::deserialize_reader(&mut bytes).ok()?;
        (made_by == fingerprint(model)).then(|| Some((head, I::read(&mut bytes)?)))?
    })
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
        let edition = random::<EDITION>()?;
        let parts = bytes.chunks(PART).enumerate();
        space.keep_snapshot(
            kind,
            parts.map(|(number, part)| (place_of(number), [part, &edition].concat())),
        )?;
    }
    Ok(())
}
