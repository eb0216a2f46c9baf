//! How does a reply read to a person?
//!
//! Replies are known by their shape, so an operation needs no renderer of its own. The result goes to standard
//! output, and whatever qualifies it (notices, unread text, a further page) to standard error.

mod facts;
mod outline;
mod texts;

use jiff::tz::TimeZone;
use jiff::{Timestamp, civil::Date};
use serde_json::Value;
use stillso::Result;

use crate::app::App;
use crate::terminal::{self, DIM, Ink, escape};

/// Fields of a reply that are told apart from its result.
const ASIDES: [&str; 3] = ["notices", "unread", "cursor"];

/// Turns replies into lines.
pub(crate) struct Page {
    pub ink: Ink,
    zone: TimeZone,
    today: Date,
}

/// Prints the reply of the command `name`, as JSON if that was asked for.
pub(crate) fn show(app: &App, name: &str, reply: &Value) -> Result<()> {
    if app.json {
        return terminal::print(reply);
    }
    let lines =
        Page::new(app.config().map_or("UTC", |config| &config.time_zone)).lines(name, reply);
    if !lines.is_empty() {
        terminal::print(lines.join("\n"))?;
    } else if name == "get" {
        terminal::tell("No such key.");
    } else if reply["broken_chain"] == true {
        terminal::tell("A link of the chain that this question follows is not known.");
    } else if name == "forget" {
        terminal::tell("Nothing was forgotten.");
    } else if reply["results"].is_array() {
        terminal::tell(if name == "recall" {
            "Nothing relevant is remembered."
        } else {
            "Nothing to list."
        });
    } else if reply["changes"].is_array() && list(&reply["unread"]).is_empty() {
        terminal::tell("No fact changed.");
    }
    asides(reply);
    Ok(())
}

pub(crate) fn asides(reply: &Value) {
    for sentence in list(&reply["unread"]) {
        terminal::notice(&format!(
            "no fact was read from this, and it is kept as text: {}",
            raw(sentence)
        ));
    }
    list(&reply["notices"])
        .iter()
        .for_each(|notice| terminal::notice(&raw(notice)));
    if reply["truncated"] == true {
        terminal::notice("there is more: raise --limit");
    }
    if let Some(cursor) = reply["cursor"].as_str() {
        terminal::notice(&format!("there is more: add --cursor {cursor}"));
    }
}

impl Page {
    pub fn new(zone: &str) -> Self {
        let zone = TimeZone::get(zone).unwrap_or(TimeZone::UTC);
        Self {
            ink: Ink::of(&std::io::stdout()),
            today: zone.to_datetime(Timestamp::now()).date(),
            zone,
        }
    }

    pub fn lines(&self, name: &str, reply: &Value) -> Vec<String> {
        let results = list(&reply["results"]);
        let all = |field: &str| {
            !results.is_empty() && results.iter().all(|result| result.get(field).is_some())
        };
        let changes = || self.changes(list(&reply["changes"]));
        let (lines, shown): (_, &[&str]) = match name {
            "create_access_key" => return vec![plain(&reply["key"])],
            // These are for keeping, and are read back as they are.
            "checkpoint" | "chain" => return vec![reply.to_string()],
            "get" if reply["found"] == false => return Vec::new(),
            "get" => return block(&reply["value"]),
            "recall" => return results.iter().flat_map(|hit| self.hit(hit)).collect(),
            "related" => return results.iter().map(|link| self.link(link)).collect(),
            "context" => return self.prompt(reply),
            "answer" => return self.answer(reply),
            "forget" => return self.forgotten(reply),
            "remember" | "append" => return [changes(), self.intake(reply)].concat(),
            "pending" => return results.iter().flat_map(|flag| self.pending(flag)).collect(),
            "messages" => {
                return results
                    .iter()
                    .flat_map(|message| self.message(message))
                    .collect();
            }
            _ if all("attribute") && all("status") => (self.facts(results), &["results"]),
            _ if reply["changes"].is_array() => (changes(), &["changes", "actions"]),
            _ if reply["results"].is_array() => (self.table(results), &["results"]),
            _ => (Vec::new(), &[]),
        };
        [
            lines,
            self.outline(picked(reply, |field| {
                !shown.contains(&field) && !ASIDES.contains(&field)
            })),
        ]
        .concat()
    }

    /// The local date of a time, as people say it.
    fn day(&self, time: &Value) -> String {
        let Some(time) = instant(time) else {
            return String::new();
        };
        let date = self.zone.to_datetime(time).date();
        match date.duration_since(self.today).as_hours() {
            0 => "today".into(),
            -24 => "yesterday".into(),
            24 => "tomorrow".into(),
            _ => date.to_string(),
        }
    }

    /// `text`, followed by dim remarks.
    fn remarked(&self, text: String, mut remarks: Vec<String>) -> String {
        remarks.retain(|remark| !remark.is_empty());
        if remarks.is_empty() {
            text
        } else {
            format!("{text}   {}", self.ink.paint(DIM, remarks.join(", ")))
        }
    }
}

/// The fields of `object` that are `wanted`.
fn picked(
    object: &Value,
    wanted: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (&String, &Value)> {
    object
        .as_object()
        .into_iter()
        .flatten()
        .filter(move |(field, _)| wanted(field))
}

fn instant(time: &Value) -> Option<Timestamp> {
    time.as_str()
        .filter(|text| text.ends_with('Z'))?
        .parse()
        .ok()
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string as it is, nothing for null, and anything else as JSON.
fn raw(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// A value on one line, safe for a terminal.
fn plain(value: &Value) -> String {
    escape(&raw(value))
}

/// A value that stands alone, so that its line breaks and tabs can be kept.
fn block(value: &Value) -> Vec<String> {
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
