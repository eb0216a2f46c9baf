//! What do the two chat protocols share?
//!
//! Servers differ in which parameters they take. A rejected one is changed and the request is sent again. The
//! change is remembered only once it has worked, so one bad request never weakens the later ones.

use parking_lot::Mutex;
use serde_json::Value;

use super::client::{Client, Protocol};
use super::failure::{Rejection, failed};
use super::window::ContextSize;
use super::{Completion, Endpoint, Prompt};
use crate::model::Result;

/// A limit on the reply that every model accepts.
const MODEST_REPLY: usize = 4096;

/// The parameters that a server takes.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub schema: bool,
    pub temperature: bool,
    /// The limit is called `max_completion_tokens`. Ollama ignores that name, and reasoning models refuse the other.
    pub completion_tokens: bool,
    long_replies: bool,
}

impl Dialect {
    /// The system prompt, which carries the schema if the request cannot.
    pub fn system(self, prompt: &Prompt) -> String {
        match &prompt.schema {
            Some(schema) if !self.schema => {
                format!(
                    "{}\nReply with JSON that fits this schema: {schema}",
                    prompt.system
                )
            }
            _ => prompt.system.clone(),
        }
    }

    pub fn max_tokens(self, prompt: &Prompt) -> usize {
        match prompt.max_tokens {
            0 => MODEST_REPLY,
            wanted if self.long_replies => wanted,
            wanted => wanted.min(MODEST_REPLY),
        }
    }

    /// The next dialect to try. Each parameter changes one way only, so this ends.
    fn without(mut self, rejection: &Rejection, prompt: &Prompt) -> Option<Self> {
        if !rejection.is_about_request() || rejection.is_too_long() {
            return None;
        }
        let limit = rejection.mentions(&["max_tokens", "max_completion_tokens"]);
        let unsupported = rejection.mentions(&["unsupported", "not supported"]);
        if !self.completion_tokens && unsupported && rejection.mentions(&["max_completion_tokens"])
        {
            self.completion_tokens = true;
        } else if self.temperature && rejection.mentions(&["temperature"]) {
            self.temperature = false;
        } else if limit && self.max_tokens(prompt) > MODEST_REPLY {
            self.long_replies = false;
        } else if self.schema && prompt.schema.is_some() {
            // Servers word this objection in too many ways to list.
            self.schema = false;
        } else {
            return None;
        }
        Some(self)
    }
}

/// A reply, out of its protocol's wrapping.
pub(super) struct Answer {
    pub text: String,
    pub truncated: bool,
    pub reasoned: bool,
    /// The server's count of the prompt's tokens, or 0.
    pub tokens_read: usize,
    pub tokens_written: usize,
}

/// One protocol's route, request and reply.
pub(super) struct Wire {
    pub protocol: Protocol,
    pub route: &'static str,
    pub request: fn(&str, &Prompt, Dialect) -> Value,
    pub answer: fn(&Value) -> Result<Answer>,
}

pub(super) struct Chat {
    wire: Wire,
    client: Client,
    window: ContextSize,
    dialect: Mutex<Dialect>,
}

impl Chat {
    pub fn new(endpoint: Endpoint, wire: Wire) -> Self {
        let address = endpoint.address().ok();
        let dialect = Dialect {
            schema: true,
            temperature: !address
                .as_ref()
                .is_some_and(|address| address.is_anthropic()),
            completion_tokens: address.is_some_and(|address| address.is_openai()),
            long_replies: true,
        };
        Self {
            client: Client::new(endpoint, wire.protocol),
            wire,
            window: ContextSize::default(),
            dialect: dialect.into(),
        }
    }

    pub fn context_size(&self) -> usize {
        self.window.size(&self.client)
    }

    pub fn complete(&self, prompt: &Prompt) -> Result<Completion> {
        let answer = (self.wire.answer)(&self.send(prompt)?)?;
        self.window
            .check(&self.client, prompt, answer.tokens_read)?;
        if !answer.text.trim().is_empty() {
            let Answer {
                text,
                truncated,
                tokens_read,
                tokens_written,
                ..
            } = answer;
            return Ok(Completion {
                text,
                truncated,
                tokens_read,
                tokens_written,
            });
        }
        Err(if answer.reasoned || answer.truncated {
            let hint = "Use a model that reasons less, or give it a larger context.";
            failed(
                "the model spent its reply on reasoning and gave no answer",
                hint,
            )
        } else {
            failed(
                "the model's reply was empty",
                "Try again, or use another model.",
            )
        })
    }

    fn send(&self, prompt: &Prompt) -> Result<Value> {
        let (mut dialect, mut changed) = (*self.dialect.lock(), false);
        loop {
            let request = (self.wire.request)(&self.client.endpoint.model, prompt, dialect);
            match self.client.post(self.wire.route, &request)? {
                Ok(reply) => {
                    if changed {
                        *self.dialect.lock() = dialect;
                    }
                    return Ok(reply);
                }
                Err(rejection) => {
                    (dialect, changed) =
                        (dialect.without(&rejection, prompt).ok_or(rejection)?, true)
                }
            }
        }
    }
}

/// The text of a reply's content, which is a string or a list of typed blocks.
pub(super) fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        _ => blocks(content, "text")
            .filter_map(|block| block["text"].as_str())
            .collect(),
    }
}

pub(super) fn blocks<'a>(content: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    content
        .as_array()
        .into_iter()
        .flatten()
        .filter(move |block| block["type"] == kind)
}
