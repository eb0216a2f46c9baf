//! The command, run as people and programs run it.

mod pipe;
mod support;
