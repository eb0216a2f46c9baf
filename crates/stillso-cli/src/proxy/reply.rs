//! What did the assistant say, in a reply or in a stream of pieces?
//!
//! Only the first choice is recorded, and only if it came to an end.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use serde_json::{Value, json};
use stillso::{Error, ErrorCode, Result};

/// The last event of a stream.
pub(super) const DONE: &str = "data: [DONE]\n\n";

pub(super) fn broken(how: &str) -> Error {
    Error::new(
        ErrorCode::ProviderFailed,
        format!("the provider's reply {how}"),
        "Try again, and check the provider.",
    )
}

/// The assistant's message in a reply that was not streamed.
pub(super) fn whole(reply: &[u8]) -> Option<Value> {
    let mut reply: Value = serde_json::from_slice(reply).ok()?;
    let Value::Object(mut message) = reply.pointer_mut("/choices/0/message")?.take() else {
        return None;
    };
    message.retain(|name, value| name == "content" || !(value.is_null() || *value == json!([])));
    message.insert("role".into(), "assistant".into());
    Some(message.into())
}

/// Reads server-sent events up to the last, which is left to the caller. `each` gets every line and the text that
/// it adds, and says whether to go on. The result is `None` if it said not to.
pub(super) fn streamed(
    stream: impl Read,
    mut each: impl FnMut(&[u8], &str) -> bool,
) -> Result<Option<Value>> {
    let (mut stream, mut pieces, mut line) =
        (BufReader::new(stream), Pieces::default(), Vec::new());
    while stream
        .read_until(b'\n', &mut line)
        .map_err(|_| broken("broke off"))?
        > 0
    {
        let data = line.strip_prefix(b"data:").unwrap_or_default().trim_ascii();
        if data == b"[DONE]" {
            return Ok(Some(pieces.message()));
        }
        let chunk: Value = serde_json::from_slice(data).unwrap_or_default();
        if !each(&line, pieces.add(&chunk)) {
            return Ok(None);
        }
        if !chunk["error"].is_null() {
            return Err(broken("ended in an error"));
        }
        line.clear();
    }
    if pieces.finished {
        Ok(Some(pieces.message()))
    } else {
        Err(broken("broke off"))
    }
}

#[derive(Default)]
struct Pieces {
    texts: BTreeMap<&'static str, String>,
    calls: BTreeMap<u64, Value>,
    finished: bool,
}

impl Pieces {
    fn add<'a>(&mut self, chunk: &'a Value) -> &'a str {
        let mut choices = chunk["choices"].as_array().into_iter().flatten();
        let Some(choice) = choices.find(|choice| choice["index"].as_u64().unwrap_or(0) == 0) else {
            return "";
        };
        self.finished |= choice["finish_reason"].is_string();
        let delta = &choice["delta"];
        for name in ["content", "refusal", "reasoning_content", "reasoning"] {
            if let Some(piece) = delta[name].as_str().filter(|piece| !piece.is_empty()) {
                self.texts.entry(name).or_default().push_str(piece);
            }
        }
        delta["tool_calls"]
            .as_array()
            .into_iter()
            .flatten()
            .for_each(|piece| self.add_call(piece));
        delta["content"].as_str().unwrap_or_default()
    }

    fn add_call(&mut self, piece: &Value) {
        // Some providers number no call, and begin each with its id.
        let unnumbered =
            (self.calls.len() as u64 + u64::from(piece["id"].is_string())).saturating_sub(1);
        let empty = || json!({"type": "function", "function": {"name": "", "arguments": ""}});
        let call = self
            .calls
            .entry(piece["index"].as_u64().unwrap_or(unnumbered))
            .or_insert_with(empty);
        for (name, value) in piece.as_object().into_iter().flatten() {
            if !["index", "function"].contains(&name.as_str()) && !value.is_null() && value != "" {
                call[name] = value.clone();
            }
        }
        for name in ["name", "arguments"] {
            if let (Value::String(text), Some(more)) = (
                &mut call["function"][name],
                piece["function"][name].as_str(),
            ) {
                text.push_str(more);
            }
        }
    }

    fn message(self) -> Value {
        let mut message = json!({"role": "assistant", "content": if self.calls.is_empty() { Some("") } else { None }});
        for (name, text) in self.texts {
            message[name] = text.into();
        }
        if !self.calls.is_empty() {
            message["tool_calls"] = self.calls.into_values().collect();
        }
        message
    }
}
