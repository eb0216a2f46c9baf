//! Where are an index's vectors?
//!
//! In pages of so many rows. A snapshot may keep each full page apart, so that a new process fetches only those that its
//! question needs.

use std::io;
use std::ops::Range;
use std::sync::OnceLock;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::model::Result;

pub(super) const PAGE: usize = 128;

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct Matrix {
    /// 0 until a row has had a vector.
    pub dimension: usize,
    rows: usize,
    pages: Vec<Page>,
}

#[derive(Default)]
struct Page {
    /// It ends with the last row that has a vector.
    values: OnceLock<Vec<i8>>,
    /// What it is kept under, if it is kept apart.
    id: OnceLock<i64>,
}

impl Matrix {
    /// Adds a row. False if it has no vector of the same dimension as the others.
    pub fn push(&mut self, vector: Option<&[i8]>) -> bool {
        let at = self.rows % PAGE;
        self.rows += 1;
        if at == 0 {
            self.pages.push(Page {
                values: Vec::new().into(),
                id: OnceLock::new(),
            });
        }
        if self.dimension == 0 {
            self.dimension = vector.map_or(0, <[_]>::len);
        }
        let page = self.pages.last_mut().and_then(|page| page.values.get_mut());
        let Some((vector, page)) = vector.filter(|it| it.len() == self.dimension).zip(page) else {
            return false;
        };
        page.resize(at * self.dimension, 0);
        page.extend(vector);
        true
    }

    pub fn blank(&mut self, row: usize) {
        let (page, start) = (
            self.pages[row / PAGE].values.get_mut(),
            row % PAGE * self.dimension,
        );
        if let Some(values) = page.and_then(|page| page.get_mut(start..start + self.dimension)) {
            values.fill(0);
        }
    }

    /// The values from a row to the end of its page, which must have been fetched.
    pub fn from(&self, row: usize) -> &[i8] {
        let page = self.pages[row / PAGE].values.get();
        page.and_then(|page| page.get(row % PAGE * self.dimension..))
            .unwrap_or_default()
    }

    /// Has `read` give each page that is not here, and whose rows are `wanted`.
    pub fn fetch(
        &self,
        wanted: impl Fn(Range<usize>) -> bool,
        read: impl Fn(i64, Range<usize>) -> Result<Vec<i8>>,
    ) -> Result<()> {
        for (at, page) in self.pages.iter().enumerate() {
            let rows = || at * PAGE..(at + 1) * PAGE;
            if let Some(&id) = page
                .id
                .get()
                .filter(|_| page.values.get().is_none() && wanted(rows()))
            {
                drop(page.values.set(read(id, rows())?));
            }
        }
        Ok(())
    }

    /// The full pages that are not kept apart yet, each with the place for its id.
    pub fn unkept(&self) -> impl Iterator<Item = (&OnceLock<i64>, &[i8])> {
        let full = self.pages[..self.rows / PAGE]
            .iter()
            .filter(|page| page.id.get().is_none());
        full.filter_map(|page| Some((&page.id, page.values.get()?.as_slice())))
    }

    pub fn has_kept_pages(&self) -> bool {
        self.pages
            .first()
            .is_some_and(|page| page.id.get().is_some())
    }

    pub fn bytes(&self) -> usize {
        self.rows * self.dimension
    }
}

pub(super) fn as_bytes(values: &[i8]) -> Vec<u8> {
    values.iter().map(|value| value.cast_unsigned()).collect()
}

pub(super) fn as_values(bytes: Vec<u8>) -> Vec<i8> {
    bytes.into_iter().map(u8::cast_signed).collect()
}

impl BorshSerialize for Page {
    fn serialize<W: io::Write>(&self, writer: &mut W) -> io::Result<()> {
        let values = self.values.get().filter(|_| self.id.get().is_none());
        (self.id.get(), values.map(|values| as_bytes(values))).serialize(writer)
    }
}

impl BorshDeserialize for Page {
    fn deserialize_reader<R: io::Read>(reader: &mut R) -> io::Result<Self> {
        let (id, bytes) = <(Option<i64>, Option<Vec<u8>>)>::deserialize_reader(reader)?;
        Ok(Self {
            values: bytes.map(as_values).map(Into::into).unwrap_or_default(),
            id: id.map(Into::into).unwrap_or_default(),
        })
    }
}
