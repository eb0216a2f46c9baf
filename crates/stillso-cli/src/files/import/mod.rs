//! What does an export from another tool hold?
//!
//! `source` finds the files, `json` and `table` cut each into rows, `stream` tells the format from the rows,
//! and one module per family turns rows into [`Record`]s. One row is in memory at a time. Whatever is left
//! out is reported as [`Record::Skipped`], and a record's key is the same in every later export.

mod chats;
mod claude_code;
mod dates;
mod facts;
mod fields;
mod format;
mod json;
mod memories;
mod messages;
#[cfg(test)]
mod properties;
mod reader;
mod record;
mod rules;
mod sink;
mod source;
mod stream;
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
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Read only this format.
    pub format: Option<Format>,
    /// Whether 03/04/2024 is in April. If unset, the file's other dates must show it.
    pub day_first: Option<bool>,
}
