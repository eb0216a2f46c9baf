//! What is a model given?
//!
//! A prompt within a budget, the tenant's instructions, and tools.

mod brief;
mod context;
mod instructions;
mod tools;

pub use brief::{Brief, Briefed};
pub use instructions::{GetInstructions, Instructions, SetInstructions};
pub(super) use tools::Table;
pub use tools::{CallTool, Tool, ToolDefinitions, ToolResult, Tools};
