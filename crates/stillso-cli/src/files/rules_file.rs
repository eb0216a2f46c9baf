//! What do `CLAUDE.md` and `AGENTS.md` say, and how do standing rules get into one?
//!
//! Stillso's own rules stand between two comments. Nothing else in the file is ever changed, and what stands between
//! them is never read back.

use std::ops::Range;
use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

const OPEN: &str = "<!-- stillso: standing rules. `stillso setup agents-md` rewrites them. -->\n";
const CLOSE: &str = "<!-- /stillso -->\n";

pub(crate) fn is_rules_file(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    ["claude.md", "claude.local.md", "agents.md", "gemini.md"].contains(&&*name)
}

fn own_part(text: &str) -> Option<Range<usize>> {
    let start = text.find(OPEN.trim_end())?;
    let close = start + text[start..].find(CLOSE.trim_end())?;
    Some(
        start
            ..text[close..]
                .find('\n')
                .map_or(text.len(), |end| close + end + 1),
    )
}

/// `text` with these rules in place of Stillso's earlier ones.
pub(crate) fn with_rules(text: &str, rules: &[&str]) -> String {
    let line = |rule: &&str| {
        format!(
            "- {}\n",
            rule.split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
                .replace("<!--", "&lt;!--")
        )
    };
    let part = match rules {
        [] => String::new(),
        _ => format!(
            "{OPEN}## Standing rules\n\n{}{CLOSE}",
            rules.iter().map(line).collect::<String>()
        ),
    };
    match own_part(text) {
        Some(old) if part.is_empty() && old.end == text.len() => text[..old.start]
            .strip_suffix("\n\n")
            .map_or(text[..old.start].into(), |it| format!("{it}\n")),
        Some(old) => [&text[..old.start], &part, &text[old.end..]].concat(),
        None if text.trim().is_empty() || part.is_empty() => format!("{text}{part}"),
        None => format!("{}\n\n{part}", text.trim_end()),
    }
}

/// Each paragraph and list item as plain words, with its line. Headings, code blocks and comments say nothing.
pub(crate) fn statements(text: &str) -> Vec<(usize, String)> {
    let own = own_part(text).unwrap_or_default();
    let (mut found, mut words, mut is_said, mut line, mut counted) =
        (Vec::new(), String::new(), true, 1, 0);
    for (event, range) in Parser::new(text)
        .into_offset_iter()
        .filter(|(_, range)| !own.contains(&range.start))
    {
        if words.is_empty() && range.start > counted {
            line += text[counted..range.start].matches('\n').count();
            counted = range.start;
        }
        match event {
            Event::Start(Tag::Heading { .. } | Tag::CodeBlock(_)) => is_said = false,
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock) => is_said = true,
            Event::Text(more) if is_said => words += &more,
            Event::Code(code) if is_said => words += &format!("`{code}`"),
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            Event::Start(Tag::List(_)) | Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                let said = std::mem::take(&mut words);
                found.extend(
                    said.contains(char::is_alphanumeric)
                        .then(|| (line, said.trim().to_owned())),
                );
            }
            _ => {}
        }
    }
    found
}
