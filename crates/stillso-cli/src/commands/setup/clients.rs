//! Where does each coding agent keep its settings, and which of its events does the hook want?

use std::path::PathBuf;

use serde_json::{Value, json};
use stillso::{Error, Result};
use stillso_host::config::path_variable;

/// One event that the hook is installed for.
pub(super) struct Wanted {
    pub event: &'static str,
    /// The tools that it is for, if it is a tool's.
    tools: Option<&'static str>,
    seconds: u64,
}

const fn on(event: &'static str) -> Wanted {
    Wanted {
        event,
        tools: None,
        seconds: 10,
    }
}

const fn after(event: &'static str, tools: &'static str) -> Wanted {
    Wanted {
        tools: Some(tools),
        ..on(event)
    }
}

const fn at_the_end(event: &'static str) -> Wanted {
    Wanted {
        seconds: 30,
        ..on(event)
    }
}

const CLAUDE_CODE: &[Wanted] = &[
    on("SessionStart"),
    on("UserPromptSubmit"),
    after(
        "PostToolUse",
        "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
    ),
    after("PostToolUseFailure", "Bash|PowerShell"),
    on("SubagentStart"),
    on("SubagentStop"),
    on("PostCompact"),
    at_the_end("Stop"),
    on("SessionEnd"),
];
const CODEX: &[Wanted] = &[
    on("SessionStart"),
    on("UserPromptSubmit"),
    after("PostToolUse", "Bash|apply_patch"),
    at_the_end("Stop"),
];
const GEMINI: &[Wanted] = &[
    on("SessionStart"),
    on("BeforeAgent"),
    after("AfterTool", "run_shell_command|write_file|replace"),
    at_the_end("AfterAgent"),
    on("SessionEnd"),
];
const CURSOR: &[Wanted] = &[
    on("sessionStart"),
    on("beforeSubmitPrompt"),
    on("afterFileEdit"),
    on("afterShellExecution"),
    at_the_end("afterAgentResponse"),
    on("sessionEnd"),
];

pub(super) struct Client<'a> {
    pub name: &'a str,
    pub events: &'static [Wanted],
    pub hooks: PathBuf,
    pub servers: PathBuf,
}

impl<'a> Client<'a> {
    /// The user's own settings, or those of the current folder.
    pub fn new(name: &'a str, is_personal: bool) -> Result<Self> {
        let (events, variable, folder, hooks, servers) = match name {
            "codex" => (CODEX, "CODEX_HOME", ".codex", "hooks.json", "config.toml"),
            "cursor" => (CURSOR, "", ".cursor", "hooks.json", "mcp.json"),
            "gemini" => (GEMINI, "", ".gemini", "settings.json", "settings.json"),
            _ => (
                CLAUDE_CODE,
                "CLAUDE_CONFIG_DIR",
                ".claude",
                "settings.json",
                ".claude.json",
            ),
        };
        let homeless = || Error::invalid("this account has no home folder", "Add --scope project.");
        let moved = (is_personal && !variable.is_empty())
            .then(|| path_variable(variable))
            .flatten();
        let home = path_variable("GEMINI_CLI_HOME")
            .filter(|_| name == "gemini")
            .or(dirs::home_dir());
        let base = match &moved {
            _ if !is_personal => PathBuf::new(),
            Some(_) => PathBuf::new(),
            None => home.ok_or_else(homeless)?,
        };
        let folder = moved.clone().unwrap_or_else(|| base.join(folder));
        let servers = match (name, is_personal, moved) {
            ("claude-code", false, _) => ".mcp.json".into(),
            ("claude-code", true, None) => base.join(servers),
            _ => folder.join(servers),
        };
        Ok(Self {
            name,
            events,
            hooks: folder.join(hooks),
            servers,
        })
    }

    /// An entry of the event's list, which runs `line`.
    pub fn entry(&self, wanted: &Wanted, line: &str) -> Value {
        let timeout = wanted.seconds * if self.name == "gemini" { 1000 } else { 1 };
        let hooks = json!([{"type": "command", "command": line, "timeout": timeout}]);
        match wanted.tools {
            _ if self.name == "cursor" => json!({"command": line, "timeout": timeout}),
            Some(tools) => json!({"matcher": tools, "hooks": hooks}),
            None => json!({"hooks": hooks}),
        }
    }
}
