//! Which records does this JSON hold?
//!
//! They may be lines, the items of an array, or the items of a list such as `results` in a wrapping object.
//! `serde_json` parses one at a time, and this module steps over the punctuation between them. A parser cannot go
//! on after an error, so a record that it refuses is passed over by its brackets and its indentation.

use std::io::Read;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Deserializer;
use stillso::Result;
use stillso::providers::mend_surrogates;
use stillso_host::json::quote_long_integers;

use super::fields::{Row, is_among};
use super::reader::Event;
use super::window::{Window, line_ends};
use super::{Format, RECORD_BYTES};

/// Fields under which a wrapping object keeps its records.
const LISTS: &[&str] = &[
    "results",
    "records",
    "messages",
    "conversations",
    "facts",
    "memories",
    "entities",
    "relations",
    "data",
    "items",
];

pub(super) const NOT_AN_OBJECT: &str = "it is not a JSON object";

#[derive(Clone, Copy)]
struct List {
    line: usize,
    wrapped: bool,
}

pub(super) struct Scanner<R> {
    text: Window<R>,
    /// The list of records that is open.
    list: Option<List>,
    /// The blanks that start this line.
    indent: usize,
    /// The line of the last record, and its number among those that start there.
    start: (usize, usize),
}

impl<R: Read> Scanner<R> {
    pub fn new(source: R) -> Self {
        Self {
            text: Window::new(source),
            list: None,
            indent: 0,
            start: (0, 0),
        }
    }

    pub fn position(&self) -> (usize, Option<usize>) {
        (
            self.start.0.max(1),
            Some(self.start.1).filter(|&number| number > 1),
        )
    }

    pub fn next(&mut self) -> Result<Option<Event>> {
        loop {
            let starts_line = self.pass_blanks()? && self.indent == 0;
            match (self.text.peek()?, self.list) {
                (None, None) => return Ok(None),
                (byte @ (None | Some(b'[')), Some(list))
                    if byte.is_none() || starts_line && self.text.line > list.line =>
                {
                    (self.list, self.start) = (None, (list.line, 1));
                    return Ok(Some(Event::Damaged(
                        "the list of records is cut short".into(),
                    )));
                }
                // Joined files have an end-of-file mark, or the bytes of a byte-order mark, at each seam.
                (Some(b',' | 0x1A | 0xEF | 0xBB | 0xBF), _) => self.text.pass(1),
                // The fence around a model's reply.
                (Some(b'`'), None) => self.text.pass_line()?,
                (Some(b'['), None) => {
                    self.text.pass(1);
                    self.list = Some(List {
                        line: self.text.line,
                        wrapped: false,
                    });
                    return Ok(Some(Event::Open(Row::new())));
                }
                (Some(b']'), Some(list)) => {
                    self.text.pass(1);
                    self.list = None;
                    let rest = |text: &mut &[u8]| fields(text, Event::Close);
                    return if list.wrapped {
                        self.parse(1, rest)
                    } else {
                        Ok(Event::Close(Row::new()))
                    }
                    .map(Some);
                }
                (byte, list) => {
                    let line = self.text.line;
                    self.start = (
                        line,
                        if self.start.0 == line {
                            self.start.1 + 1
                        } else {
                            1
                        },
                    );
                    return match (byte, list) {
                        (Some(b'{'), Some(_)) => self.parse(0, |text| value(text).map(Event::Row)),
                        (Some(b'{'), None) => self.parse(0, |text| fields(text, Event::Row)),
                        _ => self
                            .pass_record(0)
                            .map(|_| Event::Damaged(NOT_AN_OBJECT.into())),
                    }
                    .map(Some);
                }
            }
        }
    }

    /// Whether they held the start of a line.
    fn pass_blanks(&mut self) -> Result<bool> {
        let mut new_line = self.start.0 == 0;
        while let Some(byte @ (b' ' | b'\t' | b'\n')) = self.text.peek()? {
            self.text.pass(1);
            new_line |= byte == b'\n';
            self.indent = if byte == b'\n' {
                0
            } else {
                self.indent + usize::from(new_line)
            };
        }
        Ok(new_line)
    }

    /// Reads an object, or the rest of one that has `open` braces behind it, in a window as wide as it needs.
    fn parse(
        &mut self,
        open: usize,
        parser: impl Fn(&mut &[u8]) -> Parsed<Event>,
    ) -> Result<Event> {
        let (parsed, length) = loop {
            let mut rest = self.text.ahead();
            let parsed = parser(&mut rest);
            let length = self.text.ahead().len() - rest.len();
            if !matches!(parsed, Err(Flaw::Unfinished)) || !self.text.widen(RECORD_BYTES) {
                break (parsed, length);
            }
        };
        let seen = if matches!(parsed, Err(Flaw::Unfinished)) {
            self.text.ahead().len()
        } else {
            length
        };
        let flaw = match parsed {
            _ if seen > RECORD_BYTES => Flaw::TooLarge,
            Ok(event) => {
                self.text.pass(length);
                if matches!(event, Event::Open(_)) {
                    self.list = Some(List {
                        line: self.text.line,
                        wrapped: true,
                    });
                }
                return Ok(event);
            }
            Err(flaw) => flaw,
        };
        let (first, stopped) = (
            self.text.line,
            self.text.line + line_ends(&self.text.ahead()[..length]),
        );
        let last = self.pass_record(open)?;
        let mut cause = match flaw {
            Flaw::TooLarge => format!("the record is over the limit of {} MiB", RECORD_BYTES >> 20),
            Flaw::TooDeep => "the record is nested too deeply".into(),
            Flaw::Invalid { below } if stopped + below <= last => {
                format!("the JSON is not valid at line {}", stopped + below)
            }
            Flaw::Invalid { .. } | Flaw::Unfinished => "the record is cut short".into(),
        };
        // The damage may have taken the list's end with it: of the whole file, or of a file with a list on each line.
        let next = self.text.peek()?;
        let line_lost =
            |list: &mut List| list.line == first && self.text.line > last && self.indent == 0;
        if self
            .list
            .take_if(|list| next.is_none() || next != Some(b']') && line_lost(list))
            .is_some()
        {
            cause += ", and no more of its list could be read";
        }
        Ok(Event::Damaged(cause))
    }

    /// Passes over what stands where a record should: until its brackets close, or until a line that is indented
    /// no further starts another. Gives its last line.
    fn pass_record(&mut self, mut open: usize) -> Result<usize> {
        let (indent, listed) = (self.indent, self.list.is_some());
        let (mut quoted, mut escaped) = (false, false);
        while let Some(byte) = self.text.peek()? {
            let closed = open == 0 && self.indent <= indent;
            match byte {
                b'\n' => {
                    let last = self.text.line;
                    self.pass_blanks()?;
                    let ended = match self.text.peek()? {
                        Some(b'{' | b'[') => self.indent <= indent,
                        Some(b']') => listed && self.indent < indent.max(1),
                        next => next.is_none(),
                    };
                    if closed || ended {
                        return Ok(last);
                    }
                    (quoted, escaped) = (false, false);
                    continue;
                }
                _ if quoted => {
                    (quoted, escaped) = (escaped || byte != b'"', !escaped && byte == b'\\')
                }
                b'"' => quoted = true,
                b',' | b']' if closed && listed => break,
                b'{' | b'[' => open += 1,
                b'}' | b']' => open = open.saturating_sub(1),
                _ => {}
            }
            self.text.pass(1);
        }
        Ok(self.text.line)
    }
}

/// Why a text does not parse. serde's own message may quote the record.
enum Flaw {
    /// More text may complete it.
    Unfinished,
    /// The error is this many lines below the start of the text that is left.
    Invalid {
        below: usize,
    },
    TooDeep,
    TooLarge,
}

type Parsed<T> = Result<T, Flaw>;

impl From<serde_json::Error> for Flaw {
    fn from(error: serde_json::Error) -> Self {
        match error {
            _ if error.is_eof() => Self::Unfinished,
            _ if error.to_string().starts_with("recursion limit") => Self::TooDeep,
            // Column 0 is the end of the line before.
            _ => Self::Invalid {
                below: error
                    .line()
                    .saturating_sub(if error.column() == 0 { 2 } else { 1 }),
            },
        }
    }
}

/// Takes one value from the start of `text`.
fn value<T: DeserializeOwned>(text: &mut &[u8]) -> Parsed<T> {
    let mut values = Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.next().ok_or(Flaw::Unfinished)??;
    let (whole, rest) = text.split_at(values.byte_offset());
    let whole = str::from_utf8(whole).map_err(<serde_json::Error as serde::de::Error>::custom)?;
    let value = serde_json::from_str(&mend_surrogates(&quote_long_integers(whole)))?;
    *text = rest;
    Ok(value)
}

/// Takes one of `marks` from the start of `text`.
fn mark(text: &mut &[u8], marks: &[u8]) -> Parsed<u8> {
    *text = text.trim_ascii_start();
    let (&mark, rest) = text.split_first().ok_or(Flaw::Unfinished)?;
    if !marks.contains(&mark) {
        return Err(Flaw::Invalid { below: 0 });
    }
    *text = rest;
    Ok(mark)
}

/// Takes the fields of an outermost object one by one, so that it can stop where a wrapper's list of records
/// opens. If none does, they make the event `whole`.
fn fields(text: &mut &[u8], whole: fn(Row) -> Event) -> Parsed<Event> {
    let mut row = Row::new();
    let mut last = mark(text, b"{,}")?;
    while last != b'}' && mark(text, b"}").is_err() {
        let name: String = value(text)?;
        mark(text, b":")?;
        let mut items = *text;
        if mark(&mut items, b"[").is_ok()
            && mark(&mut { items }, b"{]").is_ok()
            && is_among(&name, LISTS)
        {
            row.insert(name.clone(), serde_json::Value::Null);
            if Format::of(&row, None).is_none() {
                *text = items;
                return Ok(Event::Open(row));
            }
        }
        row.insert(name, value(text)?);
        last = mark(text, b",}")?;
    }
    Ok(whole(row))
}
