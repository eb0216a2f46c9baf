//! What did an erasure do?
//!
//! It destroyed some items, redacted others, and withheld for review those that may still tell of it.

use std::collections::BTreeSet;

use crate::model::{Change, Number};

#[derive(Default)]
pub(crate) struct Swept {
    pub erased: u64,
    pub redacted: Vec<Number>,
    pub review: BTreeSet<Number>,
    pub changes: Vec<Change>,
}
