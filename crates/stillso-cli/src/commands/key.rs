//! How are access keys made, listed and revoked?

use clap::{ArgMatches, Command};
use stillso::Result;

use super::operation;
use crate::app::App;

/// Each subcommand, and its operation.
pub(super) const VERBS: [(&str, &str); 3] = [
    ("create", "create_access_key"),
    ("list", "access_keys"),
    ("revoke", "revoke_access_key"),
];

pub(super) fn command() -> Command {
    let key =
        Command::new("key").about("Make, list and revoke the access keys that the server takes");
    key.subcommand_required(true)
        .subcommands(VERBS.map(|(verb, op)| operation::describe(Command::new(verb), op, &[])))
}

pub(super) fn run(app: &App, flags: &ArgMatches) -> Result<u8> {
    let chosen = VERBS
        .iter()
        .find_map(|(verb, op)| Some((op, flags.subcommand_matches(verb)?)));
    chosen.map_or(Ok(2), |(op, flags)| operation::run(app, op, flags))
}
