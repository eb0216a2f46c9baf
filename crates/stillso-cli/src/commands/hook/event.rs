//! What has happened, whichever coding agent says so?
//!
//! Claude Code, Codex, Gemini CLI and Cursor each send JSON with their own names for the same few moments.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use stillso::{Error, Result};

pub(super) struct Event {
    /// As the agent calls it.
    name: String,
    pub session: String,
    pub folder: Option<PathBuf>,
    /// The same for a prompt and all that follows it, and for a second prompt in the middle of its turn.
    pub prompt_id: Option<String>,
    pub moment: Moment,
    /// The prompts that the agent has scheduled for itself. They come back as if the person had typed them.
    pub scheduled: Vec<String>,
}

pub(super) enum Moment {
    /// The agent's context is new, or has just been compacted.
    Start,
    SubagentStart,
    Prompt {
        text: String,
        source: Option<String>,
    },
    Edited(Vec<String>),
    Ran {
        command: String,
        ending: Ending,
    },
    SubagentDone {
        kind: String,
        report: String,
    },
    /// The turn is over.
    Reply(String),
    Compacted(String),
    End,
    Other,
}

/// How a command ended.
pub(super) enum Ending {
    Done,
    Failed(String),
    /// The agent does not say.
    Unknown,
}

impl Event {
    pub fn read(input: &Value) -> Result<Self> {
        let text = |names: &[&str]| {
            names.iter().find_map(|name| {
                input[name]
                    .as_str()
                    .filter(|it| !it.is_empty())
                    .map(String::from)
            })
        };
        let (Some(name), Some(session)) = (
            text(&["hook_event_name"]),
            text(&["session_id", "conversation_id"]),
        ) else {
            return Err(Error::invalid(
                "the hook's input is not an event",
                "Let a coding agent run this command.",
            ));
        };
        let words = |names| text(names).unwrap_or_default();
        let is_subagents = input["agent_id"].is_string();
        let moment = match &*name {
            "SessionStart" | "sessionStart" => Moment::Start,
            "SubagentStart" => Moment::SubagentStart,
            "UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt" if !is_subagents => {
                Moment::Prompt {
                    text: words(&["prompt"]),
                    source: text(&["source"]),
                }
            }
            "PostToolUse" | "PostToolUseFailure" | "AfterTool" => deed(input),
            "afterFileEdit" => Moment::Edited(text(&["file_path"]).into_iter().collect()),
            "afterShellExecution" => Moment::Ran {
                command: words(&["command"]),
                ending: Ending::Unknown,
            },
            // A compaction is reported as a subagent of no type.
            "SubagentStop" if input["agent_type"] != "" => Moment::SubagentDone {
                kind: words(&["agent_type"]),
                report: words(&["last_assistant_message"]),
            },
            "Stop" | "AfterAgent" | "afterAgentResponse" if !is_subagents => {
                Moment::Reply(words(&[
                    "last_assistant_message",
                    "prompt_response",
                    "text",
                ]))
            }
            "PostCompact" => Moment::Compacted(summary_in(&words(&["compact_summary"])).into()),
            "SessionEnd" | "sessionEnd" | "PreCompact" => Moment::End,
            _ => Moment::Other,
        };
        let crons = input["session_crons"].as_array().into_iter().flatten();
        let folder = input["workspace_roots"][0]
            .as_str()
            .map(String::from)
            .or(text(&["cwd"]));
        Ok(Self {
            name,
            session,
            folder: folder.map(Into::into),
            prompt_id: text(&["prompt_id", "turn_id", "generation_id"]),
            scheduled: crons
                .filter_map(|cron| Some(cron["prompt"].as_str()?.into()))
                .collect(),
            moment,
        })
    }

    /// How long it may take. Only at the end of a turn does nobody wait for it.
    pub fn patience(&self) -> Duration {
        Duration::from_secs(if matches!(self.moment, Moment::Reply(_)) {
            28
        } else {
            8
        })
    }

    pub fn is_cursors(&self) -> bool {
        self.name.starts_with(char::is_lowercase)
    }

    /// Whether the agent takes text for its model in answer. Cursor does only as a session starts.
    pub fn takes_context(&self) -> bool {
        !self.is_cursors() || matches!(self.moment, Moment::Start)
    }

    /// The field of the hook's output that gives `block` to the model.
    pub fn context(&self, block: String) -> (String, Value) {
        if self.is_cursors() {
            ("additional_context".into(), block.into())
        } else {
            (
                "hookSpecificOutput".into(),
                json!({"hookEventName": self.name, "additionalContext": block}),
            )
        }
    }
}

/// Claude Code passes on the model's whole reply, in which the summary follows an analysis.
fn summary_in(reply: &str) -> &str {
    let summary = reply
        .split_once("<summary>")
        .map_or(reply, |(_, rest)| rest);
    summary
        .rsplit_once("</summary>")
        .map_or(summary, |(summary, _)| summary)
}

/// What a tool did, if it changed files or ran a command.
fn deed(input: &Value) -> Moment {
    let (given, result) = (&input["tool_input"], &input["tool_response"]);
    let error = input["error"]
        .as_str()
        .or(result["error"]["message"].as_str())
        .or(result["error"].as_str());
    let status = ["exit_code", "exitCode"]
        .iter()
        .find_map(|name| result[name].as_i64());
    // Gemini CLI gives the status only as a line of what it tells its model.
    let told = result["llmContent"].as_str().unwrap_or_default().lines();
    let told = told
        .rev()
        .find_map(|line| line.strip_prefix("Exit Code: ")?.parse().ok());
    let status = status.or(told).filter(|status| *status != 0);
    let failure = error
        .map(String::from)
        .or(status.map(|status| format!("exit code {status}")));
    let command = given["command"].as_str().unwrap_or_default();
    match input["tool_name"].as_str().unwrap_or_default() {
        "Bash" | "PowerShell" | "run_shell_command" => Moment::Ran {
            command: command.into(),
            ending: match failure {
                Some(why) => Ending::Failed(why),
                // Codex gives the output alone.
                None if result.is_string() => Ending::Unknown,
                None => Ending::Done,
            },
        },
        _ if failure.is_some() => Moment::Other,
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "write_file" | "replace" => {
            let path = given["file_path"]
                .as_str()
                .or(given["notebook_path"].as_str());
            Moment::Edited(path.into_iter().map(Into::into).collect())
        }
        "apply_patch" => {
            let files = command
                .lines()
                .filter_map(|line| line.strip_prefix("*** ")?.split_once(" File: "));
            Moment::Edited(files.map(|(_, path)| path.into()).collect())
        }
        _ => Moment::Other,
    }
}
