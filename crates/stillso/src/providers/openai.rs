//! How is a model asked through OpenAI's Chat Completions API?
//!
//! This file is only the shape of a request and of a reply: the rest is in `chat`. Many servers
//! speak this protocol, so the request follows the [`Dialect`] that this one has been found to
//! take.

use serde_json::{Value, json};

use super::chat::{Answer, Chat, Dialect, Wire, blocks, text_of};
use super::client::Protocol;
use super::{Completion, Endpoint, Llm, Prompt, failure, window};
use crate::model::Result;

/// A model behind an OpenAI-compatible chat API: OpenAI, Ollama, llama.cpp, vLLM, OpenRouter and others.
pub struct OpenAiChat(Chat);

impl OpenAiChat {
    /// Makes no request until the model is first used.
    pub fn new(endpoint: Endpoint) -> Self {
        Self(Chat::new(
            endpoint,
            Wire {
                protocol: Protocol::OpenAi,
                route: "chat/completions",
                request,
                answer,
            },
        ))
    }
}

impl Llm for OpenAiChat {
    fn complete(&self, prompt: &Prompt) -> Result<Completion> {
        self.0.complete(prompt)
    }

    fn context_size(&self) -> usize {
        self.0.context_size()
    }
}

fn request(model: &str, prompt: &Prompt, dialect: Dialect) -> Value {
    let system = Some(dialect.system(prompt)).filter(|system| !system.is_empty());
    let system = system.map(|system| json!({"role": "system", "content": system}));
    let messages: Vec<_> = system
        .into_iter()
        .chain([json!({"role": "user", "content": prompt.user})])
        .collect();
    let limit = if dialect.completion_tokens {
        "max_completion_tokens"
    } else {
        "max_tokens"
    };
    let mut body = json!({"model": model, "messages": messages, limit: dialect.max_tokens(prompt)});
    if dialect.temperature {
        body["temperature"] = json!(0);
    }
    if let Some(schema) = prompt.schema.as_ref().filter(|_| dialect.schema) {
        let format = json!({"name": "reply", "strict": is_strict(schema), "schema": schema});
        body["response_format"] = json!({"type": "json_schema", "json_schema": format});
    }
    body
}

/// Strict mode takes only objects that are closed and require all their properties.
fn is_strict(schema: &Value) -> bool {
    let closed = schema["properties"].as_object().is_none_or(|properties| {
        let required = schema["required"].as_array().map_or(0, Vec::len);
        schema["additionalProperties"] == false
            && required == properties.len()
            && properties.values().all(is_strict)
    });
    closed && schema.get("items").is_none_or(is_strict)
}

fn answer(reply: &Value) -> Result<Answer> {
    let (choice, message) = (&reply["choices"][0], &reply["choices"][0]["message"]);
    let has = |field: &str| message[field].as_str().is_some_and(|text| !text.is_empty());
    let stop = choice["finish_reason"].as_str().unwrap_or_default();
    if has("refusal")
        || stop == "content_filter"
        || blocks(&message["content"], "refusal").next().is_some()
    {
        return Err(failure::refused());
    }
    if matches!(stop, "error" | "abort") {
        return Err(failure::transient(
            "the provider failed while the model was answering",
            "Try again later.",
        ));
    }
    if !message.is_object() {
        return Err(failure::misshapen());
    }
    Ok(Answer {
        text: text_of(&message["content"]),
        truncated: matches!(stop, "length" | "model_length"),
        reasoned: has("reasoning_content") || has("reasoning"),
        tokens_written: window::count(&reply["usage"]["completion_tokens"]).unwrap_or_default(),
        tokens_read: window::count(&reply["usage"]["prompt_tokens"]).unwrap_or_default(),
    })
}
