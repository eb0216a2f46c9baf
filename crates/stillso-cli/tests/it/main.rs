//! The command, run as people and programs run it.

mod permissions;
mod pipe;
mod serve;
mod served;
mod support;
