//! How much is too much?
//!
//! Every limit is far above real use, and is checked before any work is done.

use serde_json::Value;

use super::{Error, ErrorCode, Result};

/// Bytes in a text, a message or a value.
pub const TEXT: usize = 1 << 20;
/// Bytes in a document or an artifact.
pub const DOCUMENT: usize = 16 << 20;
/// Bytes in a name: a user, a session, a subject, a key or a tag.
pub const NAME: usize = 1024;
/// Bytes in a query or a filter.
pub const QUERY: usize = 64 << 10;
/// Bytes in each thing that every prompt must hold: the instructions, a space's critical facts, a session's state.
pub const PROTECTED: usize = 16 << 10;
/// Levels of nesting in a request.
pub const DEPTH: usize = 64;
/// Facts or messages in one request, and results in one page.
pub const BATCH: usize = 10_000;
/// Results in a page, for a request that gives no `limit`.
pub(crate) const USUAL_PAGE: usize = 100;
/// Queued messages that are read together, in one call if an LLM reads them.
#[doc(hidden)]
pub const QUEUE_STEP: usize = 24;

pub(crate) fn within(what: &str, size: usize, limit: usize) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    let message = format!("{what} has a size of {size}, and the limit is {limit}");
    Err(Error::new(
        ErrorCode::TooLarge,
        message,
        "Split it, or send less.",
    ))
}

/// Refuses a text that is blank or longer than `limit`.
pub(crate) fn text(what: &str, text: &str, limit: usize) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::invalid(
            format!("{what} is empty"),
            format!("Give {what} some text."),
        ));
    }
    within(what, text.len(), limit)
}

pub(crate) fn name(what: &str, name: &str) -> Result<()> {
    text(what, name, NAME)
}

pub(crate) fn optional_name(what: &str, value: &Option<String>) -> Result<()> {
    value.as_deref().map_or(Ok(()), |value| name(what, value))
}

/// Refuses JSON that is too deep, or too long once written out.
pub(crate) fn json(what: &str, value: &Value) -> Result<()> {
    shallow(value)?;
    within(what, value.to_string().len(), TEXT)
}

pub(crate) fn shallow(value: &Value) -> Result<()> {
    fn fits(value: &Value, room: usize) -> bool {
        match value {
            Value::Array(items) => room > 0 && items.iter().all(|item| fits(item, room - 1)),
            Value::Object(fields) => room > 0 && fields.values().all(|field| fits(field, room - 1)),
            _ => true,
        }
    }
    if fits(value, DEPTH) {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::TooLarge,
        format!("the JSON is nested more than {DEPTH} deep"),
        "Flatten it.",
    ))
}

/// The size of a page of results.
pub(crate) fn page(limit: Option<usize>, default: usize) -> Result<usize> {
    match limit.unwrap_or(default) {
        0 => Err(Error::invalid(
            "`limit` is 0",
            "Ask for at least one result.",
        )),
        limit => within("`limit`", limit, BATCH).map(|()| limit),
    }
}
