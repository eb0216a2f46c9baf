//! How does a message look in OpenAI's Responses?
//!
//! There a reply is several items: its reasoning, its words and each of its calls. Each is stored by itself, and they are
//! [`join`]ed into one message for a prompt. A part then remembers the `item` that it was, or was in.

use serde_json::{Value, json};

use super::part::{Api, LEFT_OUT, Part, Source, api_of};
use super::{
    Message, NATIVE, call, called, calls, listed, parts, result, role, said, text_of, upon,
    without, written,
};

fn kind(item: &Message) -> &str {
    item.get("type").and_then(Value::as_str).unwrap_or_default()
}

pub(super) fn is_item(given: &Message) -> bool {
    kind(given) == "message" && given.contains_key("role") && !given.contains_key("stop_reason")
        || is_bare_item(given)
}

/// Whether it is an item of any type but `message`. New types come often, and all have one of these fields.
pub(super) fn is_bare_item(given: &Message) -> bool {
    let is_marked = [
        "id",
        "call_id",
        "encrypted_content",
        "approval_request_id",
        "summary",
    ]
    .iter()
    .any(|name| given.contains_key(*name));
    let is_another_apis =
        given.contains_key("role") || given.contains_key("content") && kind(given) != "reasoning";
    !kind(given).is_empty() && is_marked && !is_another_apis
}

pub(super) fn is_output(given: &Message) -> bool {
    kind(given).ends_with("_output") && given.contains_key("call_id")
}

/// Whether a stored message may be one of several items of a reply.
pub(crate) fn is_of_a_reply(given: &Message) -> bool {
    is_item(given) && super::speaker(given) == "assistant"
}

pub(super) fn decode(given: &Message) -> Message {
    let item = Value::Object(given.clone());
    if is_output(given) {
        return match &item["output"] {
            output if is_plain(kind(given)) => result(
                &item["call_id"],
                output.clone(),
                without(&item, &["call_id", "output"]),
            ),
            // A screenshot is no text.
            output if output.is_object() => {
                result(&item["call_id"], "[A picture.]".into(), item.clone())
            }
            output => result(&item["call_id"], written(output).into(), item.clone()),
        };
    }
    if given.contains_key("call_id") {
        let arguments = ["arguments", "input", "action", "operation"]
            .iter()
            .find_map(|name| given.get(*name));
        let native = if is_plain(kind(given)) {
            without(&item, &["call_id", "name", "arguments", "input"])
        } else {
            item.clone()
        };
        let name = given.get("name").unwrap_or(&item["type"]);
        return said(
            "assistant",
            Vec::new(),
            vec![call(
                &item["call_id"],
                name,
                arguments.unwrap_or(&Value::Null),
                native,
            )],
        );
    }
    if kind(given) != "message" {
        return said(
            "assistant",
            vec![json!({"type": kind(given), "item": item})],
            Vec::new(),
        );
    }
    let mut content = parts(given);
    for part in content.iter_mut().filter_map(Value::as_object_mut) {
        part.insert("item".into(), without(&item, &["role", "content"]));
    }
    said(role(given), content, Vec::new())
}

/// Whether a call or an output is of the caller's own tool, and so only a name and some text.
fn is_plain(kind: &str) -> bool {
    kind.starts_with("function_call") || kind.starts_with("custom_tool_call")
}

/// Two items of one reply as one message.
pub(crate) fn join(earlier: &Message, later: &Message) -> Message {
    said(
        "assistant",
        [parts(earlier), parts(later)].concat(),
        [calls(earlier), calls(later)].concat(),
    )
}

pub(crate) fn encode(messages: Vec<Message>) -> Vec<Value> {
    let mut items = Vec::new();
    for (at, message) in messages
        .iter()
        .enumerate()
        .filter(|(_, message)| role(message) != "tool")
    {
        let first = items.len();
        said_as_items(message, &mut items);
        // A prompt's results follow their calls, in the same order.
        let pairs: Vec<_> = calls(message)
            .iter()
            .zip(&messages[at + 1..])
            .map(|(call, result)| pair(call, result))
            .collect();
        items.extend(pairs.iter().map(|(call, _)| call.clone()));
        // An item that was given an id together with some reasoning is refused without that reasoning.
        if !items[first..]
            .iter()
            .any(|item| item["type"] == "reasoning")
        {
            let is_ours = |item: &&mut Value| {
                item["type"] == "message" || is_plain(item["type"].as_str().unwrap_or_default())
            };
            items[first..]
                .iter_mut()
                .filter(is_ours)
                .for_each(|item| *item = without(item, &["id"]));
        }
        items.extend(pairs.into_iter().map(|(_, output)| output));
    }
    items
}

/// Adds the items for all of a message but its calls.
fn said_as_items(message: &Message, items: &mut Vec<Value>) {
    let (role, first) = (role(message), items.len());
    if let Some(Value::String(text)) = message.get("content") {
        return items.extend((!text.is_empty()).then(|| json!({"role": role, "content": text})));
    }
    let mut open: Option<Value> = None;
    for given in parts(message) {
        let shell = given
            .get("item")
            .cloned()
            .unwrap_or(json!({"type": "message"}));
        if shell["type"] != "message" {
            items.push(shell);
            open = None;
        } else if let Some(part) = part(&given, role == "assistant") {
            if open.replace(shell.clone()).is_none_or(|last| last != shell) {
                items.push(upon(
                    Some(&shell),
                    json!({"type": "message", "role": role, "content": []}),
                ));
            }
            items
                .last_mut()
                .and_then(|item| item["content"].as_array_mut())
                .into_iter()
                .for_each(|content| content.push(part.clone()));
        }
    }
    if items.len() == first && calls(message).is_empty() {
        items.push(json!({"role": role, "content": LEFT_OUT}));
    }
}

fn pair(call: &Value, result: &Message) -> (Value, Value) {
    let (id, (name, arguments), native) = (&call["id"], called(call), result.get(NATIVE));
    let kind = call[NATIVE]["type"].as_str().unwrap_or_default();
    if let Some(output) =
        native.filter(|it| !is_plain(kind) && it["type"] == format!("{kind}_output"))
    {
        let [call, output] = [&call[NATIVE], output]
            .map(|item| upon(Some(item), json!({"type": item["type"], "call_id": id})));
        return (call, output);
    }
    let (kind, field) = match kind == "custom_tool_call" || call["type"] == "custom" {
        true => ("custom_tool_call", "input"),
        false => ("function_call", "arguments"),
    };
    let output: Value = match listed(result.get("content")) {
        [] => text_of(result).into(),
        given => given.iter().filter_map(|it| part(it, false)).collect(),
    };
    (
        upon(
            call.get(NATIVE),
            json!({"type": kind, "call_id": id, "name": name, field: arguments}),
        ),
        upon(
            native,
            json!({"type": format!("{kind}_output"), "call_id": id, "output": output}),
        ),
    )
}

fn part(given: &Value, is_reply: bool) -> Option<Value> {
    let text = |text: &str| match is_reply {
        true => json!({"type": "output_text", "text": text, "annotations": []}),
        false => json!({"type": "input_text", "text": text}),
    };
    Some(match Part::of(given) {
        _ if api_of(given) == Some(Api::Responses) && given["type"] != "text" => {
            without(given, &["item"])
        }
        Part::Text(words) => text(words),
        Part::Reasoning | Part::Other => return None,
        Part::File(file) => match (file.text(), file.source) {
            (Some(words), _) => text(&words),
            _ if is_reply || file.is("audio") => text(LEFT_OUT),
            _ if file.is("image") => {
                json!({"type": "input_image", "image_url": file.url(), "detail": "auto"})
            }
            (_, Source::Url(url)) => json!({"type": "input_file", "file_url": url}),
            _ => {
                json!({"type": "input_file", "filename": file.name.unwrap_or("file"), "file_data": file.url()})
            }
        },
    })
}
