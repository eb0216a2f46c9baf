//! The `stillso` command, and the servers and file formats behind it. Interfaces here only translate.

mod app;
mod commands;
mod files;
mod http;
mod inspector;
mod mcp;
mod memory;
mod places;
mod project;
mod proxy;
mod render;
mod system;
mod turns;

use std::ffi::OsString;

use stillso_host::jq;

/// Runs the command with `args`, the first of which is the program's name, and gives its exit status.
pub fn main(args: Vec<OsString>) -> u8 {
    if args.get(1).is_some_and(|command| command == jq::CHILD) {
        jq::child()
    } else {
        commands::run(args)
    }
}
