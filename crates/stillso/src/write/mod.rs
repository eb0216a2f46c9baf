//! How does something said become rows?
//!
//! ```text
//! text ─► understand ─► intake ─► facts ─► a draft
//!         the readers   for each   what reconcile/ decides
//!                       sentence
//! ```
//!
//! A text that is not read at once waits in the [`queue`]. No rule about what is true lives here: this folder asks
//! `reconcile/`, and writes down the answer.

mod echoes;
mod facts;
mod intake;
mod judging;
pub(crate) mod knowledge;
pub(crate) mod merging;
pub(crate) mod once;
pub(crate) mod queue;
pub(crate) mod reread;
mod rewinding;
pub(crate) mod sessions;
pub(crate) mod sharing;
mod understand;
mod wishes;
mod writing;

pub(crate) use facts::{FactsWriter, Refusal};
pub(crate) use intake::{Intake, index_whole};
pub use understand::Extraction;
pub(crate) use understand::Readers;
pub(crate) use writing::Writing;
