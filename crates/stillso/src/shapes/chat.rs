//! How does a message look in OpenAI's Chat Completions, and at the many servers that copy it?
//!
//! Much as it does inside. The older `function_call` and its `function` result become a call and a result like any other,
//! and go back as they came.

use serde_json::{Value, json};

use super::part::{Api, LEFT_OUT, Part, Source, api_of};
use super::{Message, NATIVE, call, called, calls, fields, role, text_part, without, written};

/// The fields that hold a model's reasoning, at one server or another.
pub(crate) const REASONING: [&str; 4] = [
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "thinking_blocks",
];
/// The other fields that some provider takes. A strict one refuses any that it does not know, such as an app's own.
const TAKEN: [&str; 6] = [
    "role",
    "name",
    "tool_call_id",
    "audio",
    "cache_control",
    "extra_content",
];
const OLDER: &str = "older function";

pub(super) fn decode(given: &Message, verbatim: bool) -> Message {
    let is_kept = |name: &str| {
        verbatim && !["tool_calls", "function_call", "refusal"].contains(&name)
            || TAKEN.contains(&name)
            || REASONING.contains(&name)
    };
    let kept = given
        .iter()
        .filter(|(name, value)| is_kept(name) && !value.is_null());
    let mut message: Message = kept
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect();
    let as_part = |part: &Value| {
        if part.is_object() {
            part.clone()
        } else {
            text_part(&written(part))
        }
    };
    let content = match given.get("content") {
        None | Some(Value::Null) => given
            .get("refusal")
            .filter(|it| it.is_string())
            .cloned()
            .unwrap_or_default(),
        Some(Value::Array(parts)) => parts.iter().map(as_part).collect(),
        Some(other) => written(other).into(),
    };
    message.insert("content".into(), content);
    let mut made: Vec<_> = calls(given).iter().filter_map(decode_call).collect();
    if let Some(older) = given
        .get("function_call")
        .filter(|it| it["name"].is_string())
    {
        made.push(call(
            &older["name"],
            &older["name"],
            &older["arguments"],
            json!({"type": OLDER}),
        ));
    }
    if role(given) == "assistant" && !made.is_empty() {
        message.insert("tool_calls".into(), made.into());
    }
    if role(given) == "function" {
        let id = given.get("name").cloned().unwrap_or_default();
        message.extend(fields(json!({"role": "tool", "tool_call_id": id})));
    }
    message
}

fn decode_call(given: &Value) -> Option<Value> {
    if given["type"] == "custom" {
        return Some(given.clone());
    }
    let function = &given["function"];
    function["name"].as_str().filter(|name| !name.is_empty())?;
    // Other fields stay, since some providers sign their calls.
    let mut made = fields(given.clone());
    made.extend(fields(without(
        &call(
            &given["id"],
            &function["name"],
            &function["arguments"],
            Value::Null,
        ),
        &[NATIVE],
    )));
    Some(made.into())
}

pub(crate) fn encode(messages: Vec<Message>) -> Vec<Value> {
    let mut older: Option<String> = None;
    let one = |mut message: Message| {
        message.shift_remove(NATIVE);
        let is_result = role(&message) == "tool";
        if let Some(Value::Array(parts)) = message.get_mut("content") {
            *parts = parts.iter().filter_map(|it| part(it, is_result)).collect();
            if parts.is_empty() {
                let nothing = if calls(&message).is_empty() {
                    LEFT_OUT.into()
                } else {
                    Value::Null
                };
                message.insert("content".into(), nothing);
            }
        }
        message
            .entry("audio")
            .and_modify(|audio| *audio = json!({"id": audio["id"]}));
        match calls(&message) {
            [only] if only[NATIVE]["type"] == OLDER => {
                older = Some(called(only).0.into());
                message.insert("function_call".into(), only["function"].clone());
                message.shift_remove("tool_calls");
            }
            [] => {
                if let Some(name) = older.take().filter(|_| is_result) {
                    message.shift_remove("tool_call_id");
                    message.extend(fields(json!({"role": "function", "name": name})));
                }
            }
            made => drop(message.insert(
                "tool_calls".into(),
                made.iter().map(|it| without(it, &[NATIVE])).collect(),
            )),
        }
        Value::Object(message)
    };
    messages.into_iter().map(one).collect()
}

fn part(given: &Value, is_result: bool) -> Option<Value> {
    let is_ours = api_of(given).is_none_or(|api| api == Api::Chat);
    Some(match Part::of(given) {
        Part::Reasoning => return None,
        _ if is_ours => without(given, &["citations", "providerOptions"]),
        Part::Text(text) => text_part(text),
        Part::Other => return None,
        Part::File(file) => match (file.text(), file.source) {
            (Some(text), _) => text_part(&text),
            _ if is_result => text_part(LEFT_OUT),
            _ if file.is("image") => json!({"type": "image_url", "image_url": {"url": file.url()}}),
            (_, Source::Base64(data)) if file.is("audio") => {
                json!({"type": "input_audio", "input_audio": {"data": data, "format": if file.is("audio/wav") { "wav" } else { "mp3" }}})
            }
            (_, Source::Base64(_)) => {
                json!({"type": "file", "file": {"filename": file.name.unwrap_or("file"), "file_data": file.url()}})
            }
            _ => text_part(LEFT_OUT),
        },
    })
}
