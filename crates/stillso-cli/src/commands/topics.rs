//! Where does each command appear in the help, and which of its fields need no flag?
//!
//! A command that is not listed here still works: it appears under "More", and takes only flags.

use clap::Command;

/// Each entry is a command's name, followed by the fields that it takes as bare arguments.
#[rustfmt::skip]
const TOPICS: &[(&str, &[&str])] = &[
    ("Start here", &["demo", "remember text", "recall query", "answer query", "ui", "chat"]),
    ("Facts", &[
        "facts", "history attribute", "related entity", "edit id value", "forget query", "disable id", "enable id",
        "share id", "alias entity same_as", "merge from", "pending", "resolve id", "undo id", "reread", "settings",
    ]),
    ("Keys and values", &["put key value", "get key", "delete key", "keys prefix"]),
    ("Conversations, notes and documents", &[
        "append session messages", "messages session", "sessions", "summaries session", "handover session", "note text", "notes", "rollup",
        "learn task text", "feedback id",
        "ingest", "documents", "document name",
    ]),
    ("Prompts and artifacts", &[
        "context", "brief", "instructions", "set-instructions text", "state session", "set-state session patch",
        "artifacts session", "create-artifact session name text", "read-artifact session name",
        "edit-artifact session name text", "rename-artifact session name to", "delete-artifact session name",
        "grep-artifacts session pattern", "jq-artifact session name program", "index-artifact session name", "tools",
        "call-tool session name arguments",
    ]),
    ("Connect", &["import", "undo-import batch", "setup", "hook", "mcp", "serve", "pipe", "openapi"]),
    ("Gate, prove and erase", &[
        "policy", "set-policy policy", "check attribute", "decide action", "decisions", "why id", "item id", "changes", "audit id", "audit-tenant",
        "verify", "checkpoint", "chain", "verify-chain", "erase id", "withheld", "release ids", "erase-tenant",
    ]),
    ("Run a store", &[
        "init", "paths", "doctor", "key", "spaces", "stats", "desk-sessions", "desk-search query", "takeout", "export", "restore", "backup path", "restore-backup", "rotate",
        "destroy-old-keys", "maintain", "drain", "reembed", "completions",
    ]),
];

fn entries() -> impl Iterator<Item = (&'static str, &'static str, Vec<&'static str>)> {
    TOPICS.iter().flat_map(|(topic, entries)| {
        entries.iter().map(move |entry| {
            let mut words = entry.split(' ');
            (*topic, words.next().unwrap_or_default(), words.collect())
        })
    })
}

pub(super) fn positionals(op: &str) -> Vec<&'static str> {
    let name = op.replace('_', "-");
    let listed = entries()
        .find(|(_, known, _)| *known == name)
        .map(|(_, _, fields)| fields);
    listed.unwrap_or_else(|| {
        if op == "revoke_access_key" {
            vec!["id"]
        } else {
            Vec::new()
        }
    })
}

/// The visible subcommands of `root`, by topic.
pub(super) fn grouped(root: &Command) -> Vec<(&'static str, Vec<&Command>)> {
    let place = |command: &Command| {
        entries()
            .enumerate()
            .find(|(_, (_, name, _))| *name == command.get_name())
    };
    let visible = root
        .get_subcommands()
        .filter(|command| !command.is_hide_set() && command.get_name() != "help");
    let mut commands: Vec<_> = visible
        .map(|command| {
            place(command).map_or((usize::MAX, "More", command), |(at, entry)| {
                (at, entry.0, command)
            })
        })
        .collect();
    commands.sort_by_key(|(at, ..)| *at);
    let groups = commands.chunk_by(|first, second| first.1 == second.1);
    groups
        .map(|group| (group[0].1, group.iter().map(|entry| entry.2).collect()))
        .collect()
}

/// The template of the top-level help.
pub(super) fn overview(root: &Command) -> String {
    let (heading, literal) = (
        root.get_styles().get_header(),
        root.get_styles().get_literal(),
    );
    let mut text = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (topic, commands) in grouped(root) {
        text += &format!("\n{heading}{topic}:{heading:#}\n");
        for command in commands {
            text += &format!(
                "  {literal}{:<19}{literal:#} {}\n",
                command.get_name(),
                summary(command)
            );
        }
    }
    text + &format!("\n{heading}Options:{heading:#}\n{{options}}\n")
}

/// The first sentence of a command's description.
pub(super) fn summary(command: &Command) -> String {
    let about = command
        .get_about()
        .map(ToString::to_string)
        .unwrap_or_default()
        .replace('\n', " ");
    about
        .split(". ")
        .next()
        .unwrap_or_default()
        .trim_end_matches('.')
        .into()
}
