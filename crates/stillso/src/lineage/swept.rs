//! What did an erasure do?
//!
//! It destroyed some items, redacted others, and left for review those that still hold a value.

use crate::model::{Change, Id, Number};

#[derive(Default)]
pub(crate) struct Swept {
    pub erased: u64,
    pub redacted: Vec<Number>,
    pub review: Vec<Id>,
    /// The texts of the erased facts, to look for paraphrases of.
    pub said: Vec<String>,
    pub changes: Vec<Change>,
}
