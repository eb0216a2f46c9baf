//! Which format is this file in, and who reads its rows?
//!
//! The first row that fits a format decides for the file. Until then nothing is passed on, so a file of
//! unknown shape gives one error and no records.

use std::io::Read;

use stillso::Result;

use super::fields::{Row, damaged};
use super::json::{NOT_AN_OBJECT, Scanner};
use super::reader::{Event, Reader};
use super::sink::{Sink, Syntax};
use super::table::{Header, Table};
use super::{Format, Options, Record, chats, claude_code, facts, memories, messages, sheet, vayl};
use crate::files::office::Sheet;
use crate::files::text::Decoder;
use crate::files::{about, unreadable};

/// Bytes in which a header, and dates and numbers that show how they are written, are looked for: thousands of rows, and cheap to hold.
const HEAD: u64 = 1 << 20;
/// Lines among which a header or the start of JSON must be. A report's title and notes take far fewer.
pub(super) const PREAMBLE: usize = 50;
/// Rows that may fit no format before the file is given up on. They are held until then.
const PATIENCE: usize = 200;

/// What a file turned out to be.
pub(super) enum Shape {
    Known(Format),
    /// A list of no records.
    Empty,
    Blank,
    Unknown,
    /// JSON that is damaged before any format shows: where, and how.
    Broken(String, String),
}

fn reader(format: Format) -> Box<dyn Reader> {
    match format {
        Format::Chatgpt => Box::new(chats::chatgpt),
        Format::Claude => Box::new(chats::claude),
        Format::ClaudeCode => Box::<claude_code::Transcript>::default(),
        Format::Mcp => Box::new(memories::mcp),
        Format::Mem0 => Box::new(memories::mem0),
        Format::Vayl => Box::<vayl::Export>::default(),
        Format::Messages => Box::<messages::List>::default(),
        // A file of rules has no rows, and never comes here.
        Format::Facts | Format::Rules => Box::<facts::Rows>::default(),
    }
}

pub(super) fn read(
    name: &str,
    bytes: impl Read,
    options: &Options,
    each: &mut dyn FnMut(Record) -> Result<()>,
) -> Result<Shape> {
    let mut text = Decoder::new(bytes, options.encoding).map_err(|error| about(name, error))?;
    let mut head = Vec::new();
    text.by_ref()
        .take(HEAD)
        .read_to_end(&mut head)
        .map_err(|cause| about(name, unreadable(cause)))?;
    if head.trim_ascii().is_empty() && (head.len() as u64) < HEAD {
        return Ok(Shape::Blank);
    }
    let mut sink = Sink::new(name, options, each);
    if sink.dates.need_survey(&head) || sink.numbers.need_survey(&head) {
        survey(name, &mut sink, |sink| {
            rows(&head[..], &head, options.format, sink)
        })?;
    }
    let whole = head.as_slice().chain(&mut text);
    let shape =
        rows(whole, &head, options.format, &mut sink).map_err(|error| sink.locate(error))?;
    if let (Shape::Known(_), Some(notice)) = (&shape, text.notice()) {
        sink.notice(notice);
        sink.finish()?;
    }
    Ok(shape)
}

pub(super) fn read_sheet(
    name: &str,
    sheet: &Sheet,
    options: &Options,
    each: &mut dyn FnMut(Record) -> Result<()>,
) -> Result<Shape> {
    let read = |sink: &mut Sink| {
        sink.syntax = Syntax::Sheet;
        let Some((format, mut rows)) = sheet::rows(sheet, options.format)? else {
            return Ok(Shape::Unknown);
        };
        File::new(options.format, Some(format)).drain(sink, || {
            Ok(rows
                .next()
                .map(|(row, number)| (Event::Row(row), (number, None))))
        })
    };
    let mut sink = Sink::new(name, options, each);
    survey(name, &mut sink, read)?;
    read(&mut sink).map_err(|error| sink.locate(error))
}

/// A later date or number may show how an earlier one is written, so `read` goes through them first, and passes
/// nothing on. If no date shows the order of one that is in doubt, the file fails here.
fn survey(name: &str, sink: &mut Sink, read: impl Fn(&mut Sink) -> Result<Shape>) -> Result<()> {
    for surveying in [true, false] {
        if surveying || (sink.dates.doubted && sink.dates.order().is_none()) {
            let mut discard = |_| Ok(());
            let mut trial = Sink::new(name, sink.options, &mut discard);
            (trial.dates, trial.numbers) = (sink.dates, sink.numbers);
            trial.dates.surveying = surveying;
            read(&mut trial).map_err(|error| trial.locate(error))?;
            (sink.dates, sink.numbers) = (trial.dates, trial.numbers);
        }
    }
    sink.dates.surveying = false;
    Ok(())
}

fn rows(text: impl Read, head: &[u8], only: Option<Format>, sink: &mut Sink) -> Result<Shape> {
    let opens_json = |line: &[u8]| match line.trim_ascii() {
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'{' | b'[' | b']', ..]),
        line => line.starts_with(b"{"),
    };
    let json_line = head
        .split(|&byte| byte == b'\n')
        .take(PREAMBLE)
        .position(opens_json);
    let above_json = head
        .split_inclusive(|&byte| byte == b'\n')
        .take(json_line.unwrap_or(PREAMBLE))
        .map(<[u8]>::len)
        .sum();
    if let Some(header) = Header::find(&head[..above_json], only) {
        let mut file = File::new(only, Some(header.format));
        sink.syntax = Syntax::Text(header.separator);
        let mut table = Table::new(text, header)?;
        return file.drain(sink, || {
            Ok(table.next()?.map(|event| (event, (table.start, None))))
        });
    }
    if json_line.is_none() {
        return Ok(Shape::Unknown);
    }
    let mut scanner = Scanner::new(text);
    File::new(only, None).drain(sink, || {
        Ok(scanner.next()?.map(|event| (event, scanner.position())))
    })
}

type Located = (Event, (usize, Option<usize>));

struct File {
    only: Option<Format>,
    reader: Option<(Format, Box<dyn Reader>)>,
    /// What came before the format was known.
    held: Vec<Located>,
}

impl File {
    fn new(only: Option<Format>, format: Option<Format>) -> Self {
        Self {
            only,
            reader: format.map(|format| (format, reader(format))),
            held: Vec::new(),
        }
    }

    fn drain(
        &mut self,
        sink: &mut Sink,
        mut next: impl FnMut() -> Result<Option<Located>>,
    ) -> Result<Shape> {
        let mut failure = None;
        while self.held.len() < PATIENCE {
            match next() {
                Ok(Some(event)) => self.take(event, sink)?,
                Ok(None) => break,
                // What was read before the failure is still passed on.
                Err(error) => {
                    failure = Some(error);
                    break;
                }
            }
        }
        if let Some((_, reader)) = &mut self.reader {
            reader.finish(sink)?;
            sink.finish()?;
        }
        failure.map_or_else(|| Ok(self.shape(sink)), Err)
    }

    fn take(&mut self, (mut event, position): Located, sink: &mut Sink) -> Result<()> {
        if let (None, Event::Row(row)) = (&self.reader, &mut event) {
            self.reader = detect(row, self.only).map(|format| (format, reader(format)));
            if self.reader.is_none() {
                // Only its place is needed, and it may be large.
                row.clear();
            }
        }
        self.held.push((event, position));
        let Some((_, reader)) = &mut self.reader else {
            return Ok(());
        };
        for (event, position) in self.held.drain(..) {
            sink.position = position;
            let outcome = match event {
                Event::Row(row) => reader.row(&row, sink),
                Event::Damaged(cause) => Err(damaged(cause)),
                Event::Open(wrapper) => Ok(reader.boundary(&wrapper, true, sink)?),
                Event::Close(wrapper) => Ok(reader.boundary(&wrapper, false, sink)?),
            };
            sink.settle(outcome)?;
        }
        Ok(())
    }

    fn shape(&self, sink: &mut Sink) -> Shape {
        if let Some((format, _)) = self.reader {
            return Shape::Known(format);
        }
        let mut shape = if self.held.is_empty() {
            Shape::Unknown
        } else {
            Shape::Empty
        };
        for (event, position) in self.held.iter().rev() {
            sink.position = *position;
            match event {
                Event::Row(_) => return Shape::Unknown,
                Event::Damaged(cause) if cause == NOT_AN_OBJECT => return Shape::Unknown,
                Event::Damaged(cause) => shape = Shape::Broken(sink.place(), cause.clone()),
                Event::Open(_) | Event::Close(_) => {}
            }
        }
        shape
    }
}

/// A row that holds a whole list of messages is in that list's format.
fn detect(row: &Row, only: Option<Format>) -> Option<Format> {
    let listed = || {
        messages::listed(row)?
            .iter()
            .find_map(|message| Format::of(message.as_object()?, only))
    };
    Format::of(row, only).or_else(|| listed().filter(|&format| format == Format::Messages))
}
