//! Which format is this row in?
//!
//! The fields decide, never the file's name. A shape that fits no format is not guessed at.

use clap::ValueEnum;
use clap::builder::PossibleValue;
use stillso::Error;

use super::fields::{Fields, Row};

// The fields that make a row a fact or a message, with their synonyms, best first.
pub(super) const ATTRIBUTE: &[&str] = &[
    "attribute",
    "predicate",
    "property",
    "attr",
    "relation",
    "relationship",
    "field",
    "key",
    "slot",
];
pub(super) const VALUE: &[&str] = &["value", "object", "val"];
pub(super) const ROLE: &[&str] = &["role", "sender", "speaker"];
pub(super) const CONTENT: &[&str] = &["content", "text", "message", "parts", "tool_calls"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Chatgpt,
    Claude,
    ClaudeCode,
    Mcp,
    Mem0,
    Vayl,
    Messages,
    Facts,
    Rules,
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self::Chatgpt,
            Self::Claude,
            Self::ClaudeCode,
            Self::Mcp,
            Self::Mem0,
            Self::Vayl,
            Self::Messages,
            Self::Facts,
            Self::Rules,
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        // Keys start with these names, so they must never change.
        let (name, help) = match self {
            Self::Chatgpt => ("chatgpt", "A ChatGPT data export"),
            Self::Claude => ("claude", "A Claude data export"),
            Self::ClaudeCode => ("claude-code", "Claude Code transcripts"),
            Self::Mcp => ("mcp", "The memory file of the MCP reference server"),
            Self::Mem0 => ("mem0", "The result of Mem0's get_all"),
            Self::Vayl => ("vayl", "A Vayl export"),
            Self::Rules => ("rules", "CLAUDE.md or AGENTS.md"),
            Self::Messages => (
                "messages",
                "Messages in OpenAI's chat shape, with a role and content",
            ),
            Self::Facts => (
                "facts",
                "CSV, TSV, Excel, JSON or JSONL with an attribute and a value in each row",
            ),
        };
        Some(PossibleValue::new(name).help(help))
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.to_possible_value()
            .map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

impl Format {
    /// The format of `row`, among those that the user allows.
    pub(super) fn of(row: &Row, only: Option<Self>) -> Option<Self> {
        let allowed = only
            .as_ref()
            .map_or(Self::value_variants(), std::slice::from_ref);
        allowed.iter().copied().find(|format| format.fits(row))
    }

    fn fits(self, row: &Row) -> bool {
        let has = |name| row.has(&[name]);
        let fact = || row.has(ATTRIBUTE) && row.has(VALUE);
        match self {
            Self::Chatgpt => has("mapping") && !fact(),
            Self::Claude => has("chat_messages"),
            Self::ClaudeCode => {
                let bookkeeping =
                    || has("leafUuid") || has("snapshot") || row.contains_key("sessionId");
                has("type")
                    && !has("role")
                    && !fact()
                    && (has("message") && has("uuid") || bookkeeping())
            }
            Self::Mcp => {
                has("name") && row.has(&["observations", "entityType"])
                    || has("relationType") && has("from")
            }
            Self::Mem0 => has("memory") && !fact(),
            Self::Vayl => ["id", "subject", "value", "status"].into_iter().all(has) && !fact(),
            Self::Messages => row.has(ROLE) && row.has(CONTENT) && !fact(),
            Self::Facts => fact(),
            Self::Rules => false,
        }
    }
}

pub(super) fn unknown(only: Option<Format>) -> Error {
    let known = "ChatGPT and Claude exports, Claude Code transcripts, the MCP memory file, Mem0 and Vayl exports, \
                 CLAUDE.md and AGENTS.md, OpenAI-style message lists, and CSV, Excel or JSONL of facts";
    match only {
        Some(format) => Error::invalid(
            format!("found nothing in the format `{format}`"),
            "Leave out --format.",
        ),
        None => Error::invalid(
            format!("found no known format; those are {known}"),
            "A table of facts needs the columns `attribute` and `value`. Of a Claude export, give the manifest or \
             `conversations-000.zip`. For documents, use `stillso ingest`, and for Stillso's own export, `stillso restore`.",
        ),
    }
}
