//! Where does each record of this JSON start and end?
//!
//! Records may be lines, the items of an array, or the items of a list such as `results` in a wrapping
//! object. A parser stops at the first error, so this only finds the edges and lets serde parse one record at
//! a time. Valid JSON is never cut; after damage, reading goes on at the next line that starts a record.

use std::io::BufRead;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde_json::Value;
use stillso::Result;

use super::fields::{Row, is_among};
use super::{Format, RECORD_BYTES, RECORD_DEPTH};
use crate::files::unreadable;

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

pub(super) enum Event {
    Row(Row),
    Damaged(String),
    /// A list of records begins, in a wrapper with these fields so far.
    Open(Row),
    /// The list has ended, and these fields of its wrapper came after it.
    Close(Row),
}

/// How the scan of one record ended.
enum End {
    Whole,
    TooDeep,
    /// It is a wrapper, and its list of records starts here.
    List(Row),
    Broken(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    File,
    Array,
    WrappedList,
    /// The rest of a wrapper, after its list.
    Wrapper,
}

pub(super) struct Scanner<R> {
    source: R,
    /// No record spans lines.
    by_line: bool,
    within: Within,
    line: usize,
    /// The blanks that start this line, and whether nothing else has come yet.
    indent: usize,
    fresh: bool,
    /// The line of the last record, and its number among those that start there.
    start: (usize, usize),
    record: Vec<u8>,
}

impl<R: BufRead> Scanner<R> {
    /// `head` is a copy of the start of `source`.
    pub fn new(source: R, head: &[u8]) -> Self {
        let (by_line, within) = (is_by_line(head), Within::File);
        Self {
            source,
            by_line,
            within,
            line: 1,
            indent: 0,
            fresh: true,
            start: (0, 0),
            record: Vec::new(),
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
            if self.within == Within::Wrapper {
                self.within = Within::File;
                return self.object(b"{\"\":0", Event::Close).map(Some);
            }
            let listed = self.within != Within::File;
            match self.peek()? {
                None | Some(b'\n') if listed && (self.by_line || self.peek()?.is_none()) => {
                    (self.within, self.start) = (Within::File, (self.line, 1));
                    return Ok(Some(Event::Damaged(
                        "the list of records is cut short".into(),
                    )));
                }
                None => return Ok(None),
                Some(byte @ (b' ' | b'\t' | b'\n' | b',' | 0x1A)) => self.advance(byte),
                Some(b'/' | b'#' | b'`') if self.fresh => self.skip_line()?,
                Some(b'[') if !listed => {
                    self.advance(b'[');
                    self.within = Within::Array;
                    return Ok(Some(Event::Open(Row::new())));
                }
                Some(b']') if listed => {
                    self.advance(b']');
                    self.within = if self.within == Within::Array {
                        Within::File
                    } else {
                        Within::Wrapper
                    };
                    if self.within == Within::File {
                        return Ok(Some(Event::Close(Row::new())));
                    }
                }
                Some(byte) => {
                    self.start = (
                        self.line,
                        if self.start.0 == self.line {
                            self.start.1 + 1
                        } else {
                            1
                        },
                    );
                    if byte != b'{' {
                        return self.stray().map(Some);
                    }
                    self.advance(byte);
                    return self.object(b"{", Event::Row).map(Some);
                }
            }
        }
    }

    fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.source.fill_buf().map_err(unreadable)?.first().copied())
    }

    fn advance(&mut self, byte: u8) {
        self.source.consume(1);
        match byte {
            b'\n' => (self.line, self.indent, self.fresh) = (self.line + 1, 0, true),
            b' ' | b'\t' => self.indent += usize::from(self.fresh),
            _ => self.fresh = false,
        }
    }

    fn skip_line(&mut self) -> Result<()> {
        while let Some(byte) = self.peek()?.filter(|&byte| byte != b'\n') {
            self.advance(byte);
        }
        Ok(())
    }

    /// Passes over something that stands where a record should.
    fn stray(&mut self) -> Result<Event> {
        let mut depth = 0usize;
        while let Some(byte) = self.peek()? {
            let in_list = self.within != Within::File;
            match byte {
                b'\n' if depth == 0 || self.by_line => break,
                b',' | b']' if depth == 0 && in_list => break,
                b'[' | b'{' if in_list => depth += 1,
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.advance(byte);
            if byte == b'"' {
                self.record.clear();
                self.string()?;
            }
        }
        Ok(Event::Damaged(NOT_AN_OBJECT.into()))
    }

    /// Reads the object that `opening` begins.
    fn object(&mut self, opening: &[u8], whole: fn(Row) -> Event) -> Result<Event> {
        let indent = self.indent;
        self.record.clear();
        self.record.extend(opening);
        Ok(match self.scan(indent)? {
            End::Whole if self.record.len() > RECORD_BYTES => Event::Damaged(format!(
                "the record is over the limit of {} MiB",
                RECORD_BYTES >> 20
            )),
            End::Whole => parse(&self.record, self.start.0).map_or_else(Event::Damaged, whole),
            End::TooDeep => Event::Damaged(format!(
                "the record is nested beyond the limit of {RECORD_DEPTH} levels"
            )),
            End::List(fields) => {
                self.within = Within::WrappedList;
                Event::Open(fields)
            }
            End::Broken(cause) => Event::Damaged(self.recover(indent, cause.into())?),
        })
    }

    fn keep(&mut self, byte: u8) {
        self.advance(byte);
        if self.record.len() <= RECORD_BYTES {
            self.record.push(byte);
        }
    }

    /// Copies the record up to its closing brace, less comments and trailing commas.
    fn scan(&mut self, indent: usize) -> Result<End> {
        let broken = |cause| Ok(End::Broken(cause));
        let (mut closers, mut last, mut name, mut too_deep) = (vec![b'}'], b'{', 0..0, false);
        while let Some(&closer) = closers.last() {
            let Some(byte) = self.peek()? else {
                return broken("the file ends inside the record");
            };
            match byte {
                b'\n' if self.by_line => return broken("the line ends inside the record"),
                b' ' | b'\t' if self.fresh => self.advance(byte),
                b' ' | b'\t' | b'\n' => self.keep(byte),
                b'/' => self.skip_line()?,
                b'{' if self.fresh && self.indent <= indent && closer == b'}' && last != b':' => {
                    return broken("the record is not closed");
                }
                b'}' | b']' if byte != closer => {
                    return broken("the record's brackets do not match");
                }
                b'[' if closers.len() == 1 && self.within == Within::File => {
                    self.advance(byte);
                    if let Some(fields) = self.wrapper(name.clone())? {
                        return Ok(End::List(fields));
                    }
                    self.record.push(byte);
                    closers.push(b']');
                }
                b'{' | b'[' if closers.len() > RECORD_BYTES => {
                    return broken("the record is not closed");
                }
                b'{' | b'[' => {
                    closers.push(if byte == b'{' { b'}' } else { b']' });
                    too_deep |= closers.len() > RECORD_DEPTH;
                    self.keep(byte);
                }
                b'}' | b']' => {
                    if last == b',' && self.record.len() <= RECORD_BYTES {
                        self.record
                            .truncate(self.record.trim_ascii_end().len().saturating_sub(1));
                    }
                    closers.pop();
                    self.keep(byte);
                }
                b'"' => {
                    self.keep(byte);
                    name.start = self.record.len();
                    if !self.string()? {
                        return broken("a string is cut short");
                    }
                    name.end = self.record.len() - 1;
                }
                _ => self.keep(byte),
            }
            last = if b" \t\n/".contains(&byte) {
                last
            } else {
                byte
            };
        }
        Ok(if too_deep { End::TooDeep } else { End::Whole })
    }

    /// Copies a string's content and closing quote. False if its line ends first.
    fn string(&mut self) -> Result<bool> {
        let mut escaped = false;
        loop {
            let buffer = self.source.fill_buf().map_err(unreadable)?;
            let stop = buffer.iter().position(|&byte| {
                let stops = byte == b'\n' || (byte == b'"' && !escaped);
                escaped = byte == b'\\' && !escaped;
                stops
            });
            let (length, next) = (stop.unwrap_or(buffer.len()), stop.map(|stop| buffer[stop]));
            if self.record.len() <= RECORD_BYTES {
                self.record.extend(&buffer[..length]);
            }
            self.source.consume(length);
            match next {
                Some(b'"') => {
                    self.keep(b'"');
                    return Ok(true);
                }
                None if length > 0 => {}
                _ => return Ok(false),
            }
        }
    }

    /// The fields so far, if the array that has just opened under `name` lists records and its object is not one.
    fn wrapper(&mut self, name: std::ops::Range<usize>) -> Result<Option<Row>> {
        if !is_among(
            &String::from_utf8_lossy(self.record.get(name).unwrap_or_default()),
            LISTS,
        ) {
            return Ok(None);
        }
        while let Some(byte) = self
            .peek()?
            .filter(|&byte| b" \t".contains(&byte) || byte == b'\n' && !self.by_line)
        {
            self.advance(byte);
        }
        let lists_objects = matches!(self.peek()?, Some(b'{' | b']' | b'/'));
        let fields = parse(&[&self.record[..], b"null}"].concat(), 0).ok();
        Ok(fields.filter(|fields| lists_objects && Format::of(fields, None).is_none()))
    }

    /// Moves to the next line that can start a record, and adds to `cause` what that passed over.
    fn recover(&mut self, indent: usize, cause: String) -> Result<String> {
        let mut passed = 0;
        while let Some(byte) = self.peek()? {
            let ends_list =
                byte == b']' && self.within != Within::File && self.indent < indent.max(1);
            if (byte == b'\n' && self.by_line)
                || (self.fresh && self.indent <= indent && (byte == b'{' || ends_list))
            {
                return Ok(cause);
            }
            self.advance(byte);
            passed += 1;
        }
        self.within = Within::File;
        Ok(if passed > 1 {
            format!("{cause}; the {passed} bytes after it, to the end, were skipped too")
        } else {
            cause
        })
    }
}

/// Whether a whole value on one line is followed by the start of another, which one JSON document cannot have.
fn is_by_line(head: &[u8]) -> bool {
    let lines: Vec<_> = head
        .split(|&b| b == b'\n')
        .map(<[u8]>::trim_ascii_end)
        .filter(|l| !l.is_empty())
        .take(20)
        .collect();
    let whole = |line: &[u8]| matches!(line, [b'{', .., b'}'] | [b'[', .., b']']);
    let spread = lines
        .first()
        .is_some_and(|line| line.starts_with(b"[") && !whole(line) || *line == b"{");
    let closes_later =
        |line: &&[u8]| !whole(line) && matches!(line.trim_ascii_start(), [b']' | b'}' | b',', ..]);
    let follows = |pair: &[&[u8]]| {
        whole(pair[1])
            && !pair[0].ends_with(b",")
            && !pair[0].ends_with(b"[")
            && !pair[0].ends_with(b":")
    };
    !spread && !lines.iter().any(closes_later) && lines.windows(2).any(follows)
}

fn parse(record: &[u8], line: usize) -> Result<Row, String> {
    // JavaScript writes half a surrogate pair when it cuts a string, which serde refuses.
    static LAX: LazyLock<Regex> = LazyLock::new(|| {
        let pair = r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..";
        Regex::new(&format!(r"(?-u){pair}|(\\u[dD][89a-fA-F]..)|\\.")).expect("a valid pattern")
    });
    let mend = |found: &Captures| {
        if found.get(1).is_some() {
            br"\ufffd".to_vec()
        } else {
            found[0].to_vec()
        }
    };
    match serde_json::from_slice(record)
        .or_else(|_| serde_json::from_slice(&LAX.replace_all(record, mend)))
    {
        Ok(Value::Object(row)) => Ok(row),
        Ok(_) => Err(NOT_AN_OBJECT.into()),
        // serde's message may quote the record, so keep only the position.
        Err(error) => Err(format!(
            "the JSON is not valid at line {}",
            line + error.line().saturating_sub(1)
        )),
    }
}
