//! What are the words, without the marks that only style them?
//!
//! Colour codes and paired marks of emphasis say nothing, and a reader that met them would take `32mI` for a name.
//! A mark with no partner, or between backticks, is something that the writer speaks of, and stays.
//!
//! ```text
//! **I live in <b>Oslo</b>.** Lint `**/*.rs`.   →   I live in Oslo. Lint `**/*.rs`.
//! ```

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// HTML's tags of emphasis.
pub(super) const EMPHASIS: [&str; 6] = ["b", "strong", "i", "em", "u", "mark"];
const COLOUR: &str = r"\x1b\[[0-9;:]*m";
/// Markdown's emphasis. One star also multiplies, and underscores also make names, so those must wrap a sentence.
const MARKDOWN: [&str; 3] = [
    r"(?-u:\B)(\*{2,3})[^\s*/](?:[^*\n]*[^\s*/])?(\*{2,3})(?-u:\B)",
    r"(?-u:\B)(\*)[^\s*/.][^*\n]*[.!?](\*)(?-u:\B)",
    r"(?-u:\b)(_{1,3})[^\s_][^_\n]*[.!?](_{1,3})(?-u:\b)",
];

/// Each group of each pattern is a mark. Code is matched first, so that it is passed over.
static MARKS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let tags = EMPHASIS.map(|tag| format!("(?is)(<{tag}>).*?(</{tag}>)"));
    let pairs = tags.iter().map(String::as_str).chain(MARKDOWN);
    pairs
        .map(|pair| format!("`[^`\n]*`|{pair}"))
        .chain([format!("({COLOUR})")])
        .map(|pattern| Regex::new(&pattern).expect("a valid pattern"))
        .collect()
});

/// A text without its styling.
pub(crate) struct Unstyled<'a> {
    pub text: Cow<'a, str>,
    /// Each mark's bytes in the written text, in order, with where it stood in `text`.
    marks: Vec<(Range<usize>, usize)>,
}

impl<'a> Unstyled<'a> {
    pub fn of(written: &'a str) -> Self {
        // Most turns have none, and a short run of the command should not pay for building the patterns.
        if !written.contains(['*', '\x1b']) && !written.contains("</") && !written.contains("__") {
            return Self {
                text: written.into(),
                marks: Vec::new(),
            };
        }
        let mut found = Vec::new();
        for groups in MARKS.iter().flat_map(|marks| marks.captures_iter(written)) {
            found.extend(groups.iter().skip(1).flatten().map(|mark| mark.range()));
        }
        found.sort_by_key(|mark| mark.start);
        let (mut text, mut marks, mut at) = (String::new(), Vec::new(), 0);
        for mark in found {
            if mark.start >= at {
                text += &written[at..mark.start];
                at = mark.end;
                marks.push((mark, text.len()));
            }
        }
        Self {
            text: (text + &written[at..]).into(),
            marks,
        }
    }

    /// Where some bytes of the written text are in this one.
    pub fn place_of(&self, written: &Range<usize>) -> Range<usize> {
        let moved = |byte: usize| {
            let before = self.marks.partition_point(|(mark, _)| mark.start < byte);
            let last = self.marks[..before].last();
            last.map_or(byte, |(mark, at)| at + byte.saturating_sub(mark.end))
        };
        moved(written.start)..moved(written.end)
    }
}

/// What follows the colour codes and closing tags of emphasis that `text` starts with.
pub(super) fn after_closing(text: &str) -> &str {
    static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = format!("^(?:{COLOUR}|(?i:</(?:{})>))+", EMPHASIS.join("|"));
        Regex::new(&pattern).expect("a valid pattern")
    });
    let marks = text.starts_with(['<', '\x1b']).then(|| CLOSING.find(text));
    &text[marks.flatten().map_or(0, |marks| marks.end())..]
}
