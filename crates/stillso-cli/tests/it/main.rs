//! The command, run as people and programs run it.

mod commands;
mod config;
mod hook;
mod import;
mod jq;
mod permissions;
mod pipe;
mod processes;
mod serve;
mod served;
mod shop;
mod slips;
mod stalls;
mod support;
mod team;
