//! How is Stillso added to Claude Code, and taken out again?
//!
//! Only Stillso's own entries change. Both files are read before either is written, and each is replaced whole.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clap::{Arg, ArgMatches, Command};
use regex::Regex;
use serde_json::{Map, Value, json};
use stillso::providers::{Embedder, MiniLm};
use stillso::{Error, ErrorCode, Options, Result};
use stillso_host::config::{path_variable, variable};
use stillso_host::terminal;

use super::{hook, input};
use crate::app::App;
use crate::render;

type Object = Map<String, Value>;

pub(super) fn command() -> Command {
    let scope = Arg::new("scope")
        .long("scope")
        .value_name("SCOPE")
        .value_parser(["user", "project"])
        .default_value("user");
    Command::new("setup")
        .about("Install the hook and the MCP server in a coding agent, keeping its other settings")
        .args([
            Arg::new("client")
                .value_name("CLIENT")
                .required(true)
                .value_parser(["claude-code"])
                .help("The coding agent."),
            scope.help(
                "Your own settings, or those of the current folder, which a team can commit.",
            ),
            input::switch(
                "remove",
                "Take them out again. What has been remembered stays.",
            ),
        ])
}

pub(super) fn run(app: &App, flags: &ArgMatches) -> Result<u8> {
    let (personal, remove) = (
        flags
            .get_one::<String>("scope")
            .is_some_and(|s| s == "user"),
        flags.get_flag("remove"),
    );
    let (settings_path, servers_path) = places(personal)?;
    let (settings, servers) = (read(&settings_path)?, read(&servers_path)?);
    let program = (!remove).then(|| {
        if personal {
            program()
        } else {
            "stillso".into()
        }
    });
    let hook = program
        .as_ref()
        .map(|program| [vec![program.clone()], arguments(app, "hook")].concat());
    let server = program
        .map(|program| json!({"type": "stdio", "command": program, "args": arguments(app, "mcp")}));
    let edits = [
        (
            "hooks",
            &settings_path,
            with_hook(settings.clone(), hook).ok_or_else(|| odd(&settings_path))?,
            settings,
        ),
        (
            "mcp server",
            &servers_path,
            with_server(servers.clone(), server).ok_or_else(|| odd(&servers_path))?,
            servers,
        ),
    ];
    let mut results = Vec::new();
    for (part, path, after, before) in edits {
        if after != before {
            write(path, &after).map_err(|cause| Error::io(path, &cause))?;
        }
        let action = [["installed", "removed"][usize::from(remove)], "unchanged"]
            [usize::from(after == before)];
        results.push(json!({"part": part, "action": action, "file": path.to_string_lossy()}));
    }
    render::show(app, "setup", &json!({"results": results}))?;
    if !remove {
        prepare(app);
    }
    Ok(0)
}

/// The files of hooks and of MCP servers.
fn places(personal: bool) -> Result<(PathBuf, PathBuf)> {
    match (
        personal,
        path_variable("CLAUDE_CONFIG_DIR"),
        dirs::home_dir(),
    ) {
        (false, ..) => Ok((".claude/settings.json".into(), ".mcp.json".into())),
        (true, Some(folder), _) => Ok((folder.join("settings.json"), folder.join(".claude.json"))),
        (true, None, Some(home)) => Ok((
            home.join(".claude/settings.json"),
            home.join(".claude.json"),
        )),
        _ => Err(Error::invalid(
            "this account has no home folder",
            "Set CLAUDE_CONFIG_DIR, or add --scope project.",
        )),
    }
}

/// This command's full path, as Claude Code's PATH may be shorter. Under the wheel, the process itself is Python.
fn program() -> String {
    let name = format!("stillso{}", std::env::consts::EXE_SUFFIX);
    let (running, path) = (
        std::env::current_exe().ok(),
        std::env::var_os("PATH").unwrap_or_default(),
    );
    let folders = running
        .iter()
        .filter_map(|running| running.parent().map(Into::into))
        .chain(std::env::split_paths(&path));
    let found = folders
        .map(|folder| folder.join(&name))
        .find(|file| file.is_absolute() && file.is_file());
    found.map_or(name, |file| file.to_string_lossy().into())
}

fn arguments(app: &App, command: &str) -> Vec<String> {
    let names = [
        ("tenant", &app.scope.tenant),
        ("user", &app.scope.user),
        ("agent", &app.scope.agent),
        ("run", &app.scope.run),
        ("project", &app.scope.project),
    ];
    let flags = names
        .into_iter()
        .filter_map(|(flag, name)| Some(format!("--{flag}={}", name.as_ref()?)));
    [command.into()]
        .into_iter()
        .chain(flags)
        .chain(app.scope.shared.then(|| "--shared".into()))
        .collect()
}

/// `word` as one word of a shell's command line.
fn quoted(word: &str) -> String {
    let plain = word
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || "/._-=:@".contains(letter));
    if plain {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// A hook that runs only `stillso hook`, from any folder. One that the user has wrapped in more is theirs.
fn is_ours(hook: &Value) -> bool {
    static OURS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^(['"].*[/\\]|['"]|\S*[/\\])?stillso(\.exe)?['"]? hook( --[\w/.:@=-]+| '--([^']|'\\'')*')*$"#)
            .expect("a valid pattern")
    });
    hook["command"]
        .as_str()
        .is_some_and(|line| OURS.is_match(line))
}

/// `settings` with this hook in place of any earlier one of ours. `None` if they are of an unknown shape.
fn with_hook(mut settings: Object, words: Option<Vec<String>>) -> Option<Object> {
    let line = words.map(|words| {
        words
            .iter()
            .map(|word| quoted(word))
            .collect::<Vec<_>>()
            .join(" ")
    });
    within(&mut settings, "hooks", |events| {
        for (event, patience) in hook::EVENTS {
            let groups = events.entry(event).or_insert(json!([])).as_array_mut()?;
            groups.retain_mut(
                |group| match group.get_mut("hooks").and_then(Value::as_array_mut) {
                    Some(hooks) if hooks.iter().any(is_ours) => {
                        hooks.retain(|hook| !is_ours(hook));
                        !hooks.is_empty()
                    }
                    _ => true,
                },
            );
            let timeout = patience.as_secs() + 2;
            groups.extend(line.iter().map(
                |line| json!({"hooks": [{"type": "command", "command": line, "timeout": timeout}]}),
            ));
            if groups.is_empty() {
                events.shift_remove(event);
            }
        }
        Some(())
    })?;
    Some(settings)
}

fn with_server(mut file: Object, server: Option<Value>) -> Option<Object> {
    within(&mut file, "mcpServers", |servers| {
        match server {
            // What the user has added to the entry, such as `env`, stays.
            Some(Value::Object(server)) => servers
                .entry("stillso")
                .or_insert(json!({}))
                .as_object_mut()?
                .extend(server),
            _ => drop(servers.shift_remove("stillso")),
        }
        Some(())
    })?;
    Some(file)
}

/// Changes the object under `key`, which is made if need be, and goes if the change leaves it empty.
fn within(
    file: &mut Object,
    key: &str,
    change: impl FnOnce(&mut Object) -> Option<()>,
) -> Option<()> {
    let was_empty = file.get(key) == Some(&json!({}));
    let inner = file.entry(key).or_insert(json!({})).as_object_mut()?;
    change(inner)?;
    if inner.is_empty() && !was_empty {
        file.shift_remove(key);
    }
    Some(())
}

fn odd(path: &Path) -> Error {
    let message = format!(
        "{} is not of the shape that Claude Code writes",
        path.display()
    );
    Error::new(
        ErrorCode::InvalidConfig,
        message,
        "Mend the file. Nothing was changed.",
    )
}

fn read(path: &Path) -> Result<Object> {
    if !path.exists() || fs::read(path).is_ok_and(|bytes| bytes.trim_ascii().is_empty()) {
        return Ok(Object::new());
    }
    input::json_file(path)?
        .as_object()
        .cloned()
        .ok_or_else(|| odd(path))
}

fn write(path: &Path, content: &Object) -> std::io::Result<()> {
    // Settings are often a link into a repository of dotfiles, which must stay a link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(format!("{:#}\n", json!(content)).as_bytes())?;
    if let Ok(before) = path.metadata() {
        draft.as_file().set_permissions(before.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft
        .persist(&path)
        .map(drop)
        .map_err(|refused| refused.error)
}

fn warm(options: &Options) -> Result<()> {
    MiniLm::new(options.models.clone()).embed(&["ready"])?;
    options
        .embedder
        .iter()
        .try_for_each(|embedder| embedder.embed(&["ready"]).map(drop))?;
    options
        .reranker
        .iter()
        .try_for_each(|reranker| reranker.score("ready", &["ready"]).map(drop))
}

/// Fetches the models now, as a hook has no time to.
fn prepare(app: &App) {
    if let Err(error) = app.config().and_then(|config| warm(&config.options()?)) {
        terminal::notice(&format!(
            "the hook cannot work yet: {error}. {}",
            error.hint
        ));
    }
    let places = [
        "STILLSO_HOME",
        "STILLSO_STORE",
        "STILLSO_KEYRING",
        "STILLSO_CONFIG",
    ];
    for name in places.into_iter().filter(|name| variable(name).is_some()) {
        terminal::notice(&format!(
            "{name} is set here, so set it where Claude Code starts too."
        ));
    }
}
