//! Which commands are there?
//!
//! Every operation of the engine's table is one, with no code of its own. A command that does more is a
//! file with a `command` and a `run` function, and a row in [`HANDWRITTEN`]; it replaces an operation of its name.

mod demo;
mod doctor;
mod fields;
mod hook;
mod import;
mod ingest;
pub(crate) mod input;
mod install;
mod key;
mod operation;
mod pipe;
#[cfg(test)]
mod reference;
mod setup;
mod topics;
mod transfer;

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Command};
use serde_json::json;
use stillso::ops::OPERATIONS;
use stillso::{Error, Result};
use stillso_host::terminal;

use crate::app::App;

/// Runs a command, and gives its exit status.
type Run = fn(&App, &ArgMatches) -> Result<u8>;

type Describe = fn() -> Command;

const HANDWRITTEN: &[(Describe, Run)] = &[
    // One row a command. The help lists each under the topic that `topics.rs` gives it.
    (pipe::command, pipe::run),
    (key::command, key::run),
    (demo::command, demo::run),
    (doctor::command, doctor::run),
    (hook::command, hook::run),
    (setup::command, setup::run),
    (import::command, import::run),
    (ingest::command, ingest::run),
    (transfer::export_command, transfer::export),
    (transfer::restore_command, transfer::restore),
    (transfer::restore_backup_command, transfer::restore_backup),
    (transfer::verify_chain_command, transfer::verify_chain),
    (install::init_command, install::init),
    (install::paths_command, install::paths),
    (install::completions_command, install::completions),
    (crate::proxy::chat::command, crate::proxy::chat::run),
    (
        crate::inspector::command::command,
        crate::inspector::command::run,
    ),
    (crate::mcp::command::command, crate::mcp::command::run),
    (
        crate::http::command::serve_command,
        crate::http::command::serve,
    ),
    (
        crate::http::command::openapi_command,
        crate::http::command::openapi,
    ),
];

/// The commands that take their project from the current folder. Those that copy, erase or switch off a memory do not:
/// they would do less than they were asked. Nor do the keys of `put`, or `pipe`, which programs use from anywhere.
const IN_A_PROJECT: [&str; 14] = [
    "remember",
    "recall",
    "answer",
    "facts",
    "history",
    "related",
    "check",
    "note",
    "notes",
    "learn",
    "documents",
    "document",
    "brief",
    "mcp",
];

/// The flags that every command takes, and [`App::new`] reads.
fn global_flags() -> impl Iterator<Item = Arg> {
    let text = |name, help| Arg::new(name).long(name).value_name("NAME").help(help);
    let flags = [
        text(
            "tenant",
            "The organisation or application [default: default]",
        ),
        text("user", "Whose memory it is [default: default]"),
        text("agent", "Use one agent's memory, apart from the user's own"),
        text("run", "Use one run's memory, apart from the user's own"),
        text(
            "project",
            "Label what is written, and hide other projects' items from what is read [default: the current repository]",
        ),
        input::switch("no-project", "Take no project from the current folder")
            .conflicts_with("project"),
        text(
            "branch",
            "Hide facts that are tied to another branch [default: the one checked out]",
        ),
        text("team", "Use a team's space, or `share` with it"),
        input::switch(
            "shared",
            "Use the tenant's shared space, which every user reads",
        ),
        input::switch(
            "internal",
            "Write for staff alone, or let `context` and `answer` use what is",
        ),
        input::switch("no-internal", "Leave out what is for staff alone")
            .conflicts_with("internal"),
        text(
            "actor",
            "The name that the log records [default: your login name]",
        ),
        input::switch("json", "Print the reply, or the error, as JSON"),
    ];
    flags
        .into_iter()
        .map(|flag| flag.global(true).help_heading("Global options"))
}

/// The whole command. Operations that are not `wanted` get only their names, as schemas take time to make.
fn command(wanted: impl Fn(&str) -> bool) -> Command {
    let mut root = Command::new("stillso")
        .bin_name("stillso")
        .about("The memory of an AI agent. Tell it things; it gives back what is true now.")
        .version(env!("CARGO_PKG_VERSION"))
        .max_term_width(120)
        .arg_required_else_help(true)
        .subcommand_required(true)
        .args(global_flags())
        .subcommands(HANDWRITTEN.iter().map(|(command, _)| command()));
    for op in OPERATIONS.iter().map(|info| info.name) {
        let name = op.replace('_', "-");
        if root.find_subcommand(&name).is_none()
            && key::VERBS.iter().all(|(_, nested)| *nested != op)
        {
            let bare = Command::new(&name).aliases((name != op).then_some(op));
            root = root.subcommand(if wanted(&name) || wanted(op) {
                operation::describe(bare, op, &[])
            } else {
                bare
            });
        }
    }
    let overview = topics::overview(&root);
    root.help_template(overview)
}

pub(crate) fn run(args: Vec<OsString>) -> u8 {
    let given = |word: &str| args.iter().any(|arg| arg == word);
    let parsed = command(given)
        .try_get_matches_from(&args)
        .or_else(|_| command(|_| true).try_get_matches_from(&args));
    let flags = match parsed {
        Ok(flags) => flags,
        Err(usage) => {
            let status = misused(&usage, given("--json"));
            // To Claude Code, a hook's status 2 means that the prompt is to be thrown away.
            return if given("hook") { status.min(1) } else { status };
        }
    };
    let Some((name, flags)) = flags.subcommand() else {
        return 2;
    };
    let mut app = App::new(flags);
    let here = std::env::current_dir()
        .ok()
        .filter(|_| IN_A_PROJECT.contains(&name));
    let outcome = here.map_or(Ok(()), |here| app.enter(&here)).and_then(|()| {
        match HANDWRITTEN
            .iter()
            .find(|(command, _)| command().get_name() == name)
        {
            Some((_, run)) => run(&app, flags),
            None => operation::run(&app, &name.replace('-', "_"), flags),
        }
    });
    outcome.unwrap_or_else(|error| {
        fail(&error, app.json);
        1
    })
}

fn misused(usage: &clap::Error, json: bool) -> u8 {
    if usage.use_stderr() && (json || usage.kind() == ErrorKind::InvalidUtf8) {
        let text = usage.to_string();
        let cause: Vec<_> = text
            .split("\n\n")
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .skip(1)
            .collect();
        fail(
            &Error::invalid(cause.join(" "), "Add --help to see what the command takes."),
            json,
        );
    } else {
        drop(usage.print());
    }
    if usage.use_stderr() { 2 } else { 0 }
}

fn fail(error: &Error, json: bool) {
    if !json || terminal::print(json!({"error": error})).is_err() {
        terminal::report(error);
    }
}
