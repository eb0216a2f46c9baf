//! What are the words and numbers of a text, for code that reads dates and amounts?
//!
//! Digits keep the punctuation between them, so "2024-03-03", "10:30" and "1,000" are one word each,
//! and no part of a version or an id can pass for a number. Any other mark is a word of its own.

use std::ops::Range;

/// A text in words. They are cut from an ASCII lower-case copy, whose offsets are the text's own.
pub(super) struct Scan<'a> {
    text: &'a str,
    lower: String,
    pub ranges: Vec<Range<usize>>,
}

impl<'a> Scan<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        let mut in_word = false;
        for (at, c) in text.char_indices() {
            let is_part = (c.is_alphanumeric() && c < '\u{2e80}')
                || c == '_'
                || joins_digits(text.as_bytes(), at);
            match ranges.last_mut() {
                Some(word) if in_word && is_part => word.end = at + c.len_utf8(),
                _ if c.is_whitespace() => {}
                _ => ranges.push(at..at + c.len_utf8()),
            }
            in_word = is_part;
        }
        Self {
            text,
            lower: text.to_ascii_lowercase(),
            ranges,
        }
    }

    pub fn words(&self) -> Vec<&str> {
        self.ranges
            .iter()
            .map(|range| &self.lower[range.clone()])
            .collect()
    }

    /// The word at `index` in its own letter case, or nothing past the end.
    pub fn written(&self, index: usize) -> &'a str {
        self.ranges
            .get(index)
            .map_or("", |range| &self.text[range.clone()])
    }

    pub fn is_capitalised(&self, index: usize) -> bool {
        self.written(index).starts_with(char::is_uppercase)
    }
}

fn joins_digits(bytes: &[u8], at: usize) -> bool {
    let digits_after = || {
        bytes[at + 1..]
            .iter()
            .take(4)
            .take_while(|byte| byte.is_ascii_digit())
            .count()
    };
    let follows_digit = at > 0 && bytes[at - 1].is_ascii_digit();
    match bytes[at] {
        b'-' | b'+' | b'/' | b':' | b'.' => follows_digit && digits_after() > 0,
        b',' => follows_digit && digits_after() == 3,
        _ => false,
    }
}

pub(super) fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}
