//! How are weights kept so that a start need not read them?
//!
//! As pieces of bytes in a file that is mapped into memory, each after its length and on a cache line of its own.

use std::fs::File;
use std::io;
use std::ops::{Deref, Range};
use std::sync::Arc;

use memmap2::{Mmap, MmapMut};

const LINE: usize = 64;

/// Some bytes of a mapping, from the start of a cache line.
#[derive(Clone)]
pub struct Piece {
    map: Arc<Mmap>,
    range: Range<usize>,
}

impl Deref for Piece {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.map[self.range.clone()]
    }
}

impl Piece {
    /// All of a file that is only ever replaced, and never written in place.
    pub fn mapped(file: &File) -> io::Result<Self> {
        // SAFETY: a file that is replaced by a rename keeps its bytes for those who have it mapped.
        let map = unsafe { Mmap::map(file)? };
        Ok(Self {
            range: 0..map.len(),
            map: map.into(),
        })
    }

    /// So many zeros in memory, as `fill` leaves them.
    pub fn filled(length: usize, fill: impl FnOnce(&mut [u8])) -> Option<Self> {
        let mut map = MmapMut::map_anon(length).ok()?;
        fill(&mut map);
        Some(Self {
            range: 0..length,
            map: map.make_read_only().ok()?.into(),
        })
    }

    pub fn copied(bytes: &[u8]) -> Option<Self> {
        Self::filled(bytes.len(), |room| room.copy_from_slice(bytes))
    }

    /// Splits off the next piece that [`Laying`] wrote.
    pub fn bytes(&mut self) -> Option<Self> {
        let length = usize::try_from(u64::from_le_bytes(*self.first_chunk()?)).ok()?;
        let start = (self.range.start + size_of::<u64>()).next_multiple_of(LINE);
        self.range.start = start
            .checked_add(length)
            .filter(|&end| end <= self.range.end)?;
        Some(Self {
            map: self.map.clone(),
            range: start..self.range.start,
        })
    }

    pub fn floats(&mut self) -> Option<Vec<f32>> {
        Some(
            self.bytes()?
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(f32::from_le_bytes)
                .collect(),
        )
    }
}

/// The bytes of a file of pieces.
#[derive(Default)]
pub struct Laying(pub Vec<u8>);

impl Laying {
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend((bytes.len() as u64).to_le_bytes());
        self.0.resize(self.0.len().next_multiple_of(LINE), 0);
        self.0.extend(bytes);
    }

    pub fn floats(&mut self, floats: &[f32]) {
        self.bytes(
            &floats
                .iter()
                .flat_map(|float| float.to_le_bytes())
                .collect::<Vec<_>>(),
        );
    }
}
