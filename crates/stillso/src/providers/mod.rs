//! Which models does the engine use, and how are they reached?

mod http;
mod hub;
mod minilm;
mod traits;

pub use hub::{ModelSource, Progress};
pub use minilm::MiniLm;
pub(crate) use minilm::{Encoded, Word};
pub use traits::{Completion, Embedder, Llm, Prompt, Reranker};
