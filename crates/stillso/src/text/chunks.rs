//! Where is a document cut?
//!
//! At headings and page breaks, and between sentences within a long section. A table is cut between rows, and a block
//! of code only if it is too long for any prompt. The chunks, in order, are the whole text.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::sentences::passages;

/// The most bytes of a heading that are kept, since every chunk under it repeats it.
const HEADING: usize = 200;

/// A block of code stays whole up to so many times a chunk's usual size.
const WHOLE_CODE: usize = 10;
/// The most bytes of a table's header that every chunk of it repeats.
const LEAD: usize = 2000;

pub(crate) struct Chunk {
    pub range: Range<usize>,
    /// The header of the table, or the opening fence of the code, that it begins in the middle of.
    pub lead: Range<usize>,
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
        for (start, lead) in cuts(text, section, target) {
            line += text[counted..start].matches('\n').count();
            page += text[counted..start].matches('\x0c').count();
            counted = start;
            let from = chunks.last_mut().map_or(0, |last| {
                last.range.end = start;
                start
            });
            chunks.push(Chunk {
                range: from..text.len(),
                lead,
                headings: headings.clone(),
                line,
                page: paged.then_some(page),
            });
        }
    }
    chunks
}

/// Where each chunk of a section starts, with its lead.
fn cuts(text: &str, section: Range<usize>, target: usize) -> Vec<(usize, Range<usize>)> {
    let (mut cuts, mut at) = (Vec::<(usize, Range<usize>)>::new(), section.start);
    let prose = |cuts: &mut Vec<(usize, Range<usize>)>, stretch: Range<usize>| {
        for passage in passages(&text[stretch.clone()], target) {
            let joins = cuts
                .last()
                .is_some_and(|last| stretch.start + passage.end - last.0 <= target);
            cuts.extend((!joins).then_some((stretch.start + passage.start, 0..0)));
        }
    };
    for block in blocks(text, section.clone()) {
        prose(&mut cuts, at..block.range.start);
        at = block.range.end;
        let size = if block.is_code {
            WHOLE_CODE * target
        } else {
            target
        };
        // A short introduction stays with what it introduces.
        let joins = cuts.last().is_some_and(|last| {
            block.range.start - last.0 < target / 2 || block.range.end - last.0 <= target
        });
        cuts.extend((!joins).then_some((block.range.start, 0..0)));
        let (mut start, mut from) = (block.lead.end, block.lead.end);
        let lead = Some(block.lead.clone())
            .filter(|lead| lead.len() <= LEAD)
            .unwrap_or_default();
        for line in text[start..block.range.end].split_inclusive('\n') {
            if start > from && start + line.len() - from > size {
                cuts.push((start, lead.clone()));
                from = start;
            }
            // One line may be longer than any chunk, as minified code is.
            let pieces = (line.len() > WHOLE_CODE * target).then(|| passages(line, target));
            let pieces = pieces.into_iter().flatten().skip(1);
            cuts.extend(pieces.map(|piece| (start + piece.start, lead.clone())));
            start += line.len();
        }
    }
    prose(&mut cuts, at..section.end);
    cuts
}

/// A table, or fenced code.
struct Block {
    range: Range<usize>,
    /// Its first lines, without which the rest cannot be understood.
    lead: Range<usize>,
    is_code: bool,
}

fn blocks(text: &str, section: Range<usize>) -> Vec<Block> {
    let source = &text[section.clone()];
    let events = Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter();
    let block = |(event, range): (Event, Range<usize>)| {
        let is_code = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => true,
            Event::Start(Tag::Table(_)) => false,
            _ => return None,
        };
        let first = source[range.clone()]
            .split_inclusive('\n')
            .take(if is_code { 1 } else { 2 });
        let start = section.start + range.start;
        Some(Block {
            range: start..section.start + range.end,
            lead: start..start + first.map(str::len).sum::<usize>(),
            is_code,
        })
    };
    events.filter_map(block).collect()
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
