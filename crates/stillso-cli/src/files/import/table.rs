//! Which rows does this CSV or TSV hold?
//!
//! The header is the first line that names a known format's columns, and it shows the separator. The `csv`
//! crate's parser reads one cell at a time. It accepts any quoting, so each cell is compared with the bytes that
//! it came from: otherwise one unclosed quote would swallow the later rows without a word.

use std::collections::HashMap;
use std::io::Read;

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};
use serde_json::Value;
use stillso::{Error, Result, limits};

use super::Format;
use super::fields::{Row, same_name};
use super::reader::Event;
use super::window::Window;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Bytes in a row: the longest value, and as much again for its quotes and the other cells.
const ROW_BYTES: usize = 2 * limits::TEXT;
/// A row of only these says nothing: it is a rule, a fence, or the end-of-file mark.
const FILLER: &str = "-:`\u{1a}";

pub(super) struct Header {
    /// The bytes up to the first row.
    end: usize,
    pub separator: u8,
    names: Vec<String>,
    pub format: Format,
}

impl Header {
    /// The header among the first lines of a file.
    pub fn find(lines: &[u8], only: Option<Format>) -> Option<Self> {
        let mut splitters = SEPARATORS.map(Splitter::new);
        (0..lines.len())
            .filter(|&at| at == 0 || lines[at - 1] == b'\n')
            .find_map(|start| {
                splitters.iter_mut().find_map(|splitter| {
                    let (names, length) = splitter.row(&lines[start..])?;
                    let format = format_of(&names, only)?;
                    Some(Self {
                        end: start + length,
                        separator: splitter.separator,
                        names,
                        format,
                    })
                })
            })
    }
}

/// The format of a table whose header has these names.
pub(super) fn format_of(names: &[String], only: Option<Format>) -> Option<Format> {
    let row = names
        .iter()
        .map(|name| (name.clone(), Value::Null))
        .collect();
    Format::of(&row, only).filter(|format| match format {
        // One word on a line is not enough to make a text file a table.
        Format::Mem0 => row.keys().any(|name| same_name(name, "id")),
        _ => matches!(format, Format::Facts | Format::Messages | Format::Vayl),
    })
}

pub(super) fn check_names(names: &[String]) -> Result<()> {
    let mut columns = HashMap::new();
    for (name, column) in names.iter().zip(1..).filter(|(name, _)| !name.is_empty()) {
        if let Some(first) = columns.insert(name.to_lowercase(), column) {
            let message = format!("columns {first} and {column} of the header have the same name");
            return Err(Error::invalid(message, "Rename or remove one of them."));
        }
    }
    Ok(())
}

pub(super) struct Table<R> {
    text: Window<R>,
    splitter: Splitter,
    names: Vec<String>,
    /// The line of the last row.
    pub start: usize,
}

impl<R: Read> Table<R> {
    pub fn new(source: R, header: Header) -> Result<Self> {
        check_names(&header.names)?;
        let mut text = Window::new(source);
        while text.widen(header.end) {}
        text.pass(header.end);
        Ok(Self {
            start: text.line,
            text,
            splitter: Splitter::new(header.separator),
            names: header.names,
        })
    }

    pub fn next(&mut self) -> Result<Option<Event>> {
        let damaged = |cause: &str| Ok(Some(Event::Damaged(cause.into())));
        while self.text.peek()?.is_some() {
            while self.text.widen(ROW_BYTES) {}
            self.start = self.text.line;
            let ahead = &self.text.ahead()[..self.text.ahead().len().min(ROW_BYTES)];
            let Some((cells, length)) = self.splitter.row(ahead) else {
                self.text.pass_line()?;
                return damaged("a quote is not closed");
            };
            let (ended, is_text) = (
                ahead[..length].ends_with(b"\n"),
                str::from_utf8(&ahead[..length]).is_ok(),
            );
            self.text.pass(length);
            if length == ROW_BYTES && !ended {
                self.text.pass_line()?;
                return damaged(&format!(
                    "the row is over the limit of {} MiB",
                    ROW_BYTES >> 20
                ));
            }
            // Joined files repeat their header.
            if cells
                .iter()
                .all(|cell| cell.chars().all(|c| FILLER.contains(c)))
                || cells == self.names
            {
                continue;
            }
            let width = self
                .names
                .iter()
                .rposition(|name| !name.is_empty())
                .map_or(0, |last| last + 1);
            return if !is_text {
                damaged("the row is not in the encoding of the rest of the file")
            } else if !ended && cells.len() < self.names.len() {
                damaged("the file ends inside the row")
            } else if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
                damaged(
                    "the row has more cells than the header; put quotes around a cell that holds the separator",
                )
            } else {
                let named = self
                    .names
                    .iter()
                    .cloned()
                    .zip(cells)
                    .filter(|(name, _)| !name.is_empty());
                Ok(Some(Event::Row(
                    named
                        .map(|(name, cell)| (name, cell.into()))
                        .collect::<Row>(),
                )))
            };
        }
        Ok(None)
    }
}

struct Splitter {
    parser: csv_core::Reader,
    separator: u8,
    cell: Vec<u8>,
}

impl Splitter {
    fn new(separator: u8) -> Self {
        let parser = ReaderBuilder::new()
            .delimiter(separator)
            .terminator(Terminator::Any(b'\n'))
            .build();
        Self {
            parser,
            separator,
            cell: vec![0; ROW_BYTES],
        }
    }

    /// The trimmed cells of the row that starts `text`, and its length. `None` if a quote is not closed.
    fn row(&mut self, text: &[u8]) -> Option<(Vec<String>, usize)> {
        let quotes = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'"').count();
        let (mut cells, mut rest) = (
            Vec::new(),
            text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text),
        );
        self.parser.reset();
        loop {
            // The parser would take a quote after a space for part of the cell.
            rest = &rest[rest
                .iter()
                .take_while(|&&byte| b" \t".contains(&byte) && byte != self.separator)
                .count()..];
            let (result, read, written) = match rest {
                // It would also pass over an empty line, and the next row would be given the wrong one.
                [b'\n', ..] => (ReadFieldResult::Field { record_end: true }, 1, 0),
                [] => (ReadFieldResult::End, 0, 0),
                _ => self.parser.read_field(rest, &mut self.cell),
            };
            let delimited = matches!(result, ReadFieldResult::Field { .. });
            let (raw, mut cell) = (
                &rest[..read - usize::from(delimited)],
                &self.cell[..written],
            );
            let well_quoted =
                raw.trim_ascii_end().ends_with(b"\"") && quotes(raw) == 2 * quotes(cell) + 2;
            if raw.starts_with(b"\"") && !well_quoted {
                if raw.contains(&b'\n') || !delimited && quotes(raw) % 2 == 1 {
                    return None;
                }
                // It only starts with a quotation, as in `"Dune" by Herbert`.
                cell = raw;
            }
            cells.push(String::from_utf8_lossy(cell).trim().to_owned());
            rest = &rest[read..];
            if result != (ReadFieldResult::Field { record_end: false }) {
                return Some((cells, text.len() - rest.len()));
            }
        }
    }
}
