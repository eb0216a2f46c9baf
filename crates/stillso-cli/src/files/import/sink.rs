//! Where do one file's records go, and what are they called?
//!
//! A key depends on the source's own id, or else on the content and how often it has occurred; never on the
//! file's name or on a line number, which change between exports.

use std::collections::HashMap;

use stillso::{Result, Time, limits};

use super::dates::Dates;
use super::fields::{Fault, Outcome, as_typed};
use super::numbers::Numbers;
use super::{Format, Options, Record, Turn};
use crate::files::about;

/// Distinct contents whose occurrences are counted at once. Counting then starts afresh, to keep memory flat.
const WINDOW: usize = 400_000;
/// Turns, and bytes of their text, at which a long session is passed on.
const BATCH: (usize, usize) = (500, 4 << 20);

/// Notices about one file, so that a column of free text cannot give one for each row.
const NOTICES: usize = 10;

/// How a file is cut into rows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    Json,
    /// CSV and its like, with this separator.
    Text(u8),
    Sheet,
}

pub(super) struct Sink<'a> {
    each: &'a mut dyn FnMut(Record) -> Result<()>,
    file: &'a str,
    pub options: &'a Options,
    pub syntax: Syntax,
    /// Where the current row starts: its line, and its number if it shares that line.
    pub position: (usize, Option<usize>),
    pub dates: Dates,
    pub numbers: Numbers,
    notices: Vec<String>,
    counts: HashMap<[u8; 12], u32>,
    window: usize,
    left_out: Vec<(&'static str, usize)>,
}

impl<'a> Sink<'a> {
    pub fn new(
        file: &'a str,
        options: &'a Options,
        each: &'a mut dyn FnMut(Record) -> Result<()>,
    ) -> Self {
        Self {
            each,
            file,
            position: (1, None),
            options,
            syntax: Syntax::Json,
            dates: Dates::new(options.day_first),
            numbers: Numbers::new(options.decimal_comma),
            notices: Vec::new(),
            counts: HashMap::new(),
            window: 0,
            left_out: Vec::new(),
        }
    }

    pub fn emit(&mut self, record: Record) -> Result<()> {
        (self.each)(record)
    }

    pub fn place(&self) -> String {
        match self.position {
            (row, _) if self.syntax == Syntax::Sheet => format!("{}, row {row}", self.file),
            (line, None) => format!("{}, line {line}", self.file),
            (line, Some(number)) => format!("{}, line {line}, record {number}", self.file),
        }
    }

    /// Reports damage at the current row and goes on; only a fatal fault is an error.
    pub fn settle(&mut self, outcome: Outcome) -> Result<()> {
        match outcome {
            Ok(()) => Ok(()),
            Err(Fault::Damaged(cause)) => self.emit(Record::Skipped {
                place: self.place(),
                cause,
                damaged: true,
                count: 1,
            }),
            Err(Fault::Fatal(error)) => Err(error),
        }
    }

    /// Adds the current place to an error.
    pub fn locate(&self, error: stillso::Error) -> stillso::Error {
        about(self.place(), error)
    }

    /// Counts what is left out by design. Each cause is reported once, at the end of the file.
    pub fn leave_out(&mut self, cause: &'static str, count: usize) {
        match self.left_out.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, total)) => *total += count,
            None if count > 0 => self.left_out.push((cause, count)),
            None => {}
        }
    }

    /// Each is reported once, at the end of the file.
    pub fn notice(&mut self, text: String) {
        if self.notices.len() < NOTICES && !self.notices.contains(&text) {
            self.notices.push(text);
        }
    }

    pub fn finish(&mut self) -> Result<()> {
        for text in std::mem::take(&mut self.notices) {
            self.emit(Record::Notice {
                text: format!("{}: {text}", self.file),
            })?;
        }
        for (cause, count) in std::mem::take(&mut self.left_out) {
            self.emit(Record::Skipped {
                place: self.file.into(),
                cause: cause.into(),
                damaged: false,
                count,
            })?;
        }
        Ok(())
    }

    /// How often `content` has come before in this file.
    pub fn repeats(&mut self, content: &[&str]) -> u32 {
        if self.counts.len() >= WINDOW {
            self.counts.clear();
            self.window += 1;
        }
        let mut short = [0; 12];
        short.copy_from_slice(&digest(content).as_bytes()[..12]);
        *self
            .counts
            .entry(short)
            .and_modify(|count| *count = count.saturating_add(1))
            .or_default()
    }

    /// The key of something with no id, for which a repeat is a new statement.
    pub fn counted_key(&mut self, format: Format, content: &[&str]) -> String {
        let occurrence = format!("{}.{}", self.repeats(content), self.window);
        hashed_key(format, &[content, &[&occurrence]].concat())
    }
}

fn digest(parts: &[&str]) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for part in parts.iter().map(|part| as_typed(part)) {
        hasher
            .update(&(part.len() as u64).to_le_bytes())
            .update(part.as_bytes());
    }
    hasher.finalize()
}

pub(super) fn hashed_key(format: Format, content: &[&str]) -> String {
    format!("{format}:{}", &digest(content).to_hex()[..32])
}

/// The source's own id, which stays readable if it is short and plain.
pub(super) fn own_key(format: Format, id: &str) -> String {
    let plain = id.len() <= 72 && id.bytes().all(|byte| byte.is_ascii_graphic());
    if plain {
        format!("{format}:{id}")
    } else {
        hashed_key(format, &[id])
    }
}

pub(super) fn stamp(at: Option<Time>) -> String {
    at.map(|at| at.micros().to_string()).unwrap_or_default()
}

/// A turn before it has a key.
pub(super) struct Said {
    pub id: Option<String>,
    pub hooks_key: Option<String>,
    pub role: &'static str,
    pub name: Option<String>,
    pub text: String,
    pub at: Option<Time>,
}

/// The turns of one session that have yet to be passed on.
pub(super) struct Session {
    format: Format,
    pub id: Option<String>,
    pub title: Option<String>,
    pub folder: Option<String>,
    /// Fixed when the first turns are passed on.
    name: Option<String>,
    /// Each with its place in the file.
    waiting: Vec<(Said, String)>,
    bytes: usize,
}

impl Session {
    pub fn new(format: Format, id: Option<String>) -> Self {
        Self {
            format,
            id,
            title: None,
            folder: None,
            name: None,
            waiting: Vec::new(),
            bytes: 0,
        }
    }

    pub fn push(&mut self, said: Said, sink: &mut Sink) -> Result<()> {
        self.bytes += said.text.len();
        self.waiting.push((said, sink.place()));
        if self.waiting.len() >= BATCH.0 || self.bytes >= BATCH.1 {
            self.flush(sink)
        } else {
            Ok(())
        }
    }

    pub fn flush(&mut self, sink: &mut Sink) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let session = self.name.clone().unwrap_or_else(|| self.first_name());
        self.name = Some(session.clone());
        self.bytes = 0;
        let mut turns = Vec::new();
        for (said, place) in std::mem::take(&mut self.waiting) {
            let key = match &said.id {
                // A resumed coding session repeats earlier lines under their old ids.
                Some(id) if self.format == Format::ClaudeCode && id.len() >= 32 => {
                    own_key(self.format, id)
                }
                Some(id) => hashed_key(self.format, &[&session, id]),
                None => sink.counted_key(
                    self.format,
                    &[&session, said.role, &said.text, &stamp(said.at)],
                ),
            };
            split(key, &said, &place, &mut turns);
        }
        sink.emit(Record::Conversation {
            session,
            title: self.title.clone(),
            folder: self.folder.clone(),
            turns,
        })
    }

    /// With no id, a session is known by its first exchange, which later turns do not change.
    fn first_name(&self) -> String {
        if let Some(id) = &self.id {
            return own_key(self.format, id);
        }
        let opening: Vec<_> = self
            .waiting
            .iter()
            .take(2)
            .map(|(said, _)| stamp(said.at) + &said.text)
            .collect();
        hashed_key(
            self.format,
            &opening.iter().map(String::as_str).collect::<Vec<_>>(),
        )
    }
}

/// Adds `said` as one turn, or as several if it is longer than a message may be.
fn split(key: String, said: &Said, place: &str, turns: &mut Vec<Turn>) {
    let whole = as_typed(&said.text);
    let (mut rest, mut part) = (&*whole, 1);
    while !rest.is_empty() {
        let mut end = rest.floor_char_boundary(limits::TEXT / 2);
        end = if rest.len() <= limits::TEXT / 2 {
            end
        } else {
            rest[..end].rfind(['\n', ' ']).unwrap_or(end).max(1)
        };
        let (text, after) = rest.split_at(rest.ceil_char_boundary(end));
        let key = if part == 1 {
            key.clone()
        } else {
            format!("{key}#{part}")
        };
        turns.push(Turn {
            place: place.into(),
            key,
            hooks_key: said.hooks_key.clone().filter(|_| part == 1),
            role: said.role.into(),
            name: said.name.clone(),
            text: text.into(),
            at: said.at,
        });
        (rest, part) = (after.trim_start(), part + 1);
    }
}
