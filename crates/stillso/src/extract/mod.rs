//! What does a text claim?

pub(crate) mod llm;
pub(crate) mod salvage;
