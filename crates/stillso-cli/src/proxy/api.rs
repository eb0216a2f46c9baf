//! Where does each of the three APIs keep what the proxy needs?
//!
//! Its messages, its system prompt, its limit on the reply and the name of its user. All else in a request is passed on
//! unread.

use serde_json::{Value, json};
use stillso::ops::PromptFormat;
use stillso::{Error, Result};

use super::align::text_of;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Api {
    Chat,
    Responses,
    Anthropic,
}

pub(super) fn is_system(message: &Value) -> bool {
    message["role"] == "system" || message["role"] == "developer"
}

impl Api {
    pub fn route(self) -> &'static str {
        match self {
            Self::Chat => "chat/completions",
            Self::Responses => "responses",
            Self::Anthropic => "messages",
        }
    }

    pub fn format(self) -> PromptFormat {
        match self {
            Self::Chat => PromptFormat::Openai,
            Self::Responses => PromptFormat::Responses,
            Self::Anthropic => PromptFormat::Anthropic,
        }
    }

    fn messages_field(self) -> &'static str {
        if self == Self::Responses {
            "input"
        } else {
            "messages"
        }
    }

    /// The field for a system prompt that is no message.
    fn system_field(self) -> Option<&'static str> {
        match self {
            Self::Chat => None,
            Self::Responses => Some("instructions"),
            Self::Anthropic => Some("system"),
        }
    }

    pub fn messages(self, body: &Value) -> Result<Vec<Value>> {
        match &body[self.messages_field()] {
            Value::String(text) if self == Self::Responses => {
                Ok(vec![json!({"role": "user", "content": text})])
            }
            Value::Array(sent) if sent.iter().all(Value::is_object) => Ok(sent.clone()),
            _ => Err(Error::invalid(
                format!("`{}` is not a list of objects", self.messages_field()),
                "Send what the provider's own API takes.",
            )),
        }
    }

    /// All that the request's own system prompt says, where `leading` are its system messages.
    pub fn system_text(self, body: &Value, leading: &[Value]) -> String {
        let apart = self.system_field().map(|field| &body[field]).into_iter();
        let texts = apart
            .chain(leading.iter().map(|message| &message["content"]))
            .map(text_of);
        texts
            .filter(|text| !text.trim().is_empty())
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    /// Puts the messages into the request, and `added` at the end of its system prompt.
    pub fn fill(
        self,
        body: &mut Value,
        mut leading: Vec<Value>,
        added: &str,
        messages: Vec<Value>,
    ) {
        if !added.is_empty() {
            if self == Self::Chat && leading.is_empty() {
                leading.push(json!({"role": "system"}));
            }
            let system = match (self.system_field(), leading.last_mut()) {
                (None, Some(last)) => &mut last["content"],
                (field, _) => &mut body[field.unwrap_or_default()],
            };
            match system {
                Value::Array(parts) => parts.push(json!({"type": "text", "text": added})),
                Value::String(text) if !text.trim().is_empty() => {
                    *text = format!("{text}\n\n{added}")
                }
                _ => *system = added.into(),
            }
        }
        body[self.messages_field()] = leading.into_iter().chain(messages).collect();
    }

    pub fn reserve(body: &Value) -> Option<usize> {
        let limit = ["max_completion_tokens", "max_output_tokens", "max_tokens"]
            .iter()
            .find_map(|name| body[name].as_u64());
        limit.map(|tokens| usize::try_from(tokens).unwrap_or(usize::MAX))
    }

    /// Whom the request says that it is for. `user` names a person, which the provider need not learn. The others are
    /// meant for the provider, and stay.
    pub fn take_user(body: &mut Value) -> Option<String> {
        let user = body
            .as_object_mut()?
            .shift_remove("user")
            .unwrap_or_default();
        [
            &user,
            &body["safety_identifier"],
            &body["metadata"]["user_id"],
        ]
        .into_iter()
        .find_map(Value::as_str)
        .map(Into::into)
    }
}
