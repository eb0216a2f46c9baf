//! Which rows does this CSV or TSV hold?
//!
//! The header is the first line that names a known format's columns, and it shows the separator. Cells are
//! split here because a CSV parser lets one unclosed quote swallow every later row without a word.

use std::collections::VecDeque;
use std::io::{BufRead, Read};

use serde_json::Value;
use stillso::{Error, Result, limits};

use super::Format;
use super::fields::{Row, same_name};
use super::json::Event;
use crate::files::unreadable;

/// Lines that may stand above the header.
const PREAMBLE: usize = 50;
/// Bytes in a row.
const ROW_BYTES: usize = 2 * limits::TEXT;

#[derive(Clone)]
pub(super) struct Header {
    line: usize,
    separator: char,
    names: Vec<String>,
    pub format: Format,
}

impl Header {
    pub fn find(head: &[u8], only: Option<Format>) -> Option<Self> {
        String::from_utf8_lossy(head)
            .lines()
            .take(PREAMBLE)
            .zip(1..)
            .find_map(|(text, line)| {
                [',', ';', '\t', '|'].into_iter().find_map(|separator| {
                    let mut cells = Cells::default();
                    cells.read(text, separator);
                    let row = cells
                        .done
                        .iter()
                        .map(|name| (name.clone(), Value::Null))
                        .collect();
                    let format = Format::of(&row, only).filter(|format| match format {
                        // One word on a line is not enough to make a text file a table.
                        Format::Mem0 => row.keys().any(|name| same_name(name, "id")),
                        _ => matches!(format, Format::Facts | Format::Messages | Format::Vayl),
                    })?;
                    Some(Self {
                        line,
                        separator,
                        names: cells.done,
                        format,
                    })
                })
            })
    }
}

pub(super) struct Table<R> {
    source: R,
    header: Header,
    /// Lines to read again, after a quote that never closed.
    returned: VecDeque<String>,
    line: usize,
    pub start: usize,
}

impl<R: BufRead> Table<R> {
    pub fn new(source: R, header: Header) -> Result<Self> {
        let names: Vec<_> = header
            .names
            .iter()
            .zip(1..)
            .filter(|(name, _)| !name.is_empty())
            .take(1000)
            .collect();
        for (index, (name, column)) in names.iter().enumerate() {
            if let Some((_, first)) = names[..index]
                .iter()
                .find(|(other, _)| other.to_lowercase() == name.to_lowercase())
            {
                let message =
                    format!("columns {first} and {column} of the header have the same name");
                return Err(Error::invalid(message, "Rename or remove one of them."));
            }
        }
        let mut table = Self {
            source,
            start: header.line,
            header,
            returned: VecDeque::new(),
            line: 0,
        };
        while table.line < table.start && table.next_line()?.is_some() {}
        Ok(table)
    }

    pub fn next(&mut self) -> Result<Option<Event>> {
        while let Some(line) = self.next_line()? {
            self.start = self.line;
            let cells = match self.cells(line)? {
                Ok(cells) => cells,
                Err(cause) => return Ok(Some(Event::Damaged(cause))),
            };
            let names = &self.header.names;
            // Markdown has a rule under its header and a fence below its last row, and joined files repeat theirs.
            let empty = cells
                .iter()
                .all(|cell| cell.chars().all(|c| "-:`\u{1a}".contains(c)));
            if empty || cells == *names {
                continue;
            }
            let width = names
                .iter()
                .rposition(|name| !name.is_empty())
                .map_or(0, |last| last + 1);
            if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
                let cause = "the row has more cells than the header; put quotes around a cell that holds the separator";
                return Ok(Some(Event::Damaged(cause.into())));
            }
            let named = names
                .iter()
                .cloned()
                .zip(cells)
                .filter(|(name, _)| !name.is_empty());
            return Ok(Some(Event::Row(
                named
                    .map(|(name, cell)| (name, cell.into()))
                    .collect::<Row>(),
            )));
        }
        Ok(None)
    }

    /// The cells of the row that starts with `first`, or what is wrong with it.
    fn cells(&mut self, first: String) -> Result<Result<Vec<String>, String>> {
        if first.len() > ROW_BYTES {
            return Ok(Err(format!(
                "the row is over the limit of {} MiB",
                ROW_BYTES >> 20
            )));
        }
        let (mut cells, mut further, mut bytes) = (Cells::default(), Vec::new(), first.len());
        cells.read(&first, self.header.separator);
        while cells.open.is_some() && !cells.broken && bytes <= ROW_BYTES {
            let Some(line) = self.next_line()? else { break };
            cells.read(&line, self.header.separator);
            bytes += line.len();
            further.push(line);
        }
        if cells.open.is_some() {
            self.line -= further.len();
            further
                .into_iter()
                .rev()
                .for_each(|line| self.returned.push_front(line));
            return Ok(Err("a quote is not closed".into()));
        }
        let unfinished = !further.last().unwrap_or(&first).ends_with('\n')
            && !first.trim_matches([' ', '`', '\u{1a}']).is_empty();
        if unfinished && cells.done.len() < self.header.names.len() {
            return Ok(Err("the file ends inside the row".into()));
        }
        Ok(Ok(cells.done))
    }

    fn next_line(&mut self) -> Result<Option<String>> {
        self.line += 1;
        if let Some(line) = self.returned.pop_front() {
            return Ok(Some(line));
        }
        let mut line = Vec::new();
        self.source
            .by_ref()
            .take(ROW_BYTES as u64 + 1)
            .read_until(b'\n', &mut line)
            .map_err(unreadable)?;
        if line.is_empty() {
            self.line -= 1;
            return Ok(None);
        }
        if !line.ends_with(b"\n") {
            self.source.skip_until(b'\n').map_err(unreadable)?;
        }
        Ok(Some(String::from_utf8_lossy(&line).into_owned()))
    }
}

/// A row, read a line at a time.
#[derive(Default)]
struct Cells {
    done: Vec<String>,
    /// A quoted cell that goes on in the next line.
    open: Option<String>,
    /// That cell met a quote which cannot be its end.
    broken: bool,
}

impl Cells {
    fn read(&mut self, line: &str, separator: char) {
        let is_padding = |c: char| c.is_whitespace() && c != separator;
        let mut rest = Some(line);
        while let Some(text) = rest {
            let carried = self.open.take();
            let inner = if carried.is_some() {
                Some(text)
            } else {
                text.trim_start_matches(is_padding).strip_prefix('"')
            };
            if let Some(inner) = inner {
                let end = closing_quote(inner);
                let after = end.map(|end| inner[end + 1..].trim_start_matches(is_padding));
                let closed =
                    after.is_some_and(|after| after.is_empty() || after.starts_with(separator));
                // Otherwise the cell only starts with a quotation, as in `"Dune" by Herbert`.
                if closed || end.is_none() || carried.is_some() {
                    let cell = carried.unwrap_or_default()
                        + &inner[..end.unwrap_or(inner.len())].replace("\"\"", "\"");
                    if !closed {
                        (self.open, self.broken) = (Some(cell), end.is_some());
                        return;
                    }
                    self.done.push(cell.trim().to_owned());
                    rest = after.and_then(|after| after.strip_prefix(separator));
                    continue;
                }
            }
            let (cell, after) = text
                .split_once(separator)
                .map_or((text, None), |(cell, after)| (cell, Some(after)));
            self.done.push(cell.trim().to_owned());
            rest = after;
        }
    }
}

/// The first quote that is not doubled.
fn closing_quote(text: &str) -> Option<usize> {
    let mut quotes = text.match_indices('"').map(|(at, _)| at).peekable();
    loop {
        let at = quotes.next()?;
        if quotes.next_if_eq(&(at + 1)).is_none() {
            return Some(at);
        }
    }
}
