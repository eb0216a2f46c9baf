//! How does a question become hits, an answer or a prompt?
//!
//! ```text
//! question ─► find ─► hits ─► answer
//!             search/ ranks   prompt
//! ```
//!
//! A read covers a user's space and the tenant's shared one. It changes nothing, and knows nothing of `write/`.

pub(crate) mod aliases;
pub(crate) mod answer;
mod find;
mod hit;
pub(crate) mod items;
pub(crate) mod prompt;
mod searcher;
pub(crate) mod slots;

pub(crate) use find::{Findings, Question, facts_then};
pub(crate) use hit::Shown;
pub use hit::{Hit, HitKind};
pub(crate) use searcher::Searcher;
