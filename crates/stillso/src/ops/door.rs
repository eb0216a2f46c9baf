//! What is done to every request on its way in?
//!
//! Secrets are taken out of whatever a write would store, and a bare date becomes a day of the user's. Both work on the
//! request as JSON, before any operation sees it, so a new operation is covered unasked. So does the rule that a change
//! to an internal item is made where that item is.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::engine::{Call, Effect, OperationInfo, Reach};
use crate::ledger::Space;
use crate::model::{Caller, Error, Id, Result, Time};
use crate::store::States;
use crate::text::secrets::redact_json;

/// A request's fields that name something, or that are checked byte for byte. To change one would name something else.
const NAMES: [&str; 17] = [
    "from", "replaces", "file", "access", "actor", "batch", "filter", "groups", "key", "name",
    "old", "page", "path", "policy", "session", "source", "to",
];
/// What is attached to a structured fact. The fact itself is stored as given, if a person or a program chose to.
const LABELS: [&str; 2] = ["metadata", "tags"];
/// The fields that hold a time, in a request or in one of its `facts`.
const TIMES: [&str; 7] = [
    "since",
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
            "facts" if value[0].is_object() => {
                let facts = value.as_array_mut().into_iter().flatten();
                facts.for_each(|fact| found |= redact_fact(fact, is_deliberate));
            }
            name => found |= !NAMES.contains(&name) && redact_json(value),
        }
    }
    found
        .then(|| serde_json::from_value(json).map_err(Error::internal))
        .transpose()
}

/// Whether a structured fact held a secret. Its key names it, and so stays.
fn redact_fact(fact: &mut Value, is_deliberate: bool) -> bool {
    if is_deliberate {
        return LABELS
            .iter()
            .fold(false, |found, name| redact_json(&mut fact[name]) | found);
    }
    let key = fact["key"].take();
    let found = redact_json(fact);
    fact["key"] = key;
    found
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

/// Whether a write that does not say `internal` names an internal item, or sends a new version of an internal document.
pub(super) fn means_the_internal_space(
    request: &impl Serialize,
    info: &OperationInfo,
    call: &Call,
) -> Result<bool> {
    let is_open = call.scope.internal.is_none() && call.sees_internal && call.scope.team.is_none();
    // The largest and commonest writes name no item.
    if !is_open
        || info.effect == Effect::Read
        || info.reach != Reach::Space
        || ["remember", "append", "put"].contains(&info.name)
    {
        return Ok(false);
    }
    let json = serde_json::to_value(request).map_err(Error::internal)?;
    let internal = || call.ledger().space(&call.name.with_internal(true));
    let id = [&json["id"], &json["ids"][0], &json["replaces"]]
        .into_iter()
        .find_map(|id| id.as_str()?.parse::<Id>().ok());
    Ok(match (id, json["name"].as_str()) {
        (Some(id), _) => internal()?.head.space == id.space,
        (None, Some(name)) if info.name == "ingest" => {
            let has = |space: Space| {
                space
                    .versions(&call.scope.project, name, States::Kept)
                    .map(|all| all.last().map(|it| it.created_at))
            };
            let ours = has(internal()?)?;
            ours.is_some() && ours > has(call.space()?)?
        }
        _ => false,
    })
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
