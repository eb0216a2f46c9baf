//! The `stillso` command, and the servers and file formats behind it. Interfaces here only translate.

mod app;
mod background;
mod commands;
pub mod config;
mod files;
mod http;
mod mcp;
mod project;
mod render;
mod terminal;

use std::ffi::OsString;

/// Runs the command with `args`, the first of which is the program's name, and gives its exit status.
pub fn main(args: Vec<OsString>) -> u8 {
    commands::run(args)
}
