//! How does an agent without MCP use its memory?
//!
//! `tools` lists some operations as [`Tool`]s, and `call_tool` runs one. The model never names the space or the
//! session: the caller does, and the operation runs with the caller's rights.

mod schema;
mod tool;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use self::tool::Tool;
use crate::context::PromptFormat;
use crate::engine::{Call, Engine, OperationInfo};
use crate::model::{Caller, Error, ErrorCode, Result, limits};

/// The table of operations, of which these two are rows themselves.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Table {
    pub find: fn(&str) -> Result<&'static OperationInfo>,
    pub call: fn(&Engine, &Caller, &str, Value) -> Result<Value>,
}

/// Each tool's operation, and the fields that a model may give.
const TOOLS: &[(&str, &[&str])] = &[
    ("recall", &["query", "limit"]),
    ("forget", &["id", "query"]),
    ("artifacts", &["cursor"]),
    ("create_artifact", &["name", "text", "overwrite"]),
    ("read_artifact", &["name", "from_line", "to_line", "offset"]),
    (
        "edit_artifact",
        &["name", "text", "old", "all", "after_line"],
    ),
    ("rename_artifact", &["name", "to"]),
    ("delete_artifact", &["name"]),
    ("grep_artifacts", &["pattern", "name", "limit"]),
    ("jq_artifact", &["name", "program"]),
    ("index_artifact", &["name"]),
];

/// Give tool definitions for recall, forgetting and artifacts, to pass to a model.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Tools {
    /// `openai` (the default), `responses`, `anthropic` or `ai_sdk`.
    pub format: PromptFormat,
}

/// Run a call that a model made to one of the `tools`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CallTool {
    /// The session whose artifacts the model may use.
    pub session: String,
    /// The tool that the model called.
    pub name: String,
    /// As the model gave them: an object, or a string that holds one.
    #[serde(default)]
    pub arguments: Value,
}

/// Tools in a provider's shape, ready to send with a prompt.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ToolDefinitions {
    /// Those that the caller's role allows.
    pub tools: Vec<Value>,
}

/// What came of a model's call to a tool.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ToolResult {
    /// The text to give back to the model.
    pub content: String,
    /// The model's call was wrong, and `content` tells it why.
    pub is_error: bool,
}

impl Tools {
    pub(in crate::ops) fn run(&self, call: &Call, table: Table) -> Result<ToolDefinitions> {
        let mut tools = Vec::new();
        for (name, fields) in TOOLS {
            let info = (table.find)(name)?;
            if call.caller.role < info.role
                || (*name == "jq_artifact" && call.engine.options.jq.is_none())
            {
                continue;
            }
            let tool = Tool::function(info, fields);
            let (description, input) = (tool.description(), tool.schema());
            tools.push(match self.format {
                PromptFormat::Anthropic => {
                    json!({"name": name, "description": description, "input_schema": input})
                }
                PromptFormat::Responses => json!({"type": "function", "name": name, "description": description, "parameters": input, "strict": false}),
                PromptFormat::AiSdk => json!({"name": name, "description": description, "inputSchema": input}),
PromptFormat::Openai => json!({
                    "type": "function",
                    "function": {"name": name, "description": description, "parameters": input},
                }),
            });
        }
        Ok(ToolDefinitions { tools })
    }
}

impl CallTool {
    /// Runs the tool `name` with the arguments that a model gave it, in `session`.
    pub fn new(
        session: impl Into<String>,
        name: impl Into<String>,
        arguments: impl Into<Value>,
    ) -> Self {
        Self {
            session: session.into(),
            name: name.into(),
            arguments: arguments.into(),
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call, table: Table) -> Result<ToolResult> {
        use ErrorCode::{Conflict, Forbidden, InvalidRequest, NotFound, TooLarge};
        limits::name("`session`", &self.session)?;
        match self.dispatch(call, table) {
            Ok(reply) => Ok(ToolResult {
                content: reply.to_string(),
                is_error: false,
            }),
            Err(error)
                if matches!(
                    error.code,
                    InvalidRequest | NotFound | Conflict | TooLarge | Forbidden
                ) =>
            {
                Ok(ToolResult {
                    content: json!({"error": error}).to_string(),
                    is_error: true,
                })
            }
            Err(error) => Err(error),
        }
    }

    fn dispatch(&self, call: &Call, table: Table) -> Result<Value> {
        let Some((name, fields)) = TOOLS.iter().find(|(name, _)| *name == self.name) else {
            let names: Vec<_> = TOOLS.iter().map(|(name, _)| *name).collect();
            return Err(Error::invalid(
                "there is no such tool",
                format!("Use one of: {}.", names.join(", ")),
            ));
        };
        let arguments = match &self.arguments {
            Value::Null => Some(Map::new()),
            Value::String(text) if text.trim().is_empty() => Some(Map::new()),
            Value::String(text) => serde_json::from_str(text).ok(),
            other => other.as_object().cloned(),
        };
        let arguments = arguments.ok_or_else(|| tool::unsuitable(fields))?;
        let tool = Tool::function((table.find)(name)?, fields);
        let request = tool.request(arguments, &call.scope, &self.session)?;
        let mut reply = (table.call)(
            call.engine,
            &Caller {
                is_model: true,
                ..call.caller.clone()
            },
            name,
            request,
        )?;
        if *name == "recall" {
            // The other fields of a result would cost the model many tokens and tell it little.
            let results = reply["results"]
                .as_array_mut()
                .into_iter()
                .flatten()
                .filter_map(Value::as_object_mut);
            let telling = [
                "kind",
                "id",
                "text",
                "status",
                "shared",
                "valid_from",
                "at",
                "role",
                "outdated",
                "document",
            ];
            results.for_each(|result| result.retain(|field, _| telling.contains(&field.as_str())));
        }
        Ok(reply)
    }
}
