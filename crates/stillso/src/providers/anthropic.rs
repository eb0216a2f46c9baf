//! How is a model asked through Anthropic's Messages API?
//!
//! This file is only the shape of a request and of a reply: the rest is in `chat`. The system
//! prompt is marked for caching, since it is the same from call to call.

use serde_json::{Value, json};

use super::chat::{Answer, Chat, Dialect, Wire, blocks, text_of};
use super::client::Protocol;
use super::{Completion, Endpoint, Llm, Prompt, failure, window};
use crate::model::Result;

/// A model behind Anthropic's Messages API.
pub struct AnthropicChat(Chat);

impl AnthropicChat {
    /// Makes no request until the model is first used.
    pub fn new(endpoint: Endpoint) -> Self {
        Self(Chat::new(
            endpoint,
            Wire {
                protocol: Protocol::Anthropic,
                route: "messages",
                request,
                answer,
            },
        ))
    }
}

impl Llm for AnthropicChat {
    fn complete(&self, prompt: &Prompt) -> Result<Completion> {
        self.0.complete(prompt)
    }

    fn context_size(&self) -> usize {
        self.0.context_size()
    }
}

fn request(model: &str, prompt: &Prompt, dialect: Dialect) -> Value {
    let messages = json!([{"role": "user", "content": prompt.user}]);
    let mut body =
        json!({"model": model, "max_tokens": dialect.max_tokens(prompt), "messages": messages});
    let system = dialect.system(prompt);
    if !system.is_empty() {
        body["system"] =
            json!([{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}]);
    }
    if dialect.temperature {
        body["temperature"] = json!(0);
    }
    if dialect.schema && prompt.schema.is_some() {
        body["output_config"] = json!({"format": {"type": "json_schema", "schema": prompt.schema}});
    }
    body
}

fn answer(reply: &Value) -> Result<Answer> {
    let content = &reply["content"];
    let stop = reply["stop_reason"].as_str().unwrap_or_default();
    match stop {
        "refusal" => return Err(failure::refused()),
        "schema_enforcement_failed" => {
            return Err(failure::transient(
                "the provider could not hold the model to the schema",
                "Try again.",
            ));
        }
        _ if !content.is_array() => return Err(failure::misshapen()),
        _ => {}
    }
    let inputs = [
        "input_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
    ];
    Ok(Answer {
        text: text_of(content),
        truncated: matches!(
            stop,
            "max_tokens" | "model_context_window_exceeded" | "pause_turn"
        ),
        reasoned: blocks(content, "thinking")
            .chain(blocks(content, "redacted_thinking"))
            .next()
            .is_some(),
        tokens_written: window::count(&reply["usage"]["output_tokens"]).unwrap_or_default(),
        tokens_read: inputs
            .iter()
            .filter_map(|field| window::count(&reply["usage"][field]))
            .sum(),
    })
}
