//! Where is a document cut?
//!
//! At headings and page breaks, and between sentences within a long section. The chunks, in order, are
//! the whole text.

use std::ops::Range;

use super::sentences::passages;

/// The most bytes of a heading that are kept, since every chunk under it repeats it.
const HEADING: usize = 200;

pub(crate) struct Chunk {
    pub range: Range<usize>,
    /// Outermost first.
    pub headings: Vec<String>,
    pub line: usize,
    /// For a text with form feeds between its pages.
    pub page: Option<usize>,
}

pub(crate) fn chunks(text: &str, target: usize) -> Vec<Chunk> {
    let (paged, mut chunks) = (text.contains('\x0c'), Vec::<Chunk>::new());
    let (mut line, mut page, mut counted) = (1, 1, 0);
    for (section, headings) in sections(text) {
        for passage in passages(&text[section.clone()], target) {
            let start = section.start + passage.start;
            line += text[counted..start].matches('\n').count();
            page += text[counted..start].matches('\x0c').count();
            counted = start;
            let from = chunks.last_mut().map_or(0, |last| {
                last.range.end = start;
                start
            });
            chunks.push(Chunk {
                range: from..text.len(),
                headings: headings.clone(),
                line,
                page: paged.then_some(page),
            });
        }
    }
    chunks
}

/// A heading with nothing under it joins the section that follows.
fn sections(text: &str) -> Vec<(Range<usize>, Vec<String>)> {
    let (mut sections, mut path) = (Vec::new(), Vec::<(usize, &str)>::new());
    let (mut start, mut at, mut fenced, mut has_body) = (0, 0, false, false);
    let names = |path: &[(usize, &str)]| {
        path.iter()
            .map(|(_, name)| name[..name.floor_char_boundary(HEADING)].to_owned())
            .collect()
    };
    let mut lines = text.split_inclusive(['\n', '\x0c']).peekable();
    while let Some(line) = lines.next() {
        fenced ^= line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        let heading = heading(line, lines.peek().copied()).filter(|_| !fenced);
        if has_body && (heading.is_some() || text[..at].ends_with('\x0c')) {
            sections.push((start..at, names(&path)));
            (start, has_body) = (at, false);
        }
        match heading {
            Some((level, name)) => {
                path.retain(|(outer, _)| *outer < level);
                path.push((level, name));
            }
            None => has_body |= line.chars().any(char::is_alphanumeric),
        }
        at += line.len();
    }
    sections.push((start..at, names(&path)));
    sections
}

fn heading<'t>(line: &'t str, next: Option<&str>) -> Option<(usize, &'t str)> {
    let level = line.bytes().take_while(|byte| *byte == b'#').count();
    let underline = |mark: u8| {
        next.map(str::trim)
            .is_some_and(|next| next.len() >= 3 && next.bytes().all(|byte| byte == mark))
    };
    let found = match level {
        1..=6 if line[level..].starts_with(' ') => {
            (level, line[level..].trim().trim_end_matches(" #").trim())
        }
        _ if underline(b'=') => (1, line.trim()),
        _ if underline(b'-') && !line.contains(':') => (2, line.trim()),
        _ => return None,
    };
    Some(found).filter(|(_, name)| !name.is_empty())
}
