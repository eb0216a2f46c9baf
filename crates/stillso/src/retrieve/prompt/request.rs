//! What can be asked of `context`, and what does it answer?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::context::{LeftOut, MemoryIn, PromptFormat, Section};
use crate::model::{Error, Result, Used, limits};
use crate::shapes;

const BUILT_IN_SECTIONS: &str = "overhead margin system instructions tools critical_facts state last_turns \
    standing_facts matching_facts history other_facts summary recalled knowledge artifacts";

/// Build a valid prompt that fits a budget: instructions, current facts, the session and what the query recalls.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Context {
    /// What to recall for. It is not appended. The default is the user's latest message.
    pub query: Option<String>,
    /// The session whose turns, state and artifacts to include.
    pub session: Option<String>,
    /// The system prompt.
    pub system: Option<String>,
    /// The most tokens of the prompt.
    pub budget: Option<usize>,
    /// The model, which sets the tokenizer, and the budget if none is given.
    pub model: Option<String>,
    /// Tokens of the model's context to keep for its reply.
    pub reserve: Option<usize>,
    /// `openai` (the default), `responses`, `anthropic` or `ai_sdk`.
    pub format: PromptFormat,
    /// Messages that follow the session's, in any shape that `append` takes. They are not stored.
    pub messages: Vec<Map<String, Value>>,
    /// Leave out the session's messages from this position on, as when a reply is regenerated.
    pub rewind_to: Option<u64>,
    /// Tool definitions that will be sent with the prompt. They are only counted.
    pub tools: Vec<Value>,
    /// More sections of the memory block.
    pub sections: Vec<CustomSection>,
    /// How many of the last turns are protected. The default is 1.
    pub last_turns: Option<usize>,
    /// The share of the free tokens that earlier turns may take, from 0 to 1. The default is 0.7.
    pub history_share: Option<f64>,
    /// How many messages leave the prompt for the summary at a time. The default is 20.
    pub flush: Option<u64>,
    /// The most recalled turns and notes, and the most passages of documents. The default is 5.
    pub recalled: Option<usize>,
    /// The most facts that are not critical, no instruction or constraint, and do not match the query. The default is 50.
    pub max_entries: Option<usize>,
    /// `system` (the default), or `user` for the last user message, which keeps the history cacheable.
    pub memory_in: MemoryIn,
    /// A SQL-like condition that every remembered item in the prompt must meet, critical facts too.
    pub filter: Option<String>,
    /// What may be remembered in it. By default, `fact`, `message`, `note` and `document`, but not `key` or `tool_result`.
    pub kinds: Option<Vec<PromptKind>>,
    /// Also list what there was no room for.
    pub explain: bool,
    /// Keep every field of a chat message, and not only those that providers are known to take.
    pub verbatim: bool,
}

/// The kinds of remembered item that a prompt may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PromptKind {
    /// A value of a slot, or a statement.
    Fact,
    /// A turn of another session, or one that has left this one's history.
    Message,
    /// A text that `note` kept.
    Note,
    /// A passage of a document.
    Document,
    /// A value that `put` keeps. One that is critical counts as a fact.
    Key,
    /// What a tool returned in another session.
    ToolResult,
}

/// A text that is in the prompt whole or not at all.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CustomSection {
    /// Letters, digits, spaces, `_` and `-`.
    pub name: String,
    /// What goes into the memory block.
    pub text: String,
    /// Higher goes first. Instructions and constraints have 80, matching facts 70, recent turns 60, and so on down to 10 for artifacts.
    #[serde(default)]
    pub priority: i32,
}

/// A prompt that is ready to send, and where its tokens went.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BuiltContext {
    /// The system prompt, in each shape but `openai`, whose first message it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
    /// In the shape that `format` asked for.
    pub messages: Vec<Value>,
    /// The sum of the sections' tokens. It is at most `budget`.
    pub tokens: usize,
    /// As given, or as the model allows.
    pub budget: usize,
    /// What each part took, and what it had to leave out.
    pub sections: Vec<Section>,
    /// Each remembered item in the prompt. Give it to `append` as the `used` of the reply, so that `why` can show them.
    #[serde(default)]
    pub used: Vec<Used>,
    /// With `explain`, the items that were offered and did not fit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

impl Context {
    /// A prompt of at most `budget` tokens. Set `session` to include a conversation, as the example
    /// of [`Append::new`](crate::ops::Append::new) does.
    pub fn within(budget: usize) -> Self {
        Self {
            budget: Some(budget),
            ..Self::default()
        }
    }

    /// A prompt that fits `model`, with room left for its reply.
    pub fn for_model(model: impl Into<String>) -> Self {
        Self {
            model: Some(model.into()),
            ..Self::default()
        }
    }

    pub(super) fn history_share(&self) -> f64 {
        self.history_share.unwrap_or(0.7)
    }

    pub(super) fn wants(&self, kind: PromptKind) -> bool {
        let is_usual = !matches!(kind, PromptKind::Key | PromptKind::ToolResult);
        self.kinds
            .as_ref()
            .map_or(is_usual, |kinds| kinds.contains(&kind))
    }

    pub(super) fn flush(&self) -> u64 {
        self.flush.unwrap_or(20)
    }

    pub(super) fn validate(&self) -> Result<()> {
        limits::optional_name("`session`", &self.session)?;
        limits::optional_name("`model`", &self.model)?;
        limits::within(
            "`query`",
            self.query.as_ref().map_or(0, String::len),
            limits::QUERY,
        )?;
        limits::within(
            "`system`",
            self.system.as_ref().map_or(0, String::len),
            limits::TEXT,
        )?;
        limits::within("`messages`", self.messages.len(), limits::BATCH)?;
        limits::within("`sections`", self.sections.len(), 100)?;
        limits::within("`recalled`", self.recalled.unwrap_or(0), 1000)?;
        limits::within(
            "`max_entries`",
            self.max_entries.unwrap_or(0),
            limits::BATCH,
        )?;
        if !(0.0..=1.0).contains(&self.history_share()) {
            return Err(Error::invalid(
                "`history_share` is out of range",
                "Give a number from 0 to 1.",
            ));
        }
        if !(2..=200).contains(&self.flush()) {
            return Err(Error::invalid(
                "`flush` is out of range",
                "Give a number from 2 to 200.",
            ));
        }
        for message in &self.messages {
            shapes::check(message)
                .map_err(|fault| Error::invalid(format!("a message's {fault}"), shapes::SHAPES))?;
        }
        self.sections.iter().try_for_each(CustomSection::validate)
    }
}

impl CustomSection {
    /// A section of priority 0, which is offered after all the built-in ones.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            ..Self::default()
        }
    }

    fn validate(&self) -> Result<()> {
        limits::name("a section's name", &self.name)?;
        let plain = self
            .name
            .chars()
            .all(|c| c.is_alphanumeric() || " _-".contains(c));
        if !plain || BUILT_IN_SECTIONS.split(' ').any(|taken| taken == self.name) {
            let hint = "Use letters, digits, spaces, _ and -, and no name of a built-in section.";
            return Err(Error::invalid("that cannot be a section's name", hint));
        }
        limits::text("a section's text", &self.text, limits::TEXT)
    }
}
