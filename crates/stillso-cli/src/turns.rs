//! Which of a coding agent's turns are the person's own, and what is each known by?
//!
//! The hook and the import of a transcript see the same turns, and must agree on both.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

const TAGS: &str = "system-reminder|command-name|command-message|command-args|local-command-stdout|local-command-stderr|\
                    local-command-caveat|task-notification|user-prompt-submit-hook|bash-input|bash-stdout|bash-stderr|\
                    ide_opened_file|ide_selection|hook_context|memory";

/// `text` without the blocks that Claude Code adds to a prompt, and without Stillso's own `<memory>` blocks.
///
/// A block that starts a line and never closes was cut short, and goes too. Within a line it is a mention.
pub(crate) fn strip_harness_tags(text: &str) -> String {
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

/// `text` without what its writer marked `<private>`, if it has any such part. A mark that never closes runs to the end.
pub(crate) fn without_private(text: &str) -> Option<String> {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)<(/?)private\s*>").expect("a valid pattern"));
    let (mut kept, mut from, mut depth, mut is_marked) = (String::new(), 0, 0_usize, false);
    for mark in MARK.captures_iter(text) {
        let (whole, closes) = (mark.get_match(), &mark[1] == "/");
        if depth == 0 && closes {
            continue;
        }
        if depth == 0 {
            kept += &text[from..whole.start()];
        }
        (depth, from, is_marked) = (
            if closes { depth - 1 } else { depth + 1 },
            whole.end(),
            true,
        );
    }
    is_marked.then(|| {
        (kept + if depth == 0 { &text[from..] } else { "" })
            .trim()
            .into()
    })
}

/// Whether a prompt came from a schedule, another agent or a channel, by its `source` or by its wrapping.
pub(crate) fn is_relayed(text: &str, source: Option<&str>) -> bool {
    static WRAPPED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^\s*<((teammate|cross-session|agent|peer)-message|scheduled-task|channel\s+source=)").expect("a valid pattern")
    });
    let of_machines = [
        "system", "schedule", "wakeup", "poll", "loop", "channel", "peer", "teammate", "agent",
        "task", "cron",
    ];
    WRAPPED.is_match(text)
        || source.is_some_and(|source| of_machines.iter().any(|word| source.contains(word)))
}

/// What is the same of a turn wherever it is seen.
pub(crate) fn turn_digest(session: &str, is_reply: bool, text: &str) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in [session, if is_reply { "reply" } else { "prompt" }]
        .into_iter()
        .chain(text.split_whitespace())
    {
        hasher.update(part.as_bytes()).update(b" ");
    }
    hasher.finalize().to_hex()[..32].into()
}

/// The key of a turn whose words have come `repeats` times before in its session.
pub(crate) fn turn_key(digest: &str, repeats: u32) -> String {
    format!("turn:{digest}:{repeats}")
}

#[cfg(test)]
mod tests {
    use super::{strip_harness_tags, without_private};

    #[test]
    fn private_parts_go_however_they_are_marked() {
        for (text, expected) in [
            ("a <private>b</private> c", Some("a  c")),
            ("a <PRIVATE>b <private>c</private> d</Private>", Some("a")),
            ("a <private>b\nc", Some("a")),
            ("a </private> private", None),
        ] {
            assert_eq!(without_private(text).as_deref(), expected);
        }
    }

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
