//! What can be asked of memory?
//!
//! For the items that bear on a question, or for an answer with what supports it.

mod answer;
mod search;

pub use answer::{Answer, Answered};
pub use search::{Recall, Recalled};
