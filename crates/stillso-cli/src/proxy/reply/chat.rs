//! How is a chat completion put together from its pieces?

use std::collections::BTreeMap;

use serde_json::{Value, json};

#[derive(Default)]
pub(super) struct Pieces {
    texts: BTreeMap<&'static str, String>,
    calls: BTreeMap<u64, Value>,
    /// The fields that come as objects or lists, each as far as it has come.
    others: BTreeMap<&'static str, Value>,
    pub finished: bool,
}

impl Pieces {
    pub fn add<'a>(&mut self, chunk: &'a Value) -> &'a str {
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
        for name in [
            "function_call",
            "audio",
            "reasoning_details",
            "thinking_blocks",
        ]
        .into_iter()
        .filter(|name| !delta[name].is_null())
        {
            extend(self.others.entry(name).or_default(), &delta[name]);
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

    pub fn message(self) -> Value {
        let mut message = json!({"role": "assistant", "content": if self.calls.is_empty() { Some("") } else { None }});
        for (name, text) in self.texts {
            message[name] = text.into();
        }
        self.others
            .into_iter()
            .for_each(|(name, value)| message[name] = value);
        if !self.calls.is_empty() {
            message["tool_calls"] = self.calls.into_values().collect();
        }
        message
    }
}

/// Adds a piece to what has come. In a list, it goes on with the last entry unless that is another or has been signed.
fn extend(whole: &mut Value, piece: &Value) {
    match (whole, piece) {
        (Value::Array(entries), Value::Array(pieces)) => {
            for piece in pieces {
                let is_open = |last: &&mut Value| {
                    last["type"] == piece["type"]
                        && last["index"] == piece["index"]
                        && last["data"].is_null()
                        && last["signature"].as_str().is_none_or(str::is_empty)
                };
                match entries.last_mut().filter(is_open) {
                    Some(last) => extend(last, piece),
                    None => entries.push(piece.clone()),
                }
            }
        }
        (Value::Object(fields), Value::Object(more)) => {
            for (name, value) in more.iter().filter(|(_, value)| !value.is_null()) {
                let is_streamed = [
                    "text",
                    "summary",
                    "thinking",
                    "signature",
                    "arguments",
                    "transcript",
                ]
                .contains(&name.as_str());
                match (fields.get_mut(name), value) {
                    (Some(Value::String(text)), Value::String(more)) if is_streamed => {
                        text.push_str(more)
                    }
                    _ => drop(fields.insert(name.clone(), value.clone())),
                }
            }
        }
        (whole, piece) => *whole = piece.clone(),
    }
}
