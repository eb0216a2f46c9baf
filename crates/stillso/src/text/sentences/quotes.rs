//! Which stretches lie inside quotation marks?
//!
//! A mark that is never closed quotes nothing, so an apostrophe or a height in inches is harmless.

use std::ops::Range;

/// A quotation up to this long stays in one piece with the sentence around it.
const SHORT: usize = 200;
const PAIRS: [(char, char); 9] = [
    ('"', '"'),
    ('“', '”'),
    ('„', '“'),
    ('«', '»'),
    ('「', '」'),
    ('『', '』'),
    ('`', '`'),
    ('\'', '\''),
    ('‘', '’'),
];

/// The outermost quotations, with their marks, in order.
pub(super) struct Quotes(Vec<Range<usize>>);

impl Quotes {
    pub fn find(text: &str, stretch: Range<usize>) -> Self {
        let mut found: Vec<Range<usize>> = Vec::new();
        let mut open = [None; PAIRS.len()];
        let mut before = ' ';
        let mut chars = text[stretch.clone()].char_indices().peekable();
        while let Some((offset, c)) = chars.next() {
            let at = stretch.start + offset;
            let after = chars.peek().map_or(' ', |&(_, next)| next);
            let is_plain = c.is_ascii_alphanumeric() || c == ' ';
            for (kind, &(opener, closer)) in PAIRS.iter().enumerate().take_while(|_| !is_plain) {
                let is_single = matches!(opener, '\'' | '‘' | '`');
                if c == closer
                    && (opener != closer || !before.is_whitespace())
                    && !(is_single && after.is_alphanumeric())
                    && let Some(start) = open[kind]
                {
                    found.truncate(found.partition_point(|inner| inner.end <= start));
                    found.push(start..at + c.len_utf8());
                    open = open.map(|other| other.filter(|&other| other < start));
                    break;
                }
                let starts_word = !before.is_ascii_alphanumeric() && !after.is_whitespace();
                let is_apostrophe =
                    is_single && (before.is_alphanumeric() || after.is_ascii_digit());
                if c == opener && (starts_word || !c.is_ascii()) && !is_apostrophe {
                    open[kind] = Some(at);
                } else if c == '\n' && is_single {
                    open[kind] = None;
                }
            }
            before = c;
        }
        Self(found)
    }

    /// Whether a sentence that ended at `at` would cut a short quotation in two.
    pub fn forbid_stop(&self, at: usize) -> bool {
        self.around(at)
            .is_some_and(|quote| quote.start < at && quote.len() <= SHORT)
    }

    pub fn hold_all_of(&self, text: &str, sentence: &Range<usize>) -> bool {
        let words = text[sentence.clone()].trim_end_matches(['.', ',', '!', '?', '。']);
        self.around(sentence.start)
            .is_some_and(|quote| sentence.start + words.len() <= quote.end)
    }

    fn around(&self, at: usize) -> Option<&Range<usize>> {
        self.0
            .get(self.0.partition_point(|quote| quote.end <= at))
            .filter(|quote| quote.start <= at)
    }
}
