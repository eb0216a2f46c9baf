//! Which models does the engine use, and how are they reached?

mod http;
mod hub;
mod traits;

pub use hub::{ModelSource, Progress};
pub use traits::{Completion, Embedder, Llm, Prompt, Reranker};
