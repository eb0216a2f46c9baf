//! What is a model given?
//!
//! A prompt within a budget, the tenant's instructions, and tools.

mod context;
mod instructions;
mod tools;

pub use instructions::{GetInstructions, Instructions, SetInstructions};
pub(super) use tools::Table;
pub use tools::{CallTool, Tool, ToolDefinitions, ToolResult, Tools};
