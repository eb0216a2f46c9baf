//! Which commands are there?
//!
//! Every operation of the engine's table is one, with no code of its own. A command that does more is a
//! file with a `command` and a `run` function, and a row in [`HANDWRITTEN`]; it replaces an operation of its name.

mod pipe;

use std::ffi::OsString;

use clap::{ArgMatches, Command};
use serde_json::json;
use stillso::Result;

use crate::app::App;
use crate::terminal;

/// Runs a command, and gives its exit status.
type Run = fn(&App, &ArgMatches) -> Result<u8>;

const HANDWRITTEN: &[(fn() -> Command, Run)] = &[
    // One row a command. The help lists each under the topic that `topics.rs` gives it.
    (pipe::command, pipe::run),
    (crate::mcp::command::command, crate::mcp::command::run),
    (crate::http::command::serve_command, crate::http::command::serve),
    (crate::http::command::openapi_command, crate::http::command::openapi),
];

fn command() -> Command {
    Command::new("stillso")
        .about("The memory of an AI agent. Tell it things; it gives back what is true now.")
        .version(env!("CARGO_PKG_VERSION"))
        .arg_required_else_help(true)
        .subcommand_required(true)
        .args(App::flags())
        .subcommands(HANDWRITTEN.iter().map(|(command, _)| command()))
}

pub(crate) fn run(args: Vec<OsString>) -> u8 {
    let flags = match command().try_get_matches_from(args) {
        Ok(flags) => flags,
        Err(usage) => {
            drop(usage.print());
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let Some((name, flags)) = flags.subcommand() else { return 2 };
    let Some((_, run)) = HANDWRITTEN.iter().find(|(command, _)| command().get_name() == name) else { return 2 };
    let app = App::new(flags);
    run(&app, flags).unwrap_or_else(|error| {
        if !app.json || terminal::print(json!({"error": error})).is_err() {
            terminal::report(&error);
        }
        1
    })
}
