//! How does a message look in the Vercel AI SDK?
//!
//! It has two shapes. A `ModelMessage` has `content`, and is what a prompt is given back as. A `UIMessage` has `parts`, and
//! one of those holds a whole reply: each of its steps, and each call together with its result.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::part::{Api, LEFT_OUT, Part, api_of};
use super::{
    Message, NATIVE, call, called, calls, input_of, listed, parts, result, role, said, text_of,
    text_part, upon, without, written,
};

fn kind(part: &Value) -> &str {
    part["type"].as_str().unwrap_or_default()
}

pub(super) fn is_tool_part(part: &Value) -> bool {
    kind(part).starts_with("tool-")
}

pub(super) fn is_ui_part(part: &Value) -> bool {
    let starts = [
        "text",
        "reasoning",
        "file",
        "step-start",
        "source",
        "data-",
        "tool-",
        "dynamic-tool",
        "custom",
    ];
    starts.iter().any(|start| kind(part).starts_with(start))
        && (kind(part) != "text" || part["text"].is_string())
}

pub(super) fn decode(given: &Message) -> Vec<Message> {
    let (mut results, mut others, mut made) = (Vec::new(), Vec::new(), Vec::new());
    for part in listed(given.get("content")) {
        let (id, output) = (&part["toolCallId"], &part["output"]);
        match kind(part) {
            "tool-call" if part["providerExecuted"] != true => {
                made.push(call(
                    id,
                    &part["toolName"],
                    part.get("input").unwrap_or(&part["args"]),
                    without(part, &["toolCallId", "toolName", "input", "args"]),
                ));
            }
            "tool-result" if role(given) == "tool" => {
                let mut native = without(part, &["toolCallId", "toolName", "result"]);
                native["output"] = without(output, &["value"]);
                let content = match [&output["value"], &output["reason"], &part["result"]]
                    .into_iter()
                    .find(|it| !it.is_null())
                {
                    Some(parts) if output["type"] == "content" => parts.clone(),
                    value => value.map(written).into(),
                };
                results.push(result(id, content, native));
            }
            // An approval is between the app and its user. The model is told only the call and its result.
            "tool-approval-request" | "tool-approval-response" => {}
            _ => others.push(part.clone()),
        }
    }
    results.extend((role(given) != "tool").then(|| said(role(given), others, made)));
    results
}

pub(super) fn decode_ui(role: &str, given: &[Value]) -> Vec<Message> {
    let mut messages = Vec::new();
    let is_call = |part: &Value| is_tool_part(part) || kind(part) == "dynamic-tool";
    // Words that follow a call were written after its result, whether or not a step is marked.
    for step in
        given.chunk_by(|last, next| kind(next) != "step-start" && (is_call(next) || !is_call(last)))
    {
        let (mut results, mut others, mut made) = (Vec::new(), Vec::new(), Vec::new());
        for part in step {
            if is_call(part) {
                let tool = part.get("toolInvocation").unwrap_or(part);
                let name = tool
                    .get("toolName")
                    .cloned()
                    .unwrap_or(kind(part).trim_start_matches("tool-").into());
                let native =
                    with_options(json!({"type": "tool-call"}), &part["callProviderMetadata"]);
                made.push(call(
                    &tool["toolCallId"],
                    &name,
                    tool.get("input").unwrap_or(&tool["args"]),
                    native,
                ));
                results.extend(ui_result(tool));
            } else if !matches!(Part::of(part), Part::Other) {
                let mut ours = with_options(
                    without(part, &["state", "url", "providerMetadata"]),
                    &part["providerMetadata"],
                );
                part.get("url")
                    .into_iter()
                    .for_each(|url| ours["data"] = url.clone());
                others.push(ours);
            }
        }
        messages.extend((others.len() + made.len() > 0).then(|| said(role, others, made)));
        messages.extend(results);
    }
    messages
}

fn ui_result(tool: &Value) -> Option<Message> {
    let (sort, value) = match (
        tool.get("errorText"),
        tool.get("output").or(tool.get("result")),
    ) {
        (Some(error), _) if !error.is_null() => ("error-text", written(error)),
        _ if tool["state"] == "output-denied" => {
            ("error-text", "The user did not allow this call.".into())
        }
        (_, output) => (
            if output?.is_string() { "text" } else { "json" },
            written(output?),
        ),
    };
    Some(result(
        &tool["toolCallId"],
        value.into(),
        json!({"type": "tool-result", "output": {"type": sort}}),
    ))
}

fn with_options(mut part: Value, options: &Value) -> Value {
    if options.is_object() {
        part["providerOptions"] = options.clone();
    }
    part
}

pub(crate) fn encode(messages: Vec<Message>) -> Vec<Value> {
    let (mut encoded, mut names) = (Vec::<Value>::new(), HashMap::new());
    for message in &messages {
        let role = role(message);
        if role == "tool" {
            let id = &message["tool_call_id"];
            let ours = json!({"type": "tool-result", "toolCallId": id, "toolName": names.get(id), "output": output(message)});
            let ours = upon(message.get(NATIVE), ours);
            match encoded
                .last_mut()
                .filter(|last| last["role"] == "tool")
                .and_then(|last| last["content"].as_array_mut())
            {
                Some(results) => results.push(ours),
                None => encoded.push(json!({"role": role, "content": [ours]})),
            }
            continue;
        }
        let mut content: Vec<_> = parts(message)
            .iter()
            .filter_map(|it| part(it, role == "assistant"))
            .collect();
        for call in calls(message) {
            names.insert(&call["id"], called(call).0);
            let ours = json!({"type": "tool-call", "toolCallId": call["id"], "toolName": called(call).0, "input": input_of(call)});
            content.push(upon(call.get(NATIVE), ours));
        }
        content.extend(content.is_empty().then(|| text_part(LEFT_OUT)));
        encoded.push(match role {
            "system" | "developer" => json!({"role": "system", "content": text_of(message)}),
            _ => json!({"role": role, "content": content}),
        });
    }
    encoded
}

fn output(result: &Message) -> Value {
    let native = result.get(NATIVE).unwrap_or(&Value::Null);
    let (sort, text) = (
        native["output"]["type"].as_str().unwrap_or_default(),
        text_of(result),
    );
    match serde_json::from_str::<Value>(&text) {
        _ if sort == "content" && result["content"].is_array() => {
            json!({"type": sort, "value": result["content"]})
        }
        _ if sort == "execution-denied" => native["output"].clone(),
        Ok(value) if sort.ends_with("json") => json!({"type": sort, "value": value}),
        _ if sort.starts_with("error") || native["is_error"] == true => {
            json!({"type": "error-text", "value": text})
        }
        _ if listed(result.get("content"))
            .iter()
            .all(|it| Part::text(it).is_some()) =>
        {
            json!({"type": "text", "value": text})
        }
        _ => json!({"type": "text", "value": format!("{text}\n{LEFT_OUT}")}),
    }
}

fn part(given: &Value, is_reply: bool) -> Option<Value> {
    Some(match Part::of(given) {
        Part::Text(text) => with_options(text_part(text), &given["providerOptions"]),
        _ if api_of(given) == Some(Api::AiSdk) => given.clone(),
        Part::Reasoning => return None,
        Part::Other => return (!is_reply).then(|| text_part(LEFT_OUT)),
        Part::File(file) => {
            let mut part =
                json!({"type": "file", "data": file.url(), "mediaType": file.media_type});
            file.name
                .into_iter()
                .for_each(|name| part["filename"] = name.into());
            part
        }
    })
}
