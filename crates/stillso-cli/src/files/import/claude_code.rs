//! What did the person and the assistant say in a Claude Code transcript?
//!
//! Much that is filed under `user` was written by the harness or by a tool, and some of it is Stillso's own
//! output. None of that may come back as the user's words.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use stillso::Result;

use super::Format;
use super::chats::NOT_SPEECH;
use super::fields::{Fields, Outcome, Row, missing, spoken};
use super::reader::Reader;
use super::sink::{Said, Session, Sink};

const TAGS: &str = "system-reminder|command-name|command-message|command-args|local-command-stdout|local-command-stderr|\
                    local-command-caveat|task-notification|user-prompt-submit-hook|bash-input|bash-stdout|bash-stderr|\
                    ide_opened_file|ide_selection|memory";
const NOT_SAID: &[&str] = &[
    "isMeta",
    "isCompactSummary",
    "isVisibleInTranscriptOnly",
    "isSidechain",
    "isApiErrorMessage",
];

/// `text` without the blocks that Claude Code adds to a prompt, and without Stillso's own `<memory>` blocks.
///
/// A block that starts a line and never closes was cut short, and goes too. Within a line it is a mention.
pub fn strip_harness_tags(text: &str) -> String {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"<({TAGS})(?:\s[^<>]*)?>")).expect("a valid pattern")
    });
    let (mut kept, mut from, mut unclosed) = (String::new(), 0, HashSet::new());
    while let Some(found) = OPENING.captures_at(text, from) {
        let (tag, closing) = (found.get_match(), format!("</{}>", &found[1]));
        kept.push_str(&text[from..tag.start()]);
        let length = if unclosed.contains(&closing) {
            None
        } else {
            text[tag.end()..].find(&closing)
        };
        let before = text[..tag.start()].trim_end_matches([' ', '\t']);
        // Stillso's own block starts a line or ends one. Other XML has a `memory` element too.
        let opens_block =
            before.is_empty() || before.ends_with('\n') || text[tag.end()..].starts_with('\n');
        from = match length {
            _ if tag.as_str().ends_with("/>") => tag.end(),
            Some(length) if !before.ends_with('`') && (&found[1] != "memory" || opens_block) => {
                tag.end() + length + closing.len()
            }
            None if (before.is_empty() || before.ends_with('\n'))
                && text[tag.end()..].starts_with('\n') =>
            {
                text.len()
            }
            _ => {
                unclosed.extend(length.is_none().then_some(closing));
                kept.push_str(tag.as_str());
                tag.end()
            }
        };
    }
    (kept + &text[from..]).trim().to_owned()
}

pub(super) struct Transcript(Session);

impl Default for Transcript {
    fn default() -> Self {
        Self(Session::new(Format::ClaudeCode, None))
    }
}

impl Reader for Transcript {
    fn row(&mut self, row: &Row, sink: &mut Sink) -> Outcome {
        let role = match row.word(&["type"]).as_str() {
            "user" => "user",
            "assistant" => "assistant",
            _ => {
                self.0.title = row
                    .text(&["customTitle", "aiTitle", "summary"])
                    .or(self.0.title.take());
                sink.leave_out("records that are not messages", 1);
                return Ok(());
            }
        };
        let message = row.row("message").ok_or_else(|| missing("message"))?;
        let blocks = spoken(message.field(&["content"]))
            .into_iter()
            .map(strip_harness_tags);
        let blocks: Vec<_> = blocks
            .filter(|text| !text.is_empty() && !text.starts_with("[Request interrupted by"))
            .collect();
        if blocks.is_empty() || row.flag(NOT_SAID) || message.word(&["model"]) == "<synthetic>" {
            sink.leave_out(NOT_SPEECH, 1);
            return Ok(());
        }
        let (id, at) = (row.text(&["uuid"]), sink.dates.field(row, &["timestamp"])?);
        if let Some(session) = row.text(&["sessionId"]) {
            if self
                .0
                .id
                .as_ref()
                .is_some_and(|current| *current != session)
            {
                std::mem::take(self).0.flush(sink)?;
            }
            self.0.id = Some(session);
        }
        if id
            .as_ref()
            .is_some_and(|id| sink.repeats(&[self.0.id.as_deref().unwrap_or_default(), id]) > 0)
        {
            sink.leave_out("repeated messages", 1);
            return Ok(());
        }
        // The hook knows a prompt by this id, which later lines of the same turn repeat.
        let prompt = row
            .text(&["promptId"])
            .filter(|id| role == "user" && sink.repeats(&["prompt", id]) == 0);
        let id = prompt.or(id);
        self.0.folder = self.0.folder.take().or_else(|| row.text(&["cwd"]));
        // The lines of one reply stay apart: joined, a turn would change as the file grows.
        Ok(self.0.push(
            Said {
                id,
                role,
                name: None,
                text: blocks.join("\n\n"),
                at,
            },
            sink,
        )?)
    }

    fn finish(&mut self, sink: &mut Sink) -> Result<()> {
        self.0.flush(sink)
    }
}

#[cfg(test)]
mod tests {
    use super::strip_harness_tags;

    #[test]
    fn blocks_go_and_mentions_stay() {
        let cases = [
            (
                "<system-reminder>\n<memory>a</memory>\n</system-reminder>\nWe use pnpm",
                "We use pnpm",
            ),
            (
                "One <memory as_of=\"now\">\ncity: Oslo\n</memory>two",
                "One two",
            ),
            (
                "<command-name>/clear</command-name>\n<command-args></command-args>",
                "",
            ),
            ("Hello\n<memory>\ncity: Os", "Hello"),
            ("#include <memory>\nint a;", "#include <memory>\nint a;"),
            ("<memory> is a C++ header", "<memory> is a C++ header"),
            ("Why `<memory>`?\n<memory>a</memory>", "Why `<memory>`?"),
            (
                "It has <memory unit=\"GiB\">4</memory> set",
                "It has <memory unit=\"GiB\">4</memory> set",
            ),
            ("<memory-map>é</memory-map>", "<memory-map>é</memory-map>"),
        ];
        for (text, expected) in cases {
            assert_eq!(strip_harness_tags(text), expected);
        }
    }
}
