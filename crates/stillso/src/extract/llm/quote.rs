//! Where in a text are the words that a model quoted?
//!
//! Models change case, spacing, accents' encoding and quotation marks as they copy. Nothing else is forgiven, and
//! part of a word or a number is no match: "5 mg" is not in "25 mg".

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// A text, ready to be searched.
pub(super) struct Haystack<'a> {
    text: &'a str,
    folded: String,
    /// For each byte of `folded`, and for its end, where it came from in `text`.
    origins: Vec<usize>,
}

impl<'a> Haystack<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut folded, mut origins) = (String::new(), Vec::new());
        for (at, c) in text.char_indices() {
            decompose_compatible(c, |part| match part {
                '‘' | '’' | '“' | '”' | '„' | '"' => folded.push('\''),
                '‐' | '–' | '—' => folded.push('-'),
                _ if !part.is_whitespace() => folded.extend(part.to_lowercase()),
                _ if folded.ends_with(' ') => {}
                _ => folded.push(' '),
            });
            origins.resize(folded.len(), at);
        }
        origins.push(text.len());
        Self {
            text,
            folded,
            origins,
        }
    }

    /// The bytes that hold `words`: an exact copy before a loose one, and one within `near` before any other.
    pub fn find(&self, words: &str, near: &Range<usize>) -> Option<Range<usize>> {
        let needle = Haystack::new(words).folded;
        let needle = Some(needle.trim()).filter(|needle| !needle.is_empty())?;
        let places = self
            .folded
            .match_indices(needle)
            .map(|(at, _)| self.origins[at]..self.origins[at + needle.len()]);
        places
            .filter(|place| {
                !place.is_empty() && self.is_edge(place.start) && self.is_edge(place.end)
            })
            .min_by_key(|place| {
                (
                    place.start < near.start || place.end > near.end,
                    self.text[place.clone()] != *words,
                )
            })
    }

    fn is_edge(&self, at: usize) -> bool {
        // From Thai on, most scripts put no space between words, or attach particles to them.
        let in_word = |c: char| (c.is_alphanumeric() || is_combining_mark(c)) && c < '\u{e00}';
        let (mut before, mut after) = (self.text[..at].chars().rev(), self.text[at..].chars());
        match (before.next(), after.next()) {
            (Some('0'..='9'), Some('.' | ',' | ':')) => {
                !after.next().is_some_and(|c| c.is_ascii_digit())
            }
            (Some('.' | ',' | ':'), Some('0'..='9')) => {
                !before.next().is_some_and(|c| c.is_ascii_digit())
            }
            (Some(left), Some(right)) => !(in_word(left) && in_word(right)),
            _ => true,
        }
    }
}
