//! What does an export from another tool hold?
//!
//! `source` finds the files, `json`, `table` and `sheet` cut each into rows, `stream` tells the format from the rows,
//! and one module per family turns rows into [`Record`]s. One row is in memory at a time. Whatever is left
//! out is reported as [`Record::Skipped`], and a record's key is the same in every later export.

mod chats;
mod claude_code;
mod dates;
mod facts;
mod fields;
mod format;
mod json;
mod manifest;
mod memories;
mod messages;
mod numbers;
#[cfg(test)]
mod properties;
mod reader;
mod record;
mod rules;
mod sheet;
mod sink;
mod source;
mod stream;
mod subjects;
mod table;
#[cfg(test)]
mod tests;
mod vayl;
mod window;

pub use format::Format;
pub use record::{Record, Terms, Turn};
pub use source::read;

/// Bytes in one record, such as a conversation, which is held whole. A larger one is skipped as damaged.
pub const RECORD_BYTES: usize = 64 << 20;
/// Bytes unpacked from archives in one import, so that a small archive cannot fill the disk.
pub const ARCHIVE_BYTES: u64 = 16 << 30;
/// Entries of all the archives in one import, whose names are held to be sorted.
pub const ARCHIVE_ENTRIES: usize = 200_000;
/// Levels of archives within archives. An export in parts has two, and an archive can contain itself.
pub const ARCHIVE_DEPTH: usize = 3;
/// Bytes of records in a Vayl export, which is the one format that is held whole, to be sorted.
pub const VAYL_BYTES: usize = 64 << 20;

/// What the user may settle when a file leaves it open.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Read only this format.
    pub format: Option<Format>,
    /// Whether 03/04/2024 is in April. If unset, the file's other dates must show it.
    pub day_first: Option<bool>,
    /// Whether 1,250 in a table is one and a quarter. If unset, its other numbers show it.
    pub decimal_comma: Option<bool>,
    /// That of a file which is not UTF-8 and has no byte-order mark.
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub subject_column: SubjectColumn,
    pub blank_subject: Option<BlankSubject>,
}

/// Which column says whom a fact is about.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum SubjectColumn {
    /// `subject`, or a synonym.
    #[default]
    Usual,
    Named(String),
    /// Every fact is about the user.
    None,
}

/// Whom a row with a blank subject is about.
#[derive(Clone, Copy, Debug)]
pub enum BlankSubject {
    Above,
    User,
}
