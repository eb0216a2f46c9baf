//! Stillso is the memory of an AI agent. Tell it things; it gives back what is true now.

mod extract;
mod model;
pub mod providers;
mod search;
mod text;

pub use model::{Act, Cardinality, Clock, Error, ErrorCode, Id, Result, Time, limits};
