//! Short conversations that were once misread, each with its right result. `fixtures/stories.jsonl` holds them.
//!
//! A step is a turn (`say`, or the assistant's `reply`) or a request (`op`). A request says what its reply `has` and
//! `lacks`, what comes `first`, and whether an answer is `known`. There, `a|b` is either, and `a&b` is both in one item.

use serde_json::{Value, json};
use stillso::Time;

use crate::support::{World, column, has_words, on_every_store};

const DAY: i64 = 86_400_000_000;

#[test]
fn every_story_ends_as_it_should() {
    on_every_store(|world| {
        let mut faults = Vec::new();
        for line in include_str!("../fixtures/stories.jsonl").lines() {
            let story: Value = serde_json::from_str(line).unwrap();
            let steps = story["steps"].as_array().unwrap();
            let fault = steps
                .iter()
                .find_map(|step| fault(world, &story["name"], step.clone()));
            faults.extend(fault.map(|fault| format!("{}: {fault}", story["name"])));
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    });
}

/// Takes a step as `user`, and says what is wrong with its reply.
fn fault(world: &World, user: &Value, mut step: Value) -> Option<String> {
    let fields = step.as_object_mut().unwrap();
    let mut take = |name: &str| fields.remove(name).unwrap_or_default();
    let [has, lacks, first, known, op, said, replied, days_ago] = [
        "has", "lacks", "first", "known", "op", "say", "reply", "days_ago",
    ]
    .map(&mut take);
    let op = op.as_str().unwrap_or("append");
    if op == "append" && (said.is_string() || replied.is_string()) {
        let (role, content) = if said.is_string() {
            ("user", said)
        } else {
            ("assistant", replied)
        };
        let ago = days_ago
            .as_i64()
            .map(|days| json!(Time::from_micros(world.now().micros() - days * DAY)));
        let message = json!({"role": role, "content": content, "name": take("name"), "at": ago.unwrap_or(take("at"))});
        fields.entry("session").or_insert("chat".into());
        fields.insert("messages".into(), json!([message]));
    }
    step["user"] = user.clone();
    let reply = world.call(op, step);
    let items = served(op, &reply);
    let wanted = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let is_right = wanted(&has).iter().all(|words| holds(&items, words))
        && !wanted(&lacks).iter().any(|words| holds(&items, words))
        && (first.is_null() || holds(&items[..items.len().min(1)], &first))
        && (known.is_null() || reply["known"] == known);
    (!is_right).then(|| format!("{op} gave {items:?}"))
}

/// Flags, and results that are marked outdated, are not served.
fn served(op: &str, reply: &Value) -> Vec<String> {
    match op {
        "answer" => column(&json!([reply]), "answer"),
        "context" => column(&reply["messages"], "content")
            .join("\n")
            .lines()
            .map(Into::into)
            .collect(),
        "facts" | "recall" => {
            let is_served = |hit: &&Value| {
                hit["outdated"].is_null() && hit.get("status").is_none_or(|is| is == "active")
            };
            column(
                &reply["results"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter(is_served)
                    .cloned()
                    .collect(),
                "text",
            )
        }
        _ => vec![reply.to_string()],
    }
}

fn holds(items: &[String], words: &Value) -> bool {
    let is_in = |choice: &str| {
        items
            .iter()
            .any(|item| choice.split('&').all(|words| has_words(item, words)))
    };
    words.as_str().unwrap().split('|').any(is_in)
}
