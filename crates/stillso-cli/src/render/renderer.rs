//! What do all lines have in common?
//!
//! One ink, one time zone and one today. Whatever was remembered is escaped before it is shown.

use jiff::tz::TimeZone;
use jiff::{Timestamp, civil::Date};
use serde::Serialize;
use serde_json::{Value, json};
use stillso::Time;
use stillso_host::terminal::{DIM, Ink, escape};

/// Turns the parts of replies into lines.
pub(crate) struct Renderer {
    pub ink: Ink,
    pub(super) zone: TimeZone,
    today: Date,
}

impl Renderer {
    pub fn new(zone: TimeZone) -> Self {
        Self {
            ink: Ink::of(&std::io::stdout()),
            today: zone.to_datetime(Timestamp::now()).date(),
            zone,
        }
    }

    /// The local date of a time, as people say it.
    pub(super) fn day(&self, time: Time) -> String {
        let date = self.zone.to_datetime(time.into()).date();
        match date.duration_since(self.today).as_hours() {
            0 => "today".into(),
            -24 => "yesterday".into(),
            24 => "tomorrow".into(),
            _ => date.to_string(),
        }
    }

    /// `text`, followed by dim remarks.
    pub(super) fn remarked(&self, text: String, mut remarks: Vec<String>) -> String {
        remarks.retain(|remark| !remark.is_empty());
        if remarks.is_empty() {
            text
        } else {
            format!("{text}   {}", self.ink.paint(DIM, remarks.join(", ")))
        }
    }
}

/// The items of a JSON list, and none of anything else.
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string as it is, nothing for null, and anything else as JSON.
pub(super) fn raw(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// The name that JSON gives an action, a status or the like.
pub(super) fn word(variant: impl Serialize) -> String {
    raw(&json!(variant))
}

/// A value on one line, safe for a terminal.
pub(super) fn plain(value: &Value) -> String {
    escape(&raw(value))
}

/// A value that stands alone, so that its line breaks and tabs can be kept.
pub(super) fn block(value: &Value) -> Vec<String> {
    let text = value
        .as_str()
        .map_or_else(|| format!("{value:#}"), Into::into);
    text.lines()
        .map(|line| line.split('\t').map(escape).collect::<Vec<_>>().join("\t"))
        .collect()
}

/// "1 turn", "2 turns".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
