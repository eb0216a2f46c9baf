//! How are a hundred thousand short lists loaded at once?
//!
//! A snapshot holds them end to end, in the order of their terms, and they are read where they lie. A list is copied out
//! only when it changes.

use std::io;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::text::terms::{Term, TermMap};

// Estimates for the cache's budget.
const BYTES_A_PACKED_LIST: usize = 12;
const BYTES_A_CHANGED_LIST: usize = 64;

/// A list for each term.
#[derive(Default)]
pub(super) struct Lists<T> {
    terms: Vec<Term>,
    ends: Vec<u32>,
    packed: Vec<T>,
    changed: TermMap<Vec<T>>,
    added: usize,
}

impl<T: Copy> Lists<T> {
    pub fn get(&self, term: Term) -> &[T] {
        self.changed
            .get(&term)
            .map_or_else(|| self.as_packed(term), Vec::as_slice)
    }

    fn as_packed(&self, term: Term) -> &[T] {
        self.terms
            .binary_search(&term)
            .map_or(&[], |at| self.packed_at(at))
    }

    fn packed_at(&self, at: usize) -> &[T] {
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.packed[start as usize..self.ends[at] as usize]
    }

    /// Adds `item` to a term's list, after all that `comes_first`.
    pub fn add(&mut self, term: Term, item: T, comes_first: impl Fn(&T) -> bool) {
        self.added += 1;
        match self.changed.get_mut(&term) {
            Some(list) if list.last().is_none_or(&comes_first) => list.push(item),
            Some(list) => list.insert(list.partition_point(comes_first), item),
            None => {
                let list = self.as_packed(term);
                let (first, rest) = list.split_at(list.partition_point(comes_first));
                self.changed.insert(term, [first, &[item], rest].concat());
            }
        }
    }

    /// In no order.
    pub fn all(&self) -> impl Iterator<Item = (Term, &[T])> {
        let packed = self
            .terms
            .iter()
            .enumerate()
            .filter(|(_, term)| !self.changed.contains_key(term));
        let changed = self
            .changed
            .iter()
            .map(|(&term, list)| (term, list.as_slice()));
        packed
            .map(|(at, &term)| (term, self.packed_at(at)))
            .chain(changed)
    }

    pub fn bytes(&self) -> usize {
        size_of::<T>() * (self.packed.len() + 2 * self.added)
            + BYTES_A_PACKED_LIST * self.terms.len()
            + BYTES_A_CHANGED_LIST * self.changed.len()
    }
}

impl<T: Copy + BorshSerialize> BorshSerialize for Lists<T> {
    fn serialize<W: io::Write>(&self, writer: &mut W) -> io::Result<()> {
        let mut all: Vec<_> = self.all().collect();
        all.sort_unstable_by_key(|(term, _)| *term);
        let (mut terms, mut ends, mut packed) = (Vec::new(), Vec::new(), Vec::<T>::new());
        for (term, list) in all {
            packed.extend(list);
            terms.push(term);
            ends.push(packed.len() as u32);
        }
        (terms, ends, packed).serialize(writer)
    }
}

impl<T: Default + BorshDeserialize> BorshDeserialize for Lists<T> {
    fn deserialize_reader<R: io::Read>(reader: &mut R) -> io::Result<Self> {
        let (terms, ends, packed) = BorshDeserialize::deserialize_reader(reader)?;
        Ok(Self {
            terms,
            ends,
            packed,
            ..Self::default()
        })
    }
}
