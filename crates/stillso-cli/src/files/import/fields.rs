//! What does this row hold under a name?
//!
//! Names match whatever their case, spaces and punctuation. A null or blank field is an absent one.

use std::borrow::Cow;

use serde_json::{Map, Value};
use stillso::{Error, limits};
use unicode_normalization::{UnicodeNormalization, is_nfc};

pub(super) type Row = Map<String, Value>;

/// Why a row gave no record.
#[derive(Debug)]
pub(super) enum Fault {
    /// The row is skipped for this cause, which quotes none of it.
    Damaged(String),
    /// The file cannot be read further.
    Fatal(Error),
}

pub(super) type Outcome<T = ()> = Result<T, Fault>;

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

pub(super) fn damaged(cause: impl Into<String>) -> Fault {
    Fault::Damaged(cause.into())
}

pub(super) fn missing(name: &str) -> Fault {
    damaged(format!("`{name}` is missing or empty"))
}

pub(super) fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .map(|c| c.to_ascii_lowercase())
    }
    // Each row is tried against many names, and most differ at once.
    let initial = |name: &str| {
        name.bytes()
            .next()
            .filter(u8::is_ascii_alphabetic)
            .map(|it| it.to_ascii_lowercase())
    };
    initial(a).zip(initial(b)).is_none_or(|(a, b)| a == b) && letters(a).eq(letters(b))
}

pub(super) fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| same_name(name, known))
}

pub(super) fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| trim(text).is_empty())
}

/// Without the blanks around it, or the NULs that fixed-width exports pad with.
pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\0')
}

/// `text` with accents and spaces as a keyboard types them, so that two copies which look alike are equal.
pub(super) fn as_typed(text: &str) -> Cow<'_, str> {
    const NO_BREAK: [char; 2] = ['\u{a0}', '\u{202f}'];
    if text.is_ascii() || (is_nfc(text) && !text.contains(NO_BREAK)) {
        return text.into();
    }
    text.nfc()
        .map(|c| if NO_BREAK.contains(&c) { ' ' } else { c })
        .collect()
}

/// A string, number or boolean as trimmed text.
pub(super) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => {
            Some(as_typed(trim(text)).into_owned()).filter(|text| !text.is_empty())
        }
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Each method takes synonyms, best first.
pub(super) trait Fields {
    /// The first field that is there and not blank, with its name as the row spells it.
    fn entry_of(&self, names: &[&str]) -> Option<(&String, &Value)>;

    /// Whether the row has such a field, even a blank one.
    fn has(&self, names: &[&str]) -> bool;

    fn field(&self, names: &[&str]) -> Option<&Value> {
        self.entry_of(names).map(|(_, value)| value)
    }

    fn text(&self, names: &[&str]) -> Option<String> {
        self.field(names).and_then(scalar)
    }

    /// A keyword in plain lower case, or the empty string.
    fn word(&self, names: &[&str]) -> String {
        let text = self.text(names).unwrap_or_default();
        let plain = if text.is_ascii() {
            text
        } else {
            text.nfkc().collect()
        };
        plain.trim_end_matches('.').to_lowercase()
    }

    fn flag(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.word(&[name]) == "true")
    }

    fn row(&self, name: &str) -> Option<&Row> {
        self.field(&[name])?.as_object()
    }

    /// Text that will name something, such as a subject.
    fn name(&self, names: &[&str]) -> Outcome<Option<String>> {
        let refuse = |fault| {
            Err(damaged(format!(
                "`{}` {fault}",
                names.first().unwrap_or(&"")
            )))
        };
        match self.field(names).map(scalar) {
            Some(None) => refuse("is not text".into()),
            Some(Some(name)) if name.len() > limits::NAME => {
                refuse(format!("is over {} bytes long", limits::NAME))
            }
            name => Ok(name.flatten()),
        }
    }

    fn required_name(&self, names: &[&str]) -> Outcome<String> {
        self.name(names)?
            .ok_or_else(|| missing(names.first().unwrap_or(&"")))
    }
}

impl Fields for Row {
    fn entry_of(&self, names: &[&str]) -> Option<(&String, &Value)> {
        names.iter().find_map(|name| {
            let entry = self
                .get_key_value(*name)
                .or_else(|| self.iter().find(|(key, _)| same_name(key, name)));
            entry.filter(|(_, value)| !is_blank(value))
        })
    }

    fn has(&self, names: &[&str]) -> bool {
        self.keys().any(|key| is_among(key, names))
    }
}

/// The row's `metadata`, with each field that was not read through one of the groups of synonyms in `used`.
pub(super) fn metadata(row: &Row, used: &[&[&str]]) -> Row {
    let own = row
        .entry_of(&["metadata"])
        .and_then(|(name, value)| match value {
            Value::String(cell) => Some((name, serde_json::from_str(cell).ok()?)),
            _ => Some((name, value.as_object()?.clone())),
        });
    let mut taken: Vec<_> = used
        .iter()
        .filter_map(|names| row.entry_of(names))
        .map(|(name, _)| name)
        .collect();
    taken.extend(own.as_ref().map(|(name, _)| *name));
    let mut metadata: Row = own.map(|(_, own)| own).unwrap_or_default();
    for (name, value) in row
        .iter()
        .filter(|(name, value)| !taken.contains(name) && !is_blank(value))
    {
        metadata.entry(name).or_insert_with(|| value.clone());
    }
    metadata
}

/// The words in a message's content: a string, or a list of strings and blocks. Thoughts and tool blocks have none.
pub(super) fn spoken(content: Option<&Value>) -> Vec<&str> {
    const SPEECH: &[&str] = &[
        "",
        "text",
        "input_text",
        "output_text",
        "audio_transcription",
        "voice_note",
    ];
    match content {
        Some(Value::String(text)) if !trim(text).is_empty() => vec![trim(text)],
        Some(Value::Array(parts)) => parts.iter().flat_map(|part| spoken(Some(part))).collect(),
        Some(Value::Object(block))
            if SPEECH.contains(&block.word(&["type", "content_type"]).as_str()) =>
        {
            spoken(block.field(&["text", "value"]))
        }
        _ => Vec::new(),
    }
}

/// `user` or `assistant`, or `None` for a role whose messages are not turns.
pub(super) fn speaker(role: &str) -> Outcome<Option<&'static str>> {
    match role {
        "user" | "human" | "customer" => Ok(Some("user")),
        "assistant" | "ai" | "model" | "bot" | "gpt" | "agent" => Ok(Some("assistant")),
        "system" | "developer" | "tool" | "function" | "critic" => Ok(None),
        "" => Err(missing("role")),
        _ => Err(damaged(
            "a message's role is not user, assistant, system or tool",
        )),
    }
}
