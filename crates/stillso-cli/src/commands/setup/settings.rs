//! How do Stillso's entries go into an agent's settings, and come out again?
//!
//! Each function takes a file's text and gives the new text. Only Stillso's own entries change, and a file that needs
//! no change stays as it is, byte for byte.

use std::path::Path;

use serde_json::{Map, Value, json};
use stillso::{Error, ErrorCode, Result};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::clients::Client;
use super::program::is_our_hook;
use crate::commands::input;

type Object = Map<String, Value>;

/// With this command line in place of any earlier hook of ours, or with none.
pub(super) fn with_hook(client: &Client, text: &str, line: Option<&str>) -> Result<String> {
    edit_json(&client.hooks, text, |settings| {
        if client.name == "cursor" && line.is_some() {
            settings.entry("version").or_insert(1.into());
        }
        within(settings, "hooks", |events| {
            for wanted in client.events {
                let entries = events
                    .entry(wanted.event)
                    .or_insert(json!([]))
                    .as_array_mut()?;
                let is_ours = |hook: &Value| hook["command"].as_str().is_some_and(is_our_hook);
                entries.retain_mut(|entry| {
                    match entry.get_mut("hooks").and_then(Value::as_array_mut) {
                        Some(hooks) if hooks.iter().any(is_ours) => {
                            hooks.retain(|hook| !is_ours(hook));
                            !hooks.is_empty()
                        }
                        _ => !is_ours(entry),
                    }
                });
                entries.extend(line.map(|line| client.entry(wanted, line)));
                if entries.is_empty() {
                    events.shift_remove(wanted.event);
                }
            }
            Some(())
        })
    })
}

/// With an MCP server that is started by these words, or with none. What the user has added to it, such as `env`, stays.
pub(super) fn with_server(client: &Client, text: &str, words: Option<&[String]>) -> Result<String> {
    let command = words.and_then(<[_]>::split_first);
    if client.name == "codex" {
        let mut file: DocumentMut = text.parse().map_err(|_| odd(&client.servers))?;
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let servers = file.entry("mcp_servers").or_insert(implicit.into());
        let servers = servers
            .as_table_like_mut()
            .ok_or_else(|| odd(&client.servers))?;
        match command {
            Some((program, args)) => {
                let ours = servers
                    .entry("stillso")
                    .or_insert(Item::Table(Table::new()));
                let ours = ours
                    .as_table_like_mut()
                    .ok_or_else(|| odd(&client.servers))?;
                ours.insert("command", value(program));
                ours.insert("args", value(Array::from_iter(args)));
            }
            None => drop(servers.remove("stillso")),
        }
        return Ok(file.to_string());
    }
    edit_json(&client.servers, text, |file| {
        within(file, "mcpServers", |servers| {
            let Some((program, args)) = command else {
                servers.shift_remove("stillso");
                return Some(());
            };
            let ours = servers
                .entry("stillso")
                .or_insert(json!({}))
                .as_object_mut()?;
            ours.extend((client.name != "gemini").then(|| ("type".into(), "stdio".into())));
            ours.extend([
                ("command".into(), json!(program)),
                ("args".into(), json!(args)),
            ]);
            Some(())
        })
    })
}

fn edit_json(
    path: &Path,
    text: &str,
    change: impl FnOnce(&mut Object) -> Option<()>,
) -> Result<String> {
    let before = match text.trim() {
        "" => json!({}),
        text => input::json(&path.to_string_lossy(), text)?,
    };
    let mut after = before.clone();
    after
        .as_object_mut()
        .and_then(change)
        .ok_or_else(|| odd(path))?;
    Ok(if after == before {
        text.into()
    } else {
        format!("{after:#}\n")
    })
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
        "{} is not of the shape that its agent writes",
        path.display()
    );
    Error::new(
        ErrorCode::InvalidConfig,
        message,
        "Mend the file. Nothing was changed.",
    )
}
