//! What is done to every request on its way in?
//!
//! Secrets are taken out of whatever a write would store, and a bare date becomes a day of the user's. Both work on the
//! request as JSON, before any operation sees it, so a new operation is covered unasked.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::model::{Caller, Error, Result, Time};
use crate::text::secrets::redact_json;

/// A request's fields that name something, or that are checked byte for byte. To change one would name something else.
const NAMES: [&str; 15] = [
    "file", "access", "actor", "batch", "filter", "groups", "key", "name", "old", "page", "path",
    "policy", "session", "source", "to",
];
/// What is attached to a structured fact. The fact itself is stored as given, if a person or a program chose to.
const LABELS: [&str; 2] = ["metadata", "tags"];
/// The fields that hold a time, in a request or in one of its `facts`.
const TIMES: [&str; 6] = [
    "as_of",
    "at",
    "before",
    "expires_at",
    "known_at",
    "valid_from",
];

const REDACTED: &str = "What looked like a password, a key, or a card or account number was stored as [redacted]. \
    `put` and structured `facts` store a value as it is given.";

/// The request without its secrets, if it held any.
pub(super) fn without_secrets<O: Serialize + DeserializeOwned>(
    request: &O,
    caller: &Caller,
) -> Result<Option<O>> {
    let mut json = serde_json::to_value(request).map_err(Error::internal)?;
    let is_deliberate = !caller.is_model && json["origin"].is_null();
    let mut found = false;
    for (name, value) in json.as_object_mut().into_iter().flatten() {
        match &**name {
            "value" if is_deliberate => {}
            "facts" if is_deliberate => {
                let facts = value.as_array_mut().into_iter().flatten();
                for (name, field) in facts.filter_map(Value::as_object_mut).flatten() {
                    found |= LABELS.contains(&&**name) && redact_json(field);
                }
            }
            name => found |= !NAMES.contains(&name) && redact_json(value),
        }
    }
    found
        .then(|| serde_json::from_value(json).map_err(Error::internal))
        .transpose()
}

/// The reply, with word that something was redacted.
pub(super) fn with_notice<R: Serialize + DeserializeOwned>(reply: R) -> Result<R> {
    let mut json = serde_json::to_value(reply).map_err(Error::internal)?;
    match &mut json["notices"] {
        Value::Array(notices) => notices.push(REDACTED.into()),
        none => *none = vec![REDACTED].into(),
    }
    serde_json::from_value(json).map_err(Error::internal)
}

/// Makes each bare date the start of that day in the user's zone, which is looked up only if there is one.
pub(super) fn localise(
    request: &mut Map<String, Value>,
    zone: impl FnOnce() -> Result<TimeZone>,
) -> Result<()> {
    let mut fields = Vec::new();
    for (name, value) in request {
        if name == "facts" {
            let facts = value.as_array_mut().into_iter().flatten();
            fields.extend(facts.filter_map(Value::as_object_mut).flatten());
        } else {
            fields.push((name, value));
        }
    }
    fields.retain(|(name, _)| TIMES.contains(&name.as_str()));
    let days: Vec<(Date, _)> = fields
        .into_iter()
        .filter_map(|(_, value)| Some((Time::bare_date(value.as_str()?)?, value)))
        .collect();
    if !days.is_empty() {
        let zone = zone()?;
        for (day, value) in days {
            *value = Time::start_of(day, &zone).to_string().into();
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::OPERATIONS;

    #[test]
    fn every_time_that_a_request_takes_is_localised() {
        for op in OPERATIONS {
            let schema = op.request_schema();
            for holder in [&schema, &schema["$defs"]["NewFact"]] {
                for (name, field) in holder["properties"].as_object().into_iter().flatten() {
                    let is_time = field["format"] == "date-time";
                    assert_eq!(is_time, TIMES.contains(&&**name), "{}: {name}", op.name);
                }
            }
        }
    }
}
