//! Which rows does this sheet hold?
//!
//! As in a CSV file, the header is the first row that names a known format's columns, and whatever is above it is a
//! title. A cell under no heading is a note in the margin, and belongs to no row.

use stillso::Result;

use super::Format;
use super::fields::Row;
use super::stream::PREAMBLE;
use super::table::{check_names, format_of};
use crate::files::office::Sheet;

/// The sheet's format, and each row below its header with the number that a spreadsheet gives it.
pub(super) fn rows(
    sheet: &Sheet,
    only: Option<Format>,
) -> Result<Option<(Format, impl Iterator<Item = (Row, usize)>)>> {
    let found = sheet
        .rows
        .values()
        .take(PREAMBLE)
        .enumerate()
        .find_map(|(at, cells)| {
            let names: Vec<_> = cells.values().cloned().collect();
            Some((at, cells, format_of(&names, only)?, names))
        });
    let Some((at, header, format, names)) = found else {
        return Ok(None);
    };
    check_names(&names)?;
    // A long list may repeat its header for each page.
    let below = sheet.rows.iter().skip(at + 1).filter(move |(_, cells)| {
        *cells != header && cells.keys().any(|column| header.contains_key(column))
    });
    let rows = below.map(move |(number, cells)| {
        let cell = |column| cells.get(column).cloned().unwrap_or_default();
        let row = header
            .iter()
            .map(|(column, name)| (name.clone(), cell(column).into()));
        (row.collect(), *number as usize + 1)
    });
    Ok(Some((format, rows)))
}
