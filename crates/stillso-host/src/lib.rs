//! What does a program need to host the engine on a machine?
//!
//! The engine reads no environment, starts no thread of its own and prints nothing. This crate does those things,
//! once, for the command line and the Python binding: it finds the [settings](config), reads the queue on a
//! [worker], runs [jq] in a child process, takes in a client's [json], and speaks to the [terminal].

pub mod config;
pub mod jq;
pub mod json;
pub mod remote;
pub mod terminal;
pub mod worker;
