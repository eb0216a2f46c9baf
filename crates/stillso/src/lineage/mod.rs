//! What came from what?
//!
//! A text records the facts that its sentences stated or echoed. Reads follow those mentions to mark what is
//! outdated, and erasure follows them, and every other derivation, to reach each copy.
//!
//! ```text
//! message  "I live in Porto. Any lunch ideas?"    states    lives in: Porto
//! reply    "Porto has fine fish."                 echoes    it
//! ```
//!
//! Erasing the fact takes its rows and flags whole, and takes those sentences out of the two messages,
//! which stay, though the reply is withheld. Erasing the message takes the fact too, unless another message also stated it.

mod basis;
mod follow;
mod redact;
mod rewrite;
mod sought;
mod stale;
mod sweep;
mod swept;
mod withhold;

pub(crate) use basis::{lapsed, still_holds};
pub(crate) use follow::stated_by;
pub use stale::Outdated;
pub(crate) use stale::{as_served, quote, stale, without};
pub(crate) use sweep::{is_content, remove, remove_with_records, sweep};
pub(crate) use swept::Swept;
pub(crate) use withhold::release;
