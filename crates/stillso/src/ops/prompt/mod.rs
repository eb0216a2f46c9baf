//! What is a model given?
//!
//! A prompt within a budget, the tenant's instructions, and tools.

mod context;
mod instructions;
mod tools;

pub use instructions::{GetInstructions, Instructions, SetInstructions};
pub(super) use tools::Table;
pub use tools::{CallTool, Tool, ToolDefinitions, ToolResult, Tools};

impl CallTool {
    /// Runs the tool `name` with the arguments that a model gave it, in `session`.
    pub fn new(
        session: impl Into<String>,
        name: impl Into<String>,
        arguments: impl Into<serde_json::Value>,
    ) -> Self {
        Self {
            session: session.into(),
            name: name.into(),
            arguments: arguments.into(),
        }
    }
}
