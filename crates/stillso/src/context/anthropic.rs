//! How do repaired messages look in Anthropic's shape?
//!
//! The user speaks first and the roles alternate. No text block is empty. Each `tool_use` has an id of its own, and
//! its result opens the next message.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::Message;
use super::step::{calls, is_thinking, role};

/// Stands first when the assistant would.
pub(super) const OPENER: &str = "[The conversation continues.]";

pub(super) fn messages(messages: &[Message]) -> Vec<Value> {
    let mut ids = Ids::default();
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in messages {
        let speaker = if role(message) == "assistant" {
            "assistant"
        } else {
            "user"
        };
        let mut blocks = content(message);
        if let Some(id) = message
            .get("tool_call_id")
            .filter(|_| role(message) == "tool")
        {
            blocks = vec![
                json!({"type": "tool_result", "tool_use_id": ids.latest.get(id), "content": blocks}),
            ];
        }
        blocks.extend(
            calls(message)
                .iter()
                .map(|call| tool_use(call, ids.fresh(&call["id"]))),
        );
        match turns.last_mut() {
            Some((last, earlier)) if *last == speaker => earlier.extend(blocks),
            None if speaker == "assistant" => {
                turns.extend([("user", vec![text(OPENER)]), (speaker, blocks)])
            }
            _ => turns.push((speaker, blocks)),
        }
    }
    turns
        .into_iter()
        .map(|(role, content)| json!({"role": role, "content": content}))
        .collect()
}

/// Small models give every call the same id, and some providers' ids hold characters that Anthropic refuses.
#[derive(Default)]
struct Ids {
    used: HashSet<String>,
    latest: HashMap<Value, String>,
}

impl Ids {
    fn fresh(&mut self, given: &Value) -> String {
        let mut id = given
            .as_str()
            .unwrap_or("call")
            .replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        while !self.used.insert(id.clone()) {
            id = format!("{id}_{}", self.used.len());
        }
        self.latest.insert(given.clone(), id.clone());
        id
    }
}

fn tool_use(call: &Value, id: String) -> Value {
    let tool = call.get("function").unwrap_or(&call["custom"]);
    let written = tool["arguments"]
        .as_str()
        .or(tool["input"].as_str())
        .unwrap_or("{}");
    let input = serde_json::from_str(written).ok().filter(Value::is_object);
    json!({"type": "tool_use", "id": id, "name": tool["name"], "input": input.unwrap_or(json!({"input": written}))})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn content(message: &Message) -> Vec<Value> {
    let mut blocks = match message.get("content") {
        Some(Value::String(content)) => vec![text(content)],
        Some(Value::Array(parts)) => parts.iter().filter_map(block).collect(),
        _ => Vec::new(),
    };
    blocks.retain(|block| {
        block["text"]
            .as_str()
            .is_none_or(|text| !text.trim().is_empty())
    });
    blocks
}

fn block(part: &Value) -> Option<Value> {
    if let Some(words) = part["text"].as_str().or(part["refusal"].as_str()) {
        return Some(text(words));
    }
    if is_thinking(part) {
        // Anthropic takes back only the thinking that it signed.
        return part
            .get("signature")
            .or(part.get("data"))
            .map(|_| part.clone());
    }
    let image = part["image_url"]["url"]
        .as_str()
        .or(part["image_url"].as_str());
    Some(match (image, part["file"]["file_data"].as_str()) {
        (Some(url), _) => json!({"type": "image", "source": source(url)}),
        (_, Some(url)) if url.starts_with("data:") => {
            json!({"type": "document", "source": source(url)})
        }
        _ if part.get("source").is_some() => part.clone(),
        _ => text("[An attachment that this model cannot take was left out.]"),
    })
}

fn source(url: &str) -> Value {
    match url
        .strip_prefix("data:")
        .and_then(|rest| rest.split_once(";base64,"))
    {
        Some((media_type, data)) => {
            json!({"type": "base64", "media_type": media_type, "data": data})
        }
        None => json!({"type": "url", "url": url}),
    }
}
