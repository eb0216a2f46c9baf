//! Which stretches are marked off as pasted, by fences, triple quotes or paired tags?
//!
//! The outermost mark wins, so a tag inside a fence opens nothing.

use std::collections::HashMap;
use std::ops::Range;

use super::listed;
use crate::text::markup::EMPHASIS;

/// Tags that programs inject. If one was cut short, what is left is still not the user's.
const INJECTED: &str = "system-reminder memory";
/// Markup, beside emphasis, that people write in the middle of their own sentences.
const INLINE_HTML: &str = "a s span code kbd small sub sup script style svg img iframe div p h1 h2 \
                           h3 button textarea title";

/// The pasted blocks, in order and apart from each other.
pub(super) fn pasted(text: &str) -> Vec<Range<usize>> {
    let tag_ends = tag_ends(text);
    let mut blocks = Vec::new();
    let mut at = 0;
    while let Some(offset) = text.as_bytes()[at..]
        .iter()
        .position(|byte| b"<`~\"'".contains(byte))
    {
        let start = at + offset;
        let (end, is_block) = match text.as_bytes()[start] {
            b'<' => element(text, start, tag_ends.get(&start).copied()),
            mark => fenced(text, start, mark),
        };
        if is_block {
            blocks.push(start..end);
        }
        at = end;
    }
    blocks
}

/// Where scanning goes on after a run of fence marks, and whether it passed over a block.
fn fenced(text: &str, start: usize, mark: u8) -> (usize, bool) {
    let run = |from: usize| {
        from + text[from..]
            .bytes()
            .take_while(|&byte| byte == mark)
            .count()
    };
    let body = run(start);
    if body - start < 3 || (mark == b'~' && !starts_line(text, start)) {
        return (body, false);
    }
    let Some(length) = text[body..].find(&text[start..body]) else {
        return (text.len(), true);
    };
    let is_one_word = !text[body..body + length].contains(char::is_whitespace);
    (run(body + length), !is_one_word || starts_line(text, start))
}

fn element(text: &str, start: usize, end: Option<usize>) -> (usize, bool) {
    let Some(tag) = Tag::at(text, start).filter(|tag| !tag.closes) else {
        return (start + 1, false);
    };
    let before = text[..start].trim_end_matches([' ', '\t']);
    let Some(end) = end else {
        let is_mention = before.ends_with('`') || before.ends_with("#include");
        return if listed(INJECTED, tag.name) && !is_mention {
            (text.len(), true)
        } else {
            (tag.end, false)
        };
    };
    let is_short = end - start <= super::LONGEST && !text[start..end].contains('\n');
    let in_sentence = !(before.is_empty() || before.ends_with(['\n', '\r', '.', '!', '?']))
        || text[end..]
            .trim_start_matches(' ')
            .starts_with(char::is_lowercase);
    let is_emphasis = EMPHASIS.iter().any(|it| it.eq_ignore_ascii_case(tag.name));
    if is_emphasis || (is_short && in_sentence && listed(INLINE_HTML, tag.name)) {
        (tag.end, false)
    } else {
        (end, true)
    }
}

fn starts_line(text: &str, at: usize) -> bool {
    text[..at]
        .trim_end_matches([' ', '\t'])
        .chars()
        .next_back()
        .is_none_or(super::is_line_end)
}

/// For the start of each opening tag, the end of the tag that closes it.
fn tag_ends(text: &str) -> HashMap<usize, usize> {
    #[derive(Default)]
    struct Nesting {
        open: Vec<usize>,
        last_closed: Option<usize>,
    }
    let mut by_name: HashMap<String, Nesting> = HashMap::new();
    let mut ends = HashMap::new();
    for (start, _) in text.match_indices('<') {
        let Some(tag) = Tag::at(text, start) else {
            continue;
        };
        let nesting = by_name.entry(tag.name.to_ascii_lowercase()).or_default();
        if !tag.closes {
            nesting.open.push(start);
        } else if let Some(opening) = nesting.open.pop().or(nesting.last_closed) {
            // A closing tag too many means that the content held one, which must not let it out.
            nesting.last_closed = Some(opening);
            ends.insert(opening, tag.end);
        }
    }
    ends
}

struct Tag<'a> {
    name: &'a str,
    closes: bool,
    end: usize,
}

impl<'a> Tag<'a> {
    fn at(text: &'a str, start: usize) -> Option<Self> {
        let rest = &text[start + 1..];
        let length = rest.find(['<', '>'])?;
        let inside = rest[..=length]
            .strip_suffix('>')
            .filter(|inside| !inside.ends_with('/'))?;
        let name = inside
            .strip_prefix('/')
            .unwrap_or(inside)
            .split(char::is_whitespace)
            .next()?;
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_:".contains(&byte));
        is_name.then_some(Self {
            name,
            closes: inside.starts_with('/'),
            end: start + length + 2,
        })
    }
}
