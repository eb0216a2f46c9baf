//! What of a reply does a model need?
//!
//! Every field is paid for in each later prompt. After a write that is what happened and to which fact, and the names of
//! like slots. `--all-tools` gives replies whole.

use serde_json::Value;

/// How many like slots are named.
const NEAR: usize = 3;

pub(super) fn shorten(op: &str, reply: &mut Value) {
    if !["remember", "forget", "note", "learn", "feedback"].contains(&op) {
        return;
    }
    for change in list(reply, "changes") {
        keep(change.get_mut("fact"), &["id", "text", "doubt"]);
        keep(change.get_mut("previous"), &["id", "text"]);
    }
    if op == "remember" {
        if let Some(Value::Array(near)) = reply.get_mut("near") {
            near.truncate(NEAR);
        }
        list(reply, "near").for_each(|fact| keep(Some(fact), &["subject", "attribute"]));
        keep(Some(reply), &["changes", "unread", "near", "notices"]);
    } else {
        for hits in ["results", "near"] {
            list(reply, hits).for_each(|hit| keep(Some(hit), &["id", "text"]));
        }
        keep(reply.get_mut("note"), &["id", "lesson"]);
    }
}

fn list<'r>(reply: &'r mut Value, name: &str) -> impl Iterator<Item = &'r mut Value> {
    reply
        .get_mut(name)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
}

fn keep(object: Option<&mut Value>, names: &[&str]) {
    if let Some(Value::Object(fields)) = object {
        fields.retain(|name, _| names.contains(&name.as_str()));
    }
}
