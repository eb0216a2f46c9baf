//! Which messages must stay together, and how is a broken history made valid?
//!
//! A step is one message, with the results of its tool calls if it has any. A prompt holds a step whole or not
//! at all. In a step every call has exactly one result. Only copies are repaired, never the stored messages.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

/// A message in OpenAI's chat shape.
pub(crate) type Message = Map<String, Value>;

const NO_RESULT: &str = "[No result was recorded.]";
const REASONING: [&str; 2] = ["reasoning_content", "reasoning"];
/// Pruning leaves tool results and arguments of up to this many bytes alone.
const DETAIL: usize = 160;

#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// The position of its first message.
    pub position: u64,
    pub messages: Vec<Message>,
    /// How many of them the session holds. The others stand in for missing results.
    pub held: usize,
}

/// Gathers steps from messages that come newest first.
#[derive(Default)]
pub(crate) struct Steps {
    /// Results whose call has not been met yet, newest first.
    results: Vec<Message>,
}

impl Steps {
    /// The step that `message` begins, if it begins one. Results with no call, and empty messages, are in none.
    pub fn push(&mut self, position: u64, message: &Message) -> Option<Step> {
        let mut message = portable(message);
        if matches!(role(&message), "tool" | "function") {
            self.results.push(message);
            return None;
        }
        let id_of = |id: Option<&Value>| id.map(Value::to_string);
        let mut results: HashMap<_, Vec<_>> = HashMap::new();
        for result in std::mem::take(&mut self.results) {
            results
                .entry(id_of(result.get("tool_call_id")))
                .or_default()
                .push(result);
        }
        let (mut answers, mut taken, mut held) = (Vec::new(), HashSet::new(), 1);
        let calls = message.get_mut("tool_calls").and_then(Value::as_array_mut);
        for (index, call) in calls.into_iter().flatten().enumerate() {
            let found = results.get_mut(&id_of(call.get("id"))).and_then(Vec::pop);
            held += usize::from(found.is_some());
            let content = found.map_or(NO_RESULT.into(), |mut result| {
                result.remove("content").unwrap_or_default()
            });
            if call["id"]
                .as_str()
                .is_none_or(|id| id.is_empty() || taken.contains(id))
            {
                call["id"] = format!("call_{position}_{index}").into();
            }
            taken.extend(call["id"].as_str().map(String::from));
            let content = if is_blank(&content) {
                "".into()
            } else {
                content
            };
            answers.push(fields(
                json!({"role": "tool", "tool_call_id": call["id"], "content": content}),
            ));
        }
        if answers.is_empty() && message.get("content").is_none_or(is_blank) {
            return None;
        }
        answers.insert(0, message);
        Some(Step {
            position,
            messages: answers,
            held,
        })
    }
}

impl Step {
    pub fn opens_turn(&self) -> bool {
        self.messages
            .first()
            .is_some_and(|first| role(first) == "user")
    }

    /// The step without its reasoning and its long tool detail, and how many messages lost something.
    pub(super) fn pruned(&self) -> (Self, usize) {
        let messages: Vec<_> = self.messages.iter().map(prune).collect();
        let changed = messages
            .iter()
            .zip(&self.messages)
            .filter(|(after, before)| after != before)
            .count();
        (Self { messages, ..*self }, changed)
    }
}

pub(super) fn fields(object: Value) -> Message {
    if let Value::Object(fields) = object {
        fields
    } else {
        Message::new()
    }
}

pub(super) fn role(message: &Message) -> &str {
    message
        .get("role")
        .and_then(Value::as_str)
        .unwrap_or_default()
}

pub(super) fn calls(message: &Message) -> &[Value] {
    message
        .get("tool_calls")
        .and_then(Value::as_array)
        .map_or(&[], Vec::as_slice)
}

/// A message's content, or its text parts with a newline between them.
pub(crate) fn text_of(message: &Message) -> String {
    match message.get("content") {
        Some(Value::Array(parts)) => parts
            .iter()
            .filter_map(|p| p["text"].as_str())
            .collect::<Vec<_>>()
            .join("\n"),
        content => content.and_then(Value::as_str).unwrap_or_default().into(),
    }
}

pub(super) fn is_thinking(part: &Value) -> bool {
    matches!(
        part["type"].as_str(),
        Some("thinking" | "redacted_thinking")
    )
}

fn is_blank(content: &Value) -> bool {
    match content {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(parts) => parts
            .iter()
            .all(|part| is_thinking(part) || part.get("text").is_some_and(is_blank)),
        other => other.is_null(),
    }
}

/// Keeps the fields that providers take, in the forms that they take.
fn portable(message: &Message) -> Message {
    let kept =
        |name: &str| ["role", "name", "tool_call_id"].contains(&name) || REASONING.contains(&name);
    let plain = message
        .iter()
        .filter(|(name, value)| kept(name) && value.is_string());
    let mut portable: Message = plain
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect();
    let as_part = |part: &Value| match part {
        Value::Object(_) => part.clone(),
        other => json!({"type": "text", "text": crate::model::as_text(other)}),
    };
    let content = match message.get("content") {
        None | Some(Value::Null) => message
            .get("refusal")
            .filter(|r| r.is_string())
            .cloned()
            .unwrap_or_default(),
        Some(Value::Array(parts)) => parts.iter().map(as_part).collect(),
        Some(other) => crate::model::as_text(other).into(),
    };
    portable.insert("content".into(), content);
    let calls: Vec<_> = calls(message).iter().filter_map(portable_call).collect();
    if role(message) == "assistant" && !calls.is_empty() {
        portable.insert("tool_calls".into(), calls.into());
    }
    portable
}

fn portable_call(call: &Value) -> Option<Value> {
    if call["type"] == "custom" {
        return Some(call.clone());
    }
    let name = call["function"]["name"]
        .as_str()
        .filter(|name| !name.is_empty())?;
    let arguments = Some(&call["function"]["arguments"]).filter(|given| !given.is_null());
    // Other fields stay, since some providers sign their calls.
    let mut call = call.clone();
    call["type"] = "function".into();
    call["function"] =
        json!({"name": name, "arguments": arguments.map_or("{}".into(), crate::model::as_text)});
    Some(call)
}

fn prune(message: &Message) -> Message {
    let mut lean = message.clone();
    match role(message) {
        "tool" => {
            let text = text_of(message);
            if text.len() > DETAIL {
                // A result that was moved to an artifact names it at its start.
                let start = &text[..text.floor_char_boundary(DETAIL / 2)];
                lean.insert(
                    "content".into(),
                    format!("{start}… [pruned from {} bytes]", text.len()).into(),
                );
            }
        }
        "assistant" => {
            lean.retain(|name, _| !REASONING.contains(&name.as_str()));
            match lean.get_mut("content") {
                Some(Value::Array(parts)) => parts.retain(|part| !is_thinking(part)),
                Some(Value::String(text)) => *text = after_thinking(text).into(),
                _ => {}
            }
            for call in lean
                .get_mut("tool_calls")
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
            {
                if let Some(size) = call["function"]["arguments"]
                    .as_str()
                    .map(str::len)
                    .filter(|&size| size > DETAIL)
                {
                    call["function"]["arguments"] =
                        json!({"pruned_bytes": size}).to_string().into();
                }
            }
        }
        _ => {}
    }
    lean
}

/// What follows a leading `<think>` block, unless nothing does.
pub(super) fn after_thinking(text: &str) -> &str {
    let rest = text
        .trim_start()
        .strip_prefix("<think>")
        .and_then(|rest| rest.split_once("</think>"));
    rest.map(|(_, answer)| answer.trim_start())
        .filter(|answer| !answer.is_empty())
        .unwrap_or(text)
}
