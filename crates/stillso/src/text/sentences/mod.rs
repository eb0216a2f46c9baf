//! Where does each sentence begin and end, and does the writer say it in their own voice?
//!
//! Sentences are trimmed, in order, within one line and never over [`LONGEST`] bytes. Apart from
//! list bullets, every character that is not blank lies in exactly one of them.

mod blocks;
mod lines;
mod quotes;
mod stops;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::markup::Unstyled;
use lines::Authorship;
use quotes::Quotes;

const LONGEST: usize = 600;
/// About the most bytes that the embedder can take in well.
pub(crate) const PASSAGE: usize = 800;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Sentence {
    pub range: Range<usize>,
    /// False for code, logs, quotations and other pasted text, which assert nothing.
    pub spoken: bool,
}

pub(crate) fn sentences(text: &str) -> Vec<Sentence> {
    let mut found = Vec::new();
    let mut at = 0;
    for block in blocks::pasted(text) {
        split(text, at..block.start, Authorship::Own, &mut found);
        at = block.end;
        split(text, block, Authorship::Pasted, &mut found);
    }
    split(text, at..text.len(), Authorship::Own, &mut found);
    found
}

/// Consecutive sentences, packed into chunks of about `target` bytes that end with a paragraph where they can.
pub(crate) fn passages(text: &str, target: usize) -> Vec<Range<usize>> {
    let mut paragraphs: Vec<Vec<Range<usize>>> = Vec::new();
    let mut end = 0;
    for Sentence { range, .. } in sentences(text) {
        let follows_blank_line = text[end..range.start].matches('\n').nth(1).is_some();
        end = range.end;
        match paragraphs.last_mut() {
            Some(paragraph) if !follows_blank_line => paragraph.push(range),
            _ => paragraphs.push(vec![range]),
        }
    }
    let mut chunks: Vec<Range<usize>> = Vec::new();
    for paragraph in paragraphs {
        let end = paragraph.last().map_or(0, |last| last.end);
        for (index, sentence) in paragraph.into_iter().enumerate() {
            let joins = |chunk: &Range<usize>| {
                let finishes_paragraph = end - chunk.start <= target.saturating_add(target / 4);
                let fits = sentence.end - chunk.start <= target;
                finishes_paragraph || (fits && (index > 0 || chunk.len() < target / 2))
            };
            match chunks.last_mut() {
                Some(chunk) if joins(chunk) => chunk.end = sentence.end,
                _ => chunks.push(sentence),
            }
        }
    }
    chunks
}

fn split(text: &str, stretch: Range<usize>, mut voice: Authorship, found: &mut Vec<Sentence>) {
    let quotes = Quotes::find(text, stretch.clone());
    let mut end = stretch.start;
    for line in text[stretch.clone()].split_inclusive(is_line_end) {
        end += line.len();
        if line.trim_matches(is_blank).is_empty() {
            continue;
        }
        voice = voice.next(&Unstyled::of(line).text, &text[end..stretch.end]);
        let mut start = end - without_bullet(line).len();
        while start < end {
            let stop = stops::next(text, start..end, &quotes);
            let sentence = trim(text, start..stop);
            let spoken = voice == Authorship::Own && !quotes.hold_all_of(text, &sentence);
            push_pieces(text, sentence, spoken, found);
            start = stop;
        }
    }
}

fn push_pieces(text: &str, mut rest: Range<usize>, spoken: bool, found: &mut Vec<Sentence>) {
    while !rest.is_empty() {
        let cut = rest.start + first_piece(&text[rest.clone()]);
        found.push(Sentence {
            range: trim(text, rest.start..cut),
            spoken,
        });
        rest = trim(text, cut..rest.end);
    }
}

fn first_piece(sentence: &str) -> usize {
    if sentence.len() <= LONGEST {
        return sentence.len();
    }
    let window = &sentence[..sentence.floor_char_boundary(LONGEST)];
    let after = |mark: &str| {
        window
            .rfind(mark)
            .map(|at| at + mark.len())
            .filter(|&at| at > LONGEST / 3)
    };
    let comma = [", ", "; ", "，", "、", "；"]
        .into_iter()
        .filter_map(after)
        .max();
    comma
        .or_else(|| window.rfind(char::is_whitespace))
        .unwrap_or(window.len())
}

fn without_bullet(line: &str) -> &str {
    let line = line.trim_start_matches(is_blank);
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let rest = match digits {
        0 => line.strip_prefix(['-', '*', '+', '•', '◦', '‣', '▪', '–', '·']),
        1..=3 => line[digits..].strip_prefix(['.', ')']),
        _ => None,
    };
    let Some(item) = rest
        .filter(|rest| rest.starts_with([' ', '\t']))
        .map(str::trim_start)
    else {
        return line;
    };
    let item = ["[ ] ", "[x] ", "[X] "]
        .iter()
        .find_map(|tick| item.strip_prefix(tick))
        .unwrap_or(item);
    if item.is_empty() { line } else { item }
}

fn trim(text: &str, range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_start_matches(is_blank);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(is_blank).len()
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

/// Whether `word` is one of the space-separated words of `list`, in any letter case.
fn listed(list: &str, word: &str) -> bool {
    list.split(' ')
        .any(|entry| entry.eq_ignore_ascii_case(word))
}
