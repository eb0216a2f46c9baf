//! What does a text claim?
//!
//! The built-in reader and an LLM both only propose claims. Neither touches the store.

pub(crate) mod llm;
mod network;
pub(crate) mod reader;
pub(crate) mod salvage;

pub(crate) use network::asks;
pub(crate) use reader::Reading;
pub(crate) use salvage::{final_object, without_thinking};
