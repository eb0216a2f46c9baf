//! What each provider demands of a prompt, and what `context` promises of its reply.

use std::collections::HashSet;

use serde_json::{Value, json};

pub fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

pub fn assistant(text: &str) -> Value {
    json!({"role": "assistant", "content": text})
}

pub fn calling(ids: &[&str]) -> Value {
    let call = |id| json!({"id": id, "type": "function", "function": {"name": "stock", "arguments": "{\"n\":1}"}});
    json!({"role": "assistant", "content": null, "tool_calls": ids.iter().map(call).collect::<Vec<_>>()})
}

pub fn result(id: &str, text: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": text})
}

/// Everything that the model would be sent.
pub fn sent(reply: &Value) -> String {
    format!(
        "{}{}",
        reply["system"].as_str().unwrap_or_default(),
        reply["messages"]
    )
}

/// One count of one section, which is 0 if the section is absent.
pub fn count(reply: &Value, section: &str, field: &str) -> u64 {
    list(&reply["sections"])
        .iter()
        .find(|found| found["name"] == section)
        .map_or(0, |s| s[field].as_u64().unwrap())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The prompt is valid and within its budget, and each of `total` messages is accounted for.
#[track_caller]
pub fn assert_sound(reply: &Value, format: &str, total: usize) {
    let messages = list(&reply["messages"]);
    let claimed = reply["tokens"].as_u64().unwrap();
    assert_eq!(
        claimed,
        list(&reply["sections"])
            .iter()
            .map(|s| s["tokens"].as_u64().unwrap())
            .sum::<u64>()
    );
    assert!(claimed <= reply["budget"].as_u64().unwrap());
    let recounted = 3
        + tokens(&reply["system"])
        + messages
            .iter()
            .map(|message| 4 + tokens(message))
            .sum::<usize>();
    assert!(
        recounted as u64 <= claimed,
        "{recounted} tokens sent, {claimed} claimed"
    );
    let older = ["kept", "summarised", "left_out"].map(|field| count(reply, "history", field));
    assert_eq!(
        count(reply, "last_turns", "kept") + older.iter().sum::<u64>(),
        total as u64
    );
    match format {
        "anthropic" => assert_anthropic(messages),
        "responses" => assert_responses(messages),
        "ai_sdk" => assert_ai_sdk(messages),
        _ => assert_openai(messages),
    }
}

fn tokens(value: &Value) -> usize {
    match value {
        Value::String(text) => tiktoken_rs::o200k_base_singleton().count_ordinary(text),
        Value::Array(items) => items.iter().map(tokens).sum(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(name, _)| !["role", "type", "detail", "toolName"].contains(&name.as_str()))
            .map(|f| tokens(f.1))
            .sum(),
        _ => 0,
    }
}

fn assert_parts(message: &Value, known: &[&str]) {
    for part in list(&message["content"]) {
        assert!(
            known.contains(&part["type"].as_str().unwrap()),
            "{part} is another API's"
        );
    }
}

fn assert_responses(items: &[Value]) {
    let mut waiting = HashSet::new();
    for (at, item) in items.iter().enumerate() {
        match item["type"].as_str().unwrap_or("message") {
            "function_call" => {
                assert!(waiting.insert(&item["call_id"]) && item["arguments"].is_string())
            }
            "function_call_output" => {
                assert!(waiting.remove(&item["call_id"]), "a result has no call")
            }
            "reasoning" => {
                let next = items[at..]
                    .iter()
                    .find(|it| it["type"] != "reasoning")
                    .expect("reasoning is last");
                assert!(
                    next["role"] == "assistant" || next["type"] == "function_call",
                    "reasoning leads to nothing"
                );
            }
            "message" if item["role"] == "assistant" => assert_parts(item, &["output_text"]),
            "message" => assert_parts(item, &["input_text", "input_image", "input_file"]),
            other => panic!("{other} is no item"),
        }
        assert!(
            waiting.is_empty() || item.get("role").is_none(),
            "a call has no result"
        );
    }
    assert!(waiting.is_empty(), "the last call has no result");
}

fn assert_ai_sdk(messages: &[Value]) {
    let mut waiting = HashSet::new();
    for message in messages {
        let parts = list(&message["content"]);
        assert_eq!(message["role"] == "tool", !waiting.is_empty());
        match message["role"].as_str().unwrap() {
            "system" => assert!(message["content"].is_string()),
            "user" => assert_parts(message, &["text", "image", "file"]),
            "assistant" => assert_parts(message, &["text", "reasoning", "file", "tool-call"]),
            _ => assert_parts(message, &["tool-result"]),
        }
        for part in parts.iter().filter(|part| part["toolName"].is_string()) {
            match part["type"] == "tool-call" {
                true => assert!(waiting.insert(&part["toolCallId"]) && part["input"].is_object()),
                false => assert!(
                    waiting.remove(&part["toolCallId"]) && part["output"]["type"].is_string()
                ),
            }
        }
    }
    assert!(waiting.is_empty(), "the last call has no result");
}

fn assert_openai(messages: &[Value]) {
    let mut waiting = HashSet::new();
    for message in messages {
        assert_parts(message, &["text", "image_url", "file", "input_audio"]);
        if message["role"] == "tool" {
            assert!(
                waiting.remove(&message["tool_call_id"]),
                "a result has no call"
            );
        } else {
            assert!(waiting.is_empty(), "a call has no result");
            waiting = list(&message["tool_calls"])
                .iter()
                .map(|call| &call["id"])
                .collect();
            assert_eq!(
                waiting.len(),
                list(&message["tool_calls"]).len(),
                "two calls share an id"
            );
            assert!(
                !waiting.is_empty() || !message["content"].is_null(),
                "a message is empty"
            );
        }
    }
    assert!(waiting.is_empty(), "the last call has no result");
}

fn assert_anthropic(messages: &[Value]) {
    let (mut waiting, mut ids) = (Vec::new(), HashSet::new());
    for (message, role) in messages.iter().zip(["user", "assistant"].iter().cycle()) {
        let blocks = list(&message["content"]);
        assert!(message["role"] == *role && !blocks.is_empty());
        assert_parts(
            message,
            &[
                "text",
                "image",
                "document",
                "thinking",
                "tool_use",
                "tool_result",
            ],
        );
        assert!(blocks.iter().all(|block| {
            block["text"]
                .as_str()
                .is_none_or(|text| !text.trim().is_empty())
        }));
        let of = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
        assert_eq!(of("tool_result").count(), waiting.len());
        assert!(
            blocks
                .iter()
                .zip(&waiting)
                .all(|(block, id)| block["tool_use_id"] == *id),
            "results come first"
        );
        waiting = of("tool_use")
            .map(|block| block["id"].as_str().unwrap())
            .collect();
        assert!(of("tool_use").all(|block| block["input"].is_object()));
        for id in &waiting {
            assert!(
                ids.insert(*id)
                    && id
                        .chars()
                        .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
            );
        }
    }
    assert!(waiting.is_empty(), "the last call has no result");
}
