//! Where do sealed rows live?
//!
//! The store sees no plaintext. Its one kind of write moves a space's head from a known place, along with
//! that write's rows, so writers to a space take turns and a stale one changes nothing.

mod backend;
mod caches;
mod commit;
mod conninfo;
mod feed;
pub(crate) mod file;
mod postgres;
mod read;
mod sqlite;
mod tls;

use std::path::{Path, PathBuf};

pub(crate) use backend::Backend;
#[cfg(test)]
pub(crate) use backend::{Cell, Cells, Statement};
pub(crate) use commit::Commit;
pub use conninfo::Conninfo;
pub(crate) use feed::Stretch;
pub(crate) use read::{Scan, Spaces, States};

use crate::model::{Hash, Head, Number, Result};
use crate::vault::{Lookup, Sealed};

/// Where a store is.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub enum Location {
    /// In this process, and gone with it.
    Memory,
    /// A SQLite file.
    File(PathBuf),
    /// A `postgres://` URL, or libpq's list of `keyword=value`.
    Postgres(String),
}

impl From<&str> for Location {
    /// Reads `:memory:`, a connection string of PostgreSQL's, or a path.
    fn from(text: &str) -> Self {
        match text {
            ":memory:" => Self::Memory,
            _ if Conninfo::is_one(text) => Self::Postgres(text.into()),
            _ => Self::File(text.into()),
        }
    }
}

impl std::fmt::Display for Location {
    /// Leaves out a URL's password and options.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Memory => f.write_str(":memory:"),
            Self::File(path) => path.display().fmt(f),
            Self::Postgres(url) => match Conninfo::parse(url) {
                Ok(connection) => connection.fmt(f),
                Err(_) => f.write_str("postgres://…"),
            },
        }
    }
}

pub(crate) struct Store {
    pub backend: Box<dyn Backend>,
}

/// A space's row in the directory. An erased space keeps only its tenant and its signed head.
#[derive(Clone)]
pub(crate) struct SpaceRow {
    pub head: Head,
    pub signature: Vec<u8>,
    pub tenant: Lookup,
    pub person: Option<Lookup>,
    pub name: Option<Lookup>,
    pub secret: Option<Sealed>,
}

/// An item's row. An erased item keeps it, with no body, so that other processes learn of the erasure.
#[derive(Clone)]
pub(crate) struct ItemRow {
    pub number: Number,
    pub version: i64,
    /// The event that wrote this version.
    pub seq: i64,
    pub kind: i64,
    pub state: i64,
    pub group: Option<Lookup>,
    pub member: Option<Lookup>,
    pub body: Option<Sealed>,
}

pub(crate) struct EventRow {
    pub seq: i64,
    pub hash: Hash,
    pub body: Vec<u8>,
}

impl Store {
    pub fn open(location: &Location, connections: u32) -> Result<Self> {
        let backend: Box<dyn Backend> = match location {
            Location::Memory => Box::new(sqlite::Sqlite::open(None)?),
            Location::File(path) => Box::new(sqlite::Sqlite::open(Some(Path::new(path)))?),
            Location::Postgres(url) => Box::new(postgres::Postgres::open(url, connections)?),
        };
        Ok(Self { backend })
    }
}
