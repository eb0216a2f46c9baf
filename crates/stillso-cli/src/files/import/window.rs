//! How does a parser see a whole record, when the file does not fit in memory?
//!
//! Through a window on the text. The parser looks at what lies ahead, and the window moves on only when the
//! record has been judged. So a damaged record can be passed over from its start, and its line is known.

use std::io::{self, Read};

use stillso::Result;

use crate::files::unreadable;

/// The fewest bytes read at once. Most records are far smaller, so few are cut by the window's edge.
const STEP: usize = 256 << 10;

pub(super) struct Window<R> {
    source: R,
    bytes: Vec<u8>,
    passed: usize,
    /// The line of the next byte.
    pub line: usize,
    ended: bool,
    /// Held back until all that came before it has been passed.
    failure: Option<io::Error>,
}

impl<R: Read> Window<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            bytes: Vec::new(),
            passed: 0,
            line: 1,
            ended: false,
            failure: None,
        }
    }

    pub fn ahead(&self) -> &[u8] {
        &self.bytes[self.passed..]
    }

    /// Doubles what lies ahead. False if the text has ended, or if over `limit` bytes lie ahead already.
    pub fn widen(&mut self, limit: usize) -> bool {
        let held = self.ahead().len();
        if held > limit || self.ended {
            return false;
        }
        self.bytes.drain(..std::mem::take(&mut self.passed));
        self.failure = self
            .source
            .by_ref()
            .take(held.max(STEP) as u64)
            .read_to_end(&mut self.bytes)
            .err();
        self.ended = self.failure.is_some() || self.bytes.len() == held;
        self.bytes.len() > held
    }

    /// The next byte, or `None` at the end of the text.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        self.widen(0);
        match (self.ahead().first(), &self.failure) {
            (None, Some(cause)) => Err(unreadable(cause)),
            (byte, _) => Ok(byte.copied()),
        }
    }

    pub fn pass(&mut self, length: usize) {
        self.line += line_ends(&self.ahead()[..length]);
        self.passed += length;
    }

    /// Passes the rest of the line, however long, but not its end.
    pub fn pass_line(&mut self) -> Result<()> {
        while self.peek()?.is_some_and(|byte| byte != b'\n') {
            self.passed += 1;
        }
        Ok(())
    }
}

pub(super) fn line_ends(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}
