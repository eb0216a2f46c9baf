//! Which models does the engine use, and how are they reached?
//!
//! An [`Embedder`], and perhaps a [`Reranker`] and an [`Llm`]. [`MiniLm`], [`Multilingual`] and
//! [`CrossEncoder`] run in this process, on files from a [`ModelSource`]. [`OpenAiChat`],
//! [`AnthropicChat`] and [`OpenAiEmbeddings`] call an [`Endpoint`]. For any other model, implement
//! the trait and put it in [`Options`](crate::Options).

mod anthropic;
mod bert;
mod chat;
mod client;
mod cores;
mod cross_encoder;
mod embeddings;
mod endpoint;
mod failure;
mod hosted;
mod http;
mod hub;
mod minilm;
mod multilingual;
mod onnx;
mod openai;
mod relay;
#[cfg(test)]
mod tests;
mod traits;
mod vectors;
mod window;

pub use anthropic::AnthropicChat;
#[doc(hidden)]
pub use client::mend_surrogates;
pub(crate) use cores::cores;
pub use cross_encoder::CrossEncoder;
pub use embeddings::OpenAiEmbeddings;
pub use endpoint::Endpoint;
pub(crate) use failure::failed;
pub(crate) use hosted::Hosted;
#[doc(hidden)]
pub use http::{agent, proxy_for};
pub use hub::{ModelSource, Progress};
pub use minilm::MiniLm;
pub(crate) use minilm::{Encoded, Spelt, WIDTH, Word, mean};
pub use multilingual::Multilingual;
pub use openai::OpenAiChat;
#[doc(hidden)]
pub use relay::{Relay, Relayed};
pub use traits::{Completion, Embedder, Llm, Prompt, Reranker};
pub use window::Window;
pub(crate) use window::estimate_tokens;
