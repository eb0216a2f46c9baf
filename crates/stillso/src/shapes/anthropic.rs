//! How does a message look in Anthropic's Messages?
//!
//! The user speaks first and the roles alternate. No text block is empty. Each `tool_use` has an id of its own, and its
//! `tool_result` opens the user's next message.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::part::{Api, LEFT_OUT, Part, Source, api_of, is_signed};
use super::{
    Message, NATIVE, call, called, calls, input_of, listed, parts, result, role, said, text_part,
    upon, without,
};

/// Stands first when the assistant would.
pub(crate) const OPENER: &str = "[The conversation continues.]";

pub(super) fn is_tool_block(block: &Value) -> bool {
    block["type"] == "tool_use" || block["type"] == "tool_result"
}

pub(super) fn decode(given: &Message) -> Vec<Message> {
    let (mut messages, mut others, mut made) = (Vec::new(), Vec::new(), Vec::new());
    for block in listed(given.get("content")) {
        match block["type"].as_str() {
            Some("tool_use") => made.push(call(
                &block["id"],
                &block["name"],
                &block["input"],
                without(block, &["id", "name", "input"]),
            )),
            Some("tool_result") => messages.push(result(
                &block["tool_use_id"],
                block["content"].clone(),
                without(block, &["tool_use_id", "content"]),
            )),
            _ => others.push(block.clone()),
        }
    }
    messages.extend((others.len() + made.len() > 0).then(|| said(role(given), others, made)));
    messages
}

pub(crate) fn encode(messages: Vec<Message>) -> Vec<Value> {
    let mut ids = Ids::default();
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in &messages {
        let speaker = if role(message) == "assistant" {
            "assistant"
        } else {
            "user"
        };
        let thinking = listed(message.get("thinking_blocks")).iter().cloned();
        let mut blocks: Vec<_> = thinking
            .chain(parts(message))
            .filter_map(|it| block(&it))
            .collect();
        if let Some(id) = message
            .get("tool_call_id")
            .filter(|_| role(message) == "tool")
        {
            let ours = json!({"type": "tool_result", "tool_use_id": ids.latest.get(id), "content": blocks});
            blocks = vec![upon(message.get(NATIVE), ours)];
        }
        for call in calls(message) {
            let ours = json!({"type": "tool_use", "id": ids.fresh(&call["id"]), "name": called(call).0, "input": input_of(call)});
            blocks.push(upon(call.get(NATIVE), ours));
        }
        blocks.extend(
            blocks
                .iter()
                .all(Part::is_reasoning)
                .then(|| text_part(LEFT_OUT)),
        );
        match turns.last_mut() {
            Some((last, earlier)) if *last == speaker => earlier.extend(blocks),
            None if speaker == "assistant" => {
                turns.extend([("user", vec![text_part(OPENER)]), (speaker, blocks)])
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

fn block(part: &Value) -> Option<Value> {
    let api = api_of(part);
    Some(match Part::of(part) {
        Part::Text(text) if text.trim().is_empty() => return None,
        Part::Text(text) => {
            let mut block = text_part(text);
            for name in ["cache_control", "citations"]
                .into_iter()
                .filter(|name| !part[name].is_null())
            {
                block[name] = part[name].clone();
            }
            block
        }
        // Anthropic takes back only the thinking that it signed.
        Part::Reasoning => {
            return (api == Some(Api::Anthropic) && is_signed(part)).then(|| part.clone());
        }
        _ if api.is_none_or(|api| api == Api::Anthropic) => part.clone(),
        Part::Other if api == Some(Api::Chat) => text_part(LEFT_OUT),
        Part::Other => return None,
        Part::File(file) => {
            let source = match (file.text(), file.source) {
                (Some(text), _) => {
                    json!({"type": "text", "media_type": "text/plain", "data": text})
                }
                _ if !file.is("image") && !file.is("application/pdf") => {
                    return Some(text_part(LEFT_OUT));
                }
                (_, Source::Base64(data)) => {
                    json!({"type": "base64", "media_type": file.media_type, "data": data})
                }
                _ => json!({"type": "url", "url": file.url()}),
            };
            json!({"type": if file.is("image") { "image" } else { "document" }, "source": source})
        }
    })
}
