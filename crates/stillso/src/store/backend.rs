//! What must a database do?
//!
//! Run a query, and run statements as one transaction. Both databases get the same SQL, and nothing
//! passes through here but numbers, hashes and ciphertext.

use std::path::Path;

use crate::model::{Error, Result};

#[derive(Clone, Debug)]
pub(crate) enum Cell {
    Int(i64),
    Bytes(Option<Vec<u8>>),
}

impl From<i64> for Cell {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl<T: Into<Vec<u8>>> From<Option<T>> for Cell {
    fn from(bytes: Option<T>) -> Self {
        Self::Bytes(bytes.map(Into::into))
    }
}

/// One row's cells, taken from left to right.
pub(crate) struct Cells(pub std::vec::IntoIter<Cell>);

impl Cells {
    pub fn int(&mut self) -> Result<i64> {
        match self.0.next() {
            Some(Cell::Int(number)) => Ok(number),
            _ => Err(Error::damaged("a column of the store holds the wrong type")),
        }
    }

    pub fn int_or_negative(&mut self) -> i64 {
        self.int().unwrap_or(-1)
    }

    /// A number here is damage, which `verify` reports, so it only reads as empty.
    pub fn bytes(&mut self) -> Option<Vec<u8>> {
        match self.0.next() {
            Some(Cell::Bytes(bytes)) => bytes,
            _ => Some(Vec::new()),
        }
    }

    /// Bytes of another length are damage too, and read as zeros.
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes().map(|bytes| bytes.try_into().unwrap_or([0; N]))
    }
}

pub(crate) struct Statement {
    pub sql: &'static str,
    pub cells: Vec<Cell>,
    /// Unless it changes a row, the transaction is given up.
    pub guard: bool,
}

pub(crate) trait Backend: Send + Sync {
    /// Streams the rows of one consistent snapshot. `each` must not use the backend.
    fn query(
        &self,
        sql: &str,
        cells: &[Cell],
        each: &mut dyn FnMut(Cells) -> Result<()>,
    ) -> Result<()>;

    /// Runs all of the statements durably, or none. False if a guard changed no row.
    fn transact(&self, statements: Vec<Statement>) -> Result<bool>;

    /// Removes deleted rows' bytes from the database's files. False if that is out of reach for now.
    fn scrub(&self) -> Result<bool>;

    fn backup(&self, to: &Path) -> Result<()>;

    fn is_postgres(&self) -> bool;
}

/// The tables of format 1. `docs/format.md` says what the columns mean.
pub(super) fn schema(bytes: &str) -> String {
    format!(
        "CREATE TABLE stillso_meta (name {bytes} PRIMARY KEY, value {bytes} NOT NULL, until BIGINT NOT NULL);
        CREATE TABLE stillso_spaces (
            id BIGINT PRIMARY KEY, tenant {bytes} NOT NULL, person {bytes}, name {bytes} UNIQUE, secret {bytes},
            seq BIGINT NOT NULL, hash {bytes} NOT NULL, items BIGINT NOT NULL, at BIGINT NOT NULL,
            signature {bytes} NOT NULL, due BIGINT NOT NULL);
        CREATE INDEX stillso_spaces_tenant ON stillso_spaces (tenant, id);
        CREATE INDEX stillso_spaces_person ON stillso_spaces (person, id);
        CREATE TABLE stillso_events (
            space BIGINT NOT NULL, seq BIGINT NOT NULL, hash {bytes} NOT NULL, body {bytes} NOT NULL,
            PRIMARY KEY (space, seq));
        CREATE TABLE stillso_items (
            space BIGINT NOT NULL, number BIGINT NOT NULL, version BIGINT NOT NULL, seq BIGINT NOT NULL,
            kind BIGINT NOT NULL, state BIGINT NOT NULL, grp {bytes}, member {bytes}, body {bytes},
            PRIMARY KEY (space, number));
        CREATE UNIQUE INDEX stillso_items_member ON stillso_items (space, grp, member) WHERE member IS NOT NULL;
        CREATE INDEX stillso_items_live ON stillso_items (space, kind, number) WHERE state < 10;
        CREATE INDEX stillso_items_group ON stillso_items (space, grp, number) WHERE grp IS NOT NULL;
        CREATE INDEX stillso_items_seq ON stillso_items (space, seq);
        CREATE INDEX stillso_items_waiting ON stillso_items (state, space, number) WHERE state = 2 OR state = 4;"
    )
}
