//! What does the engine ask of a model?
//!
//! Vectors for texts, scores for passages, or a reply to a prompt. Each call blocks, may come from
//! any thread, and reports a failure as an error and never as an empty result.

use serde_json::Value;

use super::window::estimate_tokens;
use crate::model::Result;

/// Tokens enough to think over any of our questions.
const MOST_THINKING: usize = 16_000;

/// Turns texts into vectors whose cosine says how related the texts are.
pub trait Embedder: Send + Sync {
    /// Names the model. It is stored with each vector, and vectors of different models are never compared.
    fn id(&self) -> &str;

    /// One vector for each text, all of one length.
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>>;
}

/// Scores passages against a query, more exactly and more slowly than an [`Embedder`].
pub trait Reranker: Send + Sync {
    /// One score for each passage. Higher is better.
    fn score(&self, query: &str, passages: &[&str]) -> Result<Vec<f32>>;
}

/// A language model.
pub trait Llm: Send + Sync {
    /// Asks the model, and blocks until it has replied.
    fn complete(&self, prompt: &Prompt) -> Result<Completion>;

    /// How many tokens the model holds, prompt and reply together.
    fn context_size(&self) -> usize;
}

/// One question to an [`Llm`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Prompt {
    /// The same from call to call, so that the provider can cache it.
    pub system: String,
    /// What is new in this call.
    pub user: String,
    /// A JSON schema that the reply should follow.
    pub schema: Option<Value>,
    /// The longest reply that is wanted. With 0, the built-in clients ask for 4,096.
    pub max_tokens: usize,
}

impl Prompt {
    /// The same with a higher limit on its reply, as far as a model of `context` tokens allows. A reasoning model counts
    /// its thinking against that limit, and nothing tells beforehand which models are such.
    pub fn with_room_to_think(self, context: usize) -> Self {
        let free = context.saturating_sub(
            estimate_tokens(&self.system) + estimate_tokens(&self.user) + self.max_tokens,
        );
        Self {
            max_tokens: self.max_tokens + free.min(context / 2).min(MOST_THINKING),
            ..self
        }
    }
}

/// An [`Llm`]'s reply. A refusal, an empty reply and a prompt that was cut are errors instead.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Completion {
    /// What the model wrote. Nothing has checked it against the schema.
    pub text: String,
    /// The reply stopped at the token limit.
    pub truncated: bool,
    /// The provider's count of the prompt's tokens, or 0.
    pub tokens_read: usize,
    /// And of the reply's, with its reasoning.
    pub tokens_written: usize,
}

impl Completion {
    /// For an [`Llm`] of your own to give back.
    pub fn new(text: impl Into<String>, truncated: bool) -> Self {
        Self {
            text: text.into(),
            truncated,
            ..Self::default()
        }
    }
}
