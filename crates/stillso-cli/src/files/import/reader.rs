//! What passes between a file's syntax and its format?
//!
//! `json`, `table` and `sheet` cut a file into [`Event`]s, and each format is a [`Reader`] of them. Neither side knows the
//! other: `stream` joins them.

use stillso::Result;

use super::fields::{Outcome, Row};
use super::sink::Sink;

pub(super) enum Event {
    Row(Row),
    /// A record is skipped for this cause, which quotes none of it.
    Damaged(String),
    /// A list of records begins, in a wrapper with these fields so far.
    Open(Row),
    /// The list has ended, and these fields of its wrapper came after it.
    Close(Row),
}

/// Turns the rows of one format into records.
pub(super) trait Reader {
    fn row(&mut self, row: &Row, sink: &mut Sink) -> Outcome;

    /// A list of rows starts or ends, in a wrapper with these fields.
    fn boundary(&mut self, _wrapper: &Row, _starts: bool, _sink: &mut Sink) -> Result<()> {
        Ok(())
    }

    fn finish(&mut self, _sink: &mut Sink) -> Result<()> {
        Ok(())
    }
}

impl<F: Fn(&Row, &mut Sink) -> Outcome> Reader for F {
    fn row(&mut self, row: &Row, sink: &mut Sink) -> Outcome {
        self(row, sink)
    }
}
