//! What does a message say, whichever API it was written for?
//!
//! A message is stored as it was given. To be read or put into a prompt it is [`decode`]d into the one type that is used
//! inside, a [`Message`], and a prompt's messages are then encoded in the shape that is asked for.
//!
//! ```text
//! {"role": "user", "content": [            {"role": "tool", "tool_call_id": "a", "content": "Rain."}
//!   {"type": "tool_result", …"Rain."},  ─►
//!   {"type": "text", "text": "Thanks."}]}  {"role": "user", "content": [{"type": "text", "text": "Thanks."}]}
//! ```
//!
//! Only calls and results are taken apart. Every other [`Part`] stays as it came until it is encoded, so a message that
//! goes back to its own API loses nothing. A call or a result keeps whatever else it had in its [`NATIVE`] field.

pub(crate) mod ai_sdk;
pub(crate) mod anthropic;
pub(crate) mod chat;
mod part;
pub(crate) mod responses;

use serde_json::{Map, Value, json};

pub(crate) use self::part::{Part, is_signed};

/// A role, a `content` of text or parts, and either an assistant's `tool_calls` or a result's `tool_call_id`. Those are
/// named as in OpenAI's chat shape.
pub(crate) type Message = Map<String, Value>;

/// The rest of the block, item or part that a call or a result was decoded from.
pub(crate) const NATIVE: &str = "native";
/// The hint for a message that is refused.
pub(crate) const SHAPES: &str = "Use the shape of OpenAI's chat or Responses, Anthropic's Messages or the Vercel AI SDK, such as {\"role\": \"user\", \"content\": \"…\"}.";
const ROLES: [&str; 6] = [
    "user",
    "assistant",
    "system",
    "developer",
    "tool",
    "function",
];

/// What is wrong with a message, if it is in no shape that is understood.
pub(crate) fn check(given: &Message) -> Result<(), &'static str> {
    if responses::is_bare_item(given) {
        return Ok(());
    }
    let Some(role) = given
        .get("role")
        .and_then(Value::as_str)
        .filter(|role| ROLES.contains(role))
    else {
        return Err("`role` is missing or unknown");
    };
    let holds_words = |name: &String| {
        [
            "content",
            "parts",
            "tool_calls",
            "function_call",
            "refusal",
            "audio",
        ]
        .contains(&&**name)
    };
    if !given.keys().any(holds_words)
        && given
            .keys()
            .any(|name| !["role", "name", "tool_call_id"].contains(&&**name))
    {
        return Err("words are in neither `content` nor `parts`");
    }
    if given.get("parts").is_some_and(|parts| !parts.is_array())
        || !matches!(
            given.get("content"),
            None | Some(Value::Null | Value::String(_) | Value::Array(_))
        )
    {
        return Err("`content` is neither text nor a list of parts");
    }
    let is_known =
        |part: &Value| !part.is_object() || part["type"].is_string() || part["text"].is_string();
    if !listed(given.get("content")).iter().all(is_known)
        || !listed(given.get("parts")).iter().all(ai_sdk::is_ui_part)
    {
        return Err("part is of no known type");
    }
    let is_named =
        |call: &Value| call["function"]["name"].is_string() || call["custom"]["name"].is_string();
    if role == "assistant" && !listed(given.get("tool_calls")).iter().all(is_named) {
        return Err("tool call has no `function` with a `name`");
    }
    Ok(())
}

/// The messages that a stored one amounts to, in order. With `verbatim`, a chat message keeps fields that are not known.
pub(crate) fn decode(given: &Message, verbatim: bool) -> Vec<Message> {
    let has = |test: fn(&Value) -> bool| listed(given.get("content")).iter().any(test);
    match given.get("parts") {
        Some(Value::Array(parts)) => ai_sdk::decode_ui(role(given), parts),
        _ if responses::is_item(given) => vec![responses::decode(given)],
        _ if has(anthropic::is_tool_block) => anthropic::decode(given),
        _ if has(ai_sdk::is_tool_part) => ai_sdk::decode(given),
        _ => vec![chat::decode(given, verbatim)],
    }
}

/// Who speaks in a stored message. One that only carries results is a tool's, whatever its API calls it.
pub(crate) fn speaker(given: &Message) -> &str {
    let parts = listed(given.get("content"));
    match given.get("role").and_then(Value::as_str) {
        Some("user")
            if !parts.is_empty() && parts.iter().all(|part| part["type"] == "tool_result") =>
        {
            "tool"
        }
        Some(role) => role,
        None if responses::is_output(given) => "tool",
        None => "assistant",
    }
}

/// A stored message's text: its speaker's own words, and then the results that it carries beside them, if any.
pub(crate) fn texts(given: &Message) -> (String, Option<String>) {
    if let (Some(Value::String(text)), None) = (given.get("content"), given.get("parts")) {
        return (text.clone(), None);
    }
    let is_a_tool = ["tool", "function"].contains(&speaker(given));
    let (results, own): (Vec<_>, Vec<_>) = decode(given, false)
        .into_iter()
        .partition(|it| role(it) == "tool" && !is_a_tool);
    let joined = |messages: Vec<Message>| {
        messages
            .iter()
            .map(text_of)
            .filter(|text| !text.is_empty())
            .reduce(|all, text| all + "\n" + &text)
    };
    (joined(own).unwrap_or_default(), joined(results))
}

/// Where a stored message holds results that are text or JSON. A text may be put in the place of each.
pub(crate) fn results_mut(given: &mut Message) -> Vec<&mut Value> {
    let is_plain = |result: &&mut Value| {
        listed(Some(result))
            .iter()
            .all(|part| part.get("type").is_none() || part["text"].is_string())
    };
    let field = match given.get("parts") {
        Some(_) => "parts",
        None if responses::is_output(given) => "output",
        None => "content",
    };
    let has_parts = listed(given.get(field))
        .iter()
        .any(|part| anthropic::is_tool_block(part) || ai_sdk::is_tool_part(part));
    let is_whole = speaker(given) == "tool" && !has_parts;
    let results: Vec<_> = match given.get_mut(field) {
        Some(whole) if is_whole => Vec::from_iter((!whole.is_object()).then_some(whole)),
        Some(Value::Array(parts)) => parts.iter_mut().filter_map(result_in).collect(),
        _ => Vec::new(),
    };
    results.into_iter().filter(is_plain).collect()
}

fn result_in(part: &mut Value) -> Option<&mut Value> {
    match part["type"].as_str()? {
        "tool_result" => part.get_mut("content"),
        "tool-result" if part["output"]["type"] != "content" => part.pointer_mut("/output/value"),
        _ if part["state"] == "output-available" => part.get_mut("output"),
        _ => None,
    }
}

pub(crate) fn role(message: &Message) -> &str {
    message
        .get("role")
        .and_then(Value::as_str)
        .unwrap_or_default()
}

pub(crate) fn calls(message: &Message) -> &[Value] {
    listed(message.get("tool_calls"))
}

/// A message's content, or its text parts with a newline between them. What was spoken aloud counts too.
pub(crate) fn text_of(message: &Message) -> String {
    match message.get("content") {
        Some(Value::Array(parts)) => parts
            .iter()
            .filter_map(Part::text)
            .collect::<Vec<_>>()
            .join("\n"),
        Some(Value::String(text)) => text.clone(),
        _ => message
            .get("audio")
            .and_then(|audio| audio["transcript"].as_str())
            .unwrap_or_default()
            .into(),
    }
}

pub(crate) fn fields(object: Value) -> Message {
    if let Value::Object(fields) = object {
        fields
    } else {
        Message::new()
    }
}

pub(crate) fn listed(list: Option<&Value>) -> &[Value] {
    list.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

pub(crate) fn text_part(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// A message's content as parts.
pub(crate) fn parts(message: &Message) -> Vec<Value> {
    match message.get("content") {
        Some(Value::Array(parts)) => parts.clone(),
        _ => Some(text_of(message))
            .filter(|text| !text.is_empty())
            .map(|text| text_part(&text))
            .into_iter()
            .collect(),
    }
}

/// A message with these parts and calls.
fn said(role: &str, parts: Vec<Value>, calls: Vec<Value>) -> Message {
    let mut message =
        fields(json!({"role": role, "content": Some(parts).filter(|parts| !parts.is_empty())}));
    message.extend((!calls.is_empty()).then(|| ("tool_calls".into(), calls.into())));
    message
}

fn call(id: &Value, name: &Value, arguments: &Value, native: Value) -> Value {
    let arguments = if arguments.is_null() {
        "{}".into()
    } else {
        written(arguments)
    };
    json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}, NATIVE: native})
}

/// `content` is text, a list of parts, or nothing.
fn result(id: &Value, content: Value, native: Value) -> Message {
    fields(json!({"role": "tool", "tool_call_id": id, "content": content, NATIVE: native}))
}

/// A call's name, and its arguments as they were written.
pub(crate) fn called(call: &Value) -> (&str, &str) {
    let tool = call.get("function").unwrap_or(&call["custom"]);
    (
        tool["name"].as_str().unwrap_or_default(),
        tool["arguments"]
            .as_str()
            .or(tool["input"].as_str())
            .unwrap_or("{}"),
    )
}

/// A call's arguments, for an API that takes only an object.
fn input_of(call: &Value) -> Value {
    let written = called(call).1;
    serde_json::from_str(written)
        .ok()
        .filter(Value::is_object)
        .unwrap_or(json!({"input": written}))
}

fn written(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// `object` without some fields.
fn without(object: &Value, names: &[&str]) -> Value {
    let fields = object
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| !names.contains(&name.as_str()));
    Value::Object(
        fields
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect(),
    )
}

/// `ours`, on top of `native` if that is of the same type.
fn upon(native: Option<&Value>, ours: Value) -> Value {
    let mut all = native
        .filter(|native| native["type"] == ours["type"])
        .cloned()
        .map(fields)
        .unwrap_or_default();
    all.extend(fields(ours));
    all.into()
}

/// What makes two messages the same, whatever a client adds to one or drops from it, and who speaks in it.
pub fn identity(given: &Map<String, Value>) -> (&str, String, Value) {
    let decoded = decode(given, false);
    let ids: Vec<_> = decoded
        .iter()
        .flat_map(|it| {
            calls(it)
                .iter()
                .map(|call| json!([call["id"], called(call).0]))
                .chain(it.get("tool_call_id").cloned())
        })
        .collect();
    let users = decoded
        .iter()
        .filter(|it| role(it) == "user")
        .flat_map(|it| listed(it.get("content")));
    let files: Vec<_> = users
        .filter(|part| Part::text(part).is_none())
        .map(|part| without(part, &["cache_control", "item"]))
        .collect();
    let bare_item = given.get("type").filter(|_| responses::is_bare_item(given));
    (
        speaker(given),
        texts(given).0,
        json!([ids, files, bare_item]),
    )
}
