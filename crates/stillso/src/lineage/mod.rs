//! What came from what?
//!
//! A text records the facts that its sentences stated or echoed. Reads follow those mentions to mark what is
//! outdated, and erasure follows them, and every other derivation, to reach each copy.

mod follow;
mod redact;
mod rewrite;
mod stale;
mod sweep;
mod swept;

pub(crate) use follow::stated_by;
pub use stale::Outdated;
pub(crate) use stale::{quote, stale, without};
pub(crate) use sweep::{is_content, remove, remove_facts, sweep};
pub(crate) use swept::Swept;
